#include "tests/emulator_checks/launcher.h"

#include <CL/cl.h>
#include <fmt/format.h>

#include <numeric>

#include "core/text.h"

namespace kcheck::emulator {

Profile RichBoard() {
  Profile board = PlainBoard();
  board.version = "OpenCL 3.0";
  board.address_bits = 64;
  board.sub_group_sizes = {8, 16, 32, 64, 128};
  board.extensions = SplitWords(
      "cl_khr_fp16 cl_khr_fp64 cl_khr_subgroups cl_khr_subgroup_shuffle cl_khr_subgroup_ballot "
      "cl_khr_subgroup_non_uniform_arithmetic cl_khr_global_int32_base_atomics "
      "cl_khr_local_int32_base_atomics "
      "cl_arm_non_uniform_work_group_size cl_intel_required_subgroup_size cl_qcom_reqd_sub_group_size");
  board.opencl_c_features = SplitWords(
      "__opencl_c_generic_address_space __opencl_c_program_scope_global_variables __opencl_c_subgroups "
      "__opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device "
      "__opencl_c_read_write_images __opencl_c_work_group_collective_functions __opencl_c_int64");
  return board;
}

Profile PlainBoard() {
  return {.version = "OpenCL 1.2",
          .opencl_c_version = "OpenCL C 1.2",
          .profile = "FULL_PROFILE",
          .address_bits = 32,
          .image_support = 1,
          .single_fp_config = CL_FP_DENORM | CL_FP_ROUND_TO_NEAREST,
          .extensions = std::vector<std::string>{},
          .opencl_c_features = std::vector<std::string>{}};
}

std::shared_ptr<Program> Built(const Profile& board, std::string_view source, std::string_view options) {
  BuildResult result = Build(board, source, options);
  if (!result.program) throw std::runtime_error(result.log);
  return std::move(result.program);
}

Launcher::Launcher(std::shared_ptr<Program> program, std::string_view kernel)
    : range{.global = {64, 1, 1}, .local = {32, 1, 1}, .sub_group_size = 8}, program_(std::move(program)) {
  while (program_->kernels().at(kernel_).name != kernel) ++kernel_;
  const KernelSignature& signature = program_->kernels()[kernel_];
  if (signature.required_local[0] != 0) range.local = signature.required_local;
  if (signature.required_sub_group_size != 0) range.sub_group_size = signature.required_sub_group_size;
  std::vector<int> counting(256);
  std::iota(counting.begin(), counting.end(), 0);
  for (const KernelParameter& parameter : signature.parameters) {
    Argument& argument = arguments.emplace_back(Argument{.size = 256});
    if (parameter.kind == KernelParameter::Kind::kValue) {
      argument.value.resize(parameter.size);
      argument.value[0] = std::byte{64};
    } else if (parameter.name.starts_with("fresh")) {
      argument.memory = &memories_.emplace_back(argument.size = 1024);
    } else if (parameter.kind == KernelParameter::Kind::kBuffer ||
               parameter.kind == KernelParameter::Kind::kImage) {
      Write(arguments.size() - 1, counting);
    }
    if (parameter.kind != KernelParameter::Kind::kImage) continue;
    argument.image = {.type = CL_MEM_OBJECT_IMAGE2D,
                      .channel_order = CL_RGBA,
                      .channel_type = CL_FLOAT,
                      .pixel_bytes = 16,
                      .size = {8, 8, 1},
                      .row_pitch = 128};
  }
}

LaunchResult Launcher::Run() {
  LaunchResult result = program_->Launch(kernel_, arguments, range);
  for (const auto& store : result.uninitialized_stores)
    store->report = [&](const Finding& finding) { AddFinding(finding, result.findings); };
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Memory* memory = arguments[i].memory;
    if (memory == nullptr || program_->kernels()[kernel_].parameters[i].name.ends_with("scratch")) continue;
    memory->ReportRead(0, memory->size());
  }
  for (const auto& store : result.uninitialized_stores) store->report = nullptr;
  return result;
}

std::vector<std::string> Summaries(const LaunchResult& result) {
  std::vector<std::string> lines;
  for (const Finding& finding : result.findings) {
    const FindingSite& site =
        finding.cause == Cause::kDataRace ? finding.sites.back() : finding.sites.front();
    lines.push_back(fmt::format("{}: {}{}: {}", site.line, finding.fails() ? "" : "risk of ",
                                Name(finding.cause), finding.summary));
  }
  if (!result.unsupported.empty()) lines.push_back("unsupported: " + result.unsupported);
  return lines;
}

}  // namespace kcheck::emulator
