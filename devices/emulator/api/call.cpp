#include "devices/emulator/api/call.h"

#include "core/error.h"
#include "devices/emulator/host/report.h"

namespace kcheck::emulator::api {

cl_int CodeOfException() noexcept {  // NOLINT(bugprone-exception-escape): out of memory twice over.
  try {
    throw;
  } catch (const Refusal& refusal) {
    if (ApiCall::IsFirstRefusal()) NoteRefusal(refusal);
    return refusal.code;
  } catch (const std::bad_alloc&) {
    // The board has this memory, and the host does not.
    ReportLack("enough memory on this machine");
    return CL_OUT_OF_HOST_MEMORY;
  } catch (const InputError& error) {
    ReportLack(fmt::format("a usable set-up: {}", error.what()));
    return CL_PLATFORM_NOT_FOUND_KHR;
  } catch (const std::exception& error) {
    ReportLack(fmt::format("a way past its own error: {}", error.what()));
    return CL_OUT_OF_HOST_MEMORY;
  }
}

}  // namespace kcheck::emulator::api
