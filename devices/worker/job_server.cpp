#include "job_server.h"

#include <memory>

#include "queries.h"
#include "supervisor.h"

namespace kcheck::worker {
namespace {

using nlohmann::json;

// A 32-bit board must refuse a size that it cannot hold, never shorten it.
size_t NarrowSize(uint64_t size, uint64_t unit = 1) {
  if (size > SIZE_MAX / unit - (uint64_t{1} << 20) / unit) {
    throw std::length_error("a size of " + std::to_string(size * unit) + " is too large for this " +
                            std::to_string(8 * sizeof(size_t)) + "-bit worker");
  }
  return static_cast<size_t>(size);
}

int CopySizes(const json& sizes, size_t* into) {
  for (const json& size : sizes) *into++ = NarrowSize(size);
  return static_cast<int>(sizes.size());
}

const char* TextOf(const json& text) { return text.get_ref<const std::string&>().c_str(); }

KcBuffer BufferFrom(const json& buffer) {
  const auto type = buffer.at("type").get<KcType>();
  KcBuffer plain{
      "", buffer.at("role").get<KcRole>(), type, NarrowSize(buffer.at("count"), KcSizeOf(type)), {}};
  if (const auto image = buffer.find("image"); image != buffer.end()) {
    plain.image = {
        0, {}, image->at("normalized"), image->at("array"), image->at("bgra"), image->at("buffer")};
    plain.image.rank = CopySizes(image->at("shape"), plain.image.shape);
  }
  return plain;
}

}  // namespace

JobServer::JobServer(cl_device_id device) {
  run_.device = device;
  run_.user = this;
  run_.before_call = [](const KcStep* step, void* self) { static_cast<JobServer*>(self)->OnStep(*step); };
  run_.after_check = [](int buffer, const void* data, const KcFindings* findings, void* self) {
    static_cast<JobServer*>(self)->OnChecked(buffer, data, *findings);
  };
}

void JobServer::TakeBlobs(Frame& request) {
  for (const json& id : request.header.at("forget")) blobs_.erase(id.get<int64_t>());
  for (size_t i = 0; i < request.blobs.size(); ++i)
    blobs_[request.header.at("ids").at(i)] = std::move(request.blobs[i]);
}

const std::string* JobServer::Held(const json& id) const { return id.is_null() ? nullptr : &blobs_.at(id); }

const void* JobServer::Input(const KcBuffer& buffer, const json& fill) {
  if (fill.is_null()) return nullptr;
  const size_t size = buffer.count * KcSizeOf(buffer.type);
  const std::string* given = Held(fill.at("data"));
  if (given != nullptr && given->size() == size) return given->data();

  const std::string recipe = json{buffer.type, buffer.count, fill}.dump();
  inputs_.insert(earlier_inputs_.extract(recipe));
  const auto [entry, is_new] = inputs_.try_emplace(recipe, size, '\0');
  std::string& bytes = entry->second;
  if (is_new && given != nullptr) {
    for (size_t at = 0; at < size;) at += given->copy(bytes.data() + at, size - at);
  } else if (is_new) {
    KcFillUniform(buffer.type, bytes.data(), buffer.count, fill.at("low"), fill.at("high"), fill.at("step"),
                  fill.at("seed"));
  }
  return bytes.data();
}

void JobServer::ReadJob() {
  launch_seconds_ = job_.at("launch_seconds");
  build_seconds_ = job_.at("build_seconds");
  buffers_.clear();
  launches_.clear();
  arguments_.clear();
  for (const json& buffer : job_.at("buffers")) buffers_.push_back(BufferFrom(buffer));
  for (const json& given : job_.at("launches")) {
    std::vector<KcArgument>& arguments = arguments_.emplace_back();
    for (const json& argument : given.at("args")) {
      const std::string* bytes = Held(argument.at("bytes"));
      arguments.push_back({argument.at("kind"), argument.at("buffer"), NarrowSize(argument.at("offset")),
                           NarrowSize(argument.at("size")), bytes != nullptr ? bytes->data() : nullptr,
                           argument.at("normalized"), argument.at("addressing"), argument.at("linear")});
    }
    KcLaunch launch{
        TextOf(given.at("kernel")), 0, {}, {}, {}, static_cast<int>(arguments.size()), arguments.data()};
    launch.dimensions = CopySizes(given.at("global"), launch.global);
    CopySizes(given.at("local"), launch.local);
    CopySizes(given.at("offset"), launch.offset);
    launches_.push_back(launch);
  }
  run_.buffers = buffers_.data();
  run_.buffer_count = static_cast<int>(buffers_.size());
  run_.launches = launches_.data();
  run_.launch_count = static_cast<int>(launches_.size());
  run_.exact_buffers = job_.at("exact_buffers");
}

bool JobServer::Build() {
  if (run_.queue == nullptr && KcOpen(&run_) == 0) return false;
  if (const auto held = held_programs_.extract(job_.at("held_as").get<std::string>())) {
    if (KcReleaseProgram(&run_) == 0) return false;
    run_.program = held.mapped();
  }
  // Without a program, the job uses that one, or the one that the job before it kept.
  const std::string* program = Held(job_.at("program"));
  const bool built =
      (program == nullptr ||
       (KcReleaseProgram(&run_) != 0 && KcBuild(&run_, program->data(), program->size(), job_.at("is_binary"),
                                                TextOf(job_.at("options"))) != 0)) &&
      KcCreateKernels(&run_) != 0;
  const std::unique_ptr<char, decltype(&std::free)> log(KcBuildLog(&run_), &std::free);
  json kernels = json::array();
  for (int i = 0; built && i < run_.kernel_count; ++i) {
    kernels.push_back(DescribeKernel(run_.kernels[i], run_));
    if (job_.contains("mirrors"))
      kernels.back()["sub_group_width"] = SubGroupWidthOf(run_.kernels[i], run_.device, launches_.at(i));
  }
  Send({{"is", "built"}, {"log", log ? log.get() : ""}, {"kernels", kernels}});
  return built;
}

bool JobServer::RunRounds() {
  if (launches_.empty() || launches_[0].dimensions == 0) return true;
  if (KcCreateBuffers(&run_) == 0) return false;
  for (const json& round : job_.at("rounds")) {
    std::vector<KcContents> contents;
    for (const json& given : round.at("contents")) {
      const std::string *low = Held(given.at("low")), *high = Held(given.at("high"));
      contents.push_back({Input(buffers_.at(contents.size()), given.at("fill")),
                          low != nullptr ? low->data() : nullptr, high != nullptr ? high->data() : nullptr});
    }
    if (job_.at("timed").get<bool>()) return stopwatch_.Time(run_, contents, job_.at("warm_up_seconds"));
    if (KcRunRound(&run_, contents.data(), round.at("poison")) == 0 || !faults_.empty() || reported_ > 0)
      return false;
    if (&round != &job_.at("rounds").back()) ++round_;
  }
  return true;
}

bool JobServer::RunOnMirrors() {
  for (const int64_t mirror : job_.at("forget_mirrors")) {
    if (!residents_.Forget(run_, mirror)) return false;
  }
  for (const json& mirror : job_.at("mirrors")) {
    if (!residents_.Bind(run_, mirror.at("id"), *Held(mirror.at("patch")))) return false;
  }
  return residents_.Launch(run_, outputs_);
}

bool JobServer::PutProgramAway() {
  const std::string name = job_.at("held_as");
  if (!name.empty()) held_programs_[name] = std::exchange(run_.program, nullptr);
  return job_.at("keeps_program").get<bool>() || KcReleaseProgram(&run_) != 0;
}

// At once, since a later launch may never end.
void JobServer::PassOnReport() {
  const cl_uint count =
      KcEmulatorCount(&run_, KC_DEVICE_FINDING_COUNT) + KcEmulatorCount(&run_, KC_DEVICE_LACK_COUNT);
  const cl_uint risks = KcEmulatorCount(&run_, KC_DEVICE_RISK_COUNT);
  if (std::exchange(reported_, count) + std::exchange(risks_reported_, risks) != count + risks)
    Send({{"is", "report"}, {"lines", EmulatorReportOf(run_.device)}});
}

void JobServer::OnStep(const KcStep& step) {
  PassOnReport();
  Watch(step, round_, step.phase == KC_LAUNCH ? launch_seconds_ : build_seconds_);
}

void JobServer::OnChecked(int buffer, const void* data, const KcFindings& findings) {
  const KcBuffer& checked = buffers_[buffer];
  const bool at_fault = KcAnyFinding(&findings) != 0;
  if (at_fault) {
    faults_.push_back({buffer, findings.margin_elements, findings.margin_index, findings.changed,
                       findings.first_changed, findings.comparison.unwritten,
                       findings.comparison.first_unwritten, findings.comparison.wrong,
                       findings.comparison.worst});
  }
  if ((checked.role == KC_OUT || checked.role == KC_INOUT) &&
      (at_fault || job_.at("wants_outputs").get<bool>())) {
    outputs_[buffer].assign(static_cast<const char*>(data), checked.count * KcSizeOf(checked.type));
  }
}

bool JobServer::Serve(Frame request) {
  TakeBlobs(request);
  job_ = std::move(request.header);
  earlier_inputs_ = std::exchange(inputs_, {});
  round_ = 0;
  faults_ = json::array();
  ReadJob();
  outputs_.assign(buffers_.size() + 1, {});

  bool ok = Build() && (job_.contains("mirrors") ? RunOnMirrors() : RunRounds());
  if (ok && job_.at("wants_binary").get<bool>()) {
    OnStep({KC_BUILD, "clGetProgramInfo", CL_SUCCESS, -1, -1, -1});
    outputs_.back() = ProgramBinary(run_.program);
  }
  ok = ok && KcReleaseKernelsAndBuffers(&run_) != 0 && PutProgramAway();
  PassOnReport();
  Send({{"is", "done"},
        {"step", StepToJson(run_.step, round_)},
        {"faults", faults_},
        {"times", std::exchange(stopwatch_.times, {})},
        {"waiting", stopwatch_.waiting}},
       {outputs_.begin(), outputs_.end()});
  return ok;
}

}  // namespace kcheck::worker
