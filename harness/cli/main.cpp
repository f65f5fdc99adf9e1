// kcheck's entry point: the subcommands, and the exit status for each kind of fault.
#include <cstdio>

#include "core/error.h"
#include "core/process.h"
#include "harness/cli/command_line.h"

int main(int argc, char** argv) {
  using kcheck::CommandLine;
  try {
    kcheck::CatchInterrupts();
    CommandLine line;
    for (void (*add)(CommandLine&) : {
             kcheck::AddRunCommand,
             kcheck::AddReportCommand,
             kcheck::AddImportCommand,
             kcheck::AddCaptureCommand,
             kcheck::AddInitCommand,
             kcheck::AddCompletionCommand,
             kcheck::AddDevicesCommand,
             kcheck::AddMesaCommand,
             kcheck::AddNdkCommand,
             kcheck::AddShrinkCommand,
         }) {
      add(line);
    }
    return line.Dispatch(argc, argv);
  } catch (const kcheck::InputError& error) {
    std::fprintf(stderr, "%s%s\n", error.located() ? "" : "kcheck: ", error.what());
    return 2;
  } catch (const kcheck::Interrupted&) {
    return 130;
  } catch (const std::bad_alloc&) {
    std::fputs("kcheck: out of memory\n", stderr);
    return 3;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kcheck: %s\n", error.what());
    return 3;
  }
}
