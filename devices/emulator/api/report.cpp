#include "devices/emulator/api/report.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <set>

#include "core/descriptor.h"
#include "core/emulator_report.h"
#include "core/error.h"
#include "core/portable/emulator_link.h"
#include "core/text.h"
#include "devices/emulator/api/object.h"

namespace kcheck::emulator::api {
namespace {

struct Told {
  std::mutex mutex;
  std::set<std::string> keys;
  std::string lines;
  uint32_t findings = 0;
  uint32_t lacks = 0;
};

void Tell(const std::string& key, uint32_t Told::*count, const std::string& line, const std::string& text) {
  Told& told = Lasting<Told>();
  const std::lock_guard lock(told.mutex);
  if (!told.keys.insert(key).second) return;
  ++(told.*count);
  told.lines += line;
  // One appending write, since a program's processes share the file.
  const char* path = std::getenv(KC_EMULATOR_REPORT);
  const Descriptor file(path == nullptr ? -1 : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (file.get() < 0 || !file.WriteAll(line))
    std::fputs(("kcheck: " + Printable(text) + "\n").c_str(), stderr);
}

}  // namespace

void ReportFindings(std::span<const Finding> findings) {
  for (const Finding& finding : findings) {
    std::string key = finding.kernel + finding.summary;
    for (const FindingSite& site : finding.sites) key += fmt::format("\n{}:{}", site.file, site.line);
    Tell(key, &Told::findings, ReportLine(finding), Describe(finding));
  }
}

void ReportLack(const std::string& feature) {
  Tell(feature, &Told::lacks, ReportLine(feature), "the emulator lacks " + feature);
}

void RefuseLacking(const std::string& feature) {
  ReportLack(feature);
  throw Refusal{CL_INVALID_OPERATION};
}

std::string ReportSoFar() {
  const std::lock_guard lock(Lasting<Told>().mutex);
  return Lasting<Told>().lines;
}

uint32_t FindingCount() {
  const std::lock_guard lock(Lasting<Told>().mutex);
  return Lasting<Told>().findings;
}

uint32_t LackCount() {
  const std::lock_guard lock(Lasting<Told>().mutex);
  return Lasting<Told>().lacks;
}

cl_int CodeOfException() noexcept {  // NOLINT(bugprone-exception-escape): out of memory twice over.
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal.code;
  } catch (const std::bad_alloc&) {
    // The board has this memory, and the host does not.
    ReportLack("enough memory on this machine");
    return CL_OUT_OF_HOST_MEMORY;
  } catch (const InputError& error) {
    ReportLack(fmt::format("a usable profile in {}: {}", KC_EMULATOR_PROFILE, error.what()));
    return CL_PLATFORM_NOT_FOUND_KHR;
  } catch (const std::exception& error) {
    ReportLack(fmt::format("a way past its own error: {}", error.what()));
    return CL_OUT_OF_HOST_MEMORY;
  }
}

}  // namespace kcheck::emulator::api
