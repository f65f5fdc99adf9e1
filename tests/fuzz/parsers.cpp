// libFuzzer's entry for the parser that KCHECK_FUZZ names. Any input must be read or refused, never crash it.
#include <cstdlib>
#include <functional>
#include <map>

#include "core/npy.h"
#include "core/source_tokens.h"
#include "devices/worker/frames.h"
#include "devices/worker_replies.h"
#include "harness/loading/case_file.h"
#include "harness/loading/clinfo.h"

namespace kcheck {
namespace {

void FuzzNpy(std::string_view bytes) {
  const Tensor tensor = ParseNpy(bytes);
  if (*ParseNpy(FormatNpy(tensor)).data != *tensor.data) std::abort();
}

void FuzzCaseFile(std::string_view bytes) {
  static const TemporaryFolder kFolder;
  WriteFile(kFolder.path() / "case.yaml", bytes);
  LoadCaseFile(kFolder.path() / "case.yaml", {});
}

// Each line becomes a frame's header, since chance seldom gets a frame's lengths right.
void FuzzWorker(std::string_view bytes) {
  std::string frames;
  for (std::string_view rest = bytes; !rest.empty();
       rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1)) {
    const nlohmann::json header = nlohmann::json::parse(rest.substr(0, rest.find('\n')), nullptr, false);
    if (header.is_object())
      WriteFrame([&](std::string_view part) { frames += part; }, header, {"12345678", ""});
  }
  std::string_view stream = frames.empty() ? bytes : frames;
  const auto read = [&](char* into, size_t size) {
    if (size > stream.size()) throw BrokenStream("cut short");
    stream.remove_prefix(stream.copy(into, size));
  };
  if (bytes.find("devices") != std::string_view::npos) return static_cast<void>(ReadDevices(read, 64));
  WorkerReply reply;
  ReadReply(read,
            {.buffers = {{"y", Role::kOut, {ElementType::kInt, {2}}}}, .launches = {{}}, .rounds = {{}}},
            reply);
}

const std::map<std::string, std::function<void(std::string_view)>> kParsers = {
    {"expression",
     [](std::string_view text) {
       Expression(text, {}).Evaluate({{"N", 7}, {"MODE", "a"}});
     }},
    {"npy", FuzzNpy},
    {"clinfo", ParseClinfo},
    {"source", [](std::string_view text) { IsolateKernels(text, {"k"}); }},
    {"case", FuzzCaseFile},
    {"worker", FuzzWorker}};

}  // namespace
}  // namespace kcheck

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  static const auto& parse = kcheck::kParsers.at(std::getenv("KCHECK_FUZZ"));
  try {
    parse({bytes, size});
  } catch (const kcheck::InputError&) {
    // Refused.
  } catch (const kcheck::BrokenStream&) {
    // Refused.
  } catch (const kcheck::ToolError&) {
    // A worker said that it is unable to go on.
  }
  return 0;
}
