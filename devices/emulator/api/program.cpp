#include "devices/emulator/api/program.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/build_options.h"
#include "core/text.h"
#include "devices/emulator/api/lacking_program.h"
#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/platform.h"

namespace kcheck::emulator::api {
namespace {

using ProgramCallback = void(CL_CALLBACK*)(cl_program, void*);

std::shared_ptr<ProgramObject> NewProgram(cl_context context) {
  auto program = ProgramObject::New();
  program->context = Context::From(context);
  return program;
}

// Such a compiler fails the whole program for one kernel.
void HoldAgainstLocalMemory(BuildResult& result) {
  const Board& board = Board::Get();
  if (result.status != BuildResult::Status::kBuilt || result.program->kind() != Program::Kind::kExecutable ||
      LocalMemoryCheckOf(board.profile()) != LocalMemoryCheck::kAtBuild) {
    return;
  }
  const size_t limit = board.Limit(&Profile::local_mem_size);
  for (const KernelSignature& kernel : result.program->kernels()) {
    if (kernel.local_bytes <= limit) continue;
    result.status = BuildResult::Status::kFailed;
    result.log += fmt::format("error: local memory ({}) exceeds limit ({}) in function '{}'\n",
                              kernel.local_bytes, limit, kernel.name);
  }
}

std::string FirstError(std::string_view log) {
  for (const std::string_view line : SplitLines(log)) {
    if (Contains(line, "error")) return std::string(line);
  }
  return "";
}

// Keeps the result of a build, a compilation or a link. What it gives has CL_SUCCESS where that succeeded.
Refusal TakeResult(ProgramObject& program, BuildResult result, const char* options, cl_int bad_options,
                   cl_int failure) {
  HoldAgainstLocalMemory(result);
  const bool built = result.status == BuildResult::Status::kBuilt;
  if (result.status == BuildResult::Status::kUnsupported) ReportLack(result.unsupported);
  const std::lock_guard lock(program.mutex);
  if (built || program.source) program.code = built ? std::move(result.program) : nullptr;
  program.status = built ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  program.options = options;
  program.log = std::move(result.log);
  program.sized_binary.reset();
  program.describes_arguments = std::ranges::count(SplitOptions(options), "-cl-kernel-arg-info") > 0;
  if (built) return {CL_SUCCESS};
  return {result.status == BuildResult::Status::kBadOptions ? bad_options : failure,
          fmt::format("its log says \"{}\"", FirstError(program.log))};
}

void RequireBuilt(const Refusal& outcome) {
  Require(outcome.code == CL_SUCCESS, outcome.code, "{}", outcome.reason);
}

void RequireNoKernels(const ProgramObject& program) {
  const int count = program.kernel_count;
  Require(count == 0, CL_INVALID_OPERATION, "the program still has {}", Counted(count, "kernel"));
}

std::shared_ptr<Program> CodeOf(const ProgramObject& program) {
  const std::lock_guard lock(program.mutex);
  return program.code;
}

void RequireBuildArguments(cl_uint count, const cl_device_id* devices, ProgramCallback notify, void* user) {
  RequireDevices(count, devices);
  Require(notify != nullptr || user == nullptr, CL_INVALID_VALUE, "user_data is given without a callback");
}

std::string BinaryOf(ProgramObject& program, bool anew) {
  const std::lock_guard lock(program.mutex);
  if (anew || !program.sized_binary) program.sized_binary = program.code ? program.code->Binary() : "";
  return *program.sized_binary;
}

Info ProgramInfo(ProgramObject& program, cl_program_info name) {
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
      return program.references();
    case CL_PROGRAM_CONTEXT:
      return program.context->handle();
    case CL_PROGRAM_NUM_DEVICES:
      return 1U;
    case CL_PROGRAM_DEVICES:
      return TheDevice();
    case CL_PROGRAM_SOURCE:
      return program.source.value_or("");
    case CL_PROGRAM_IL:
      return std::vector<char>();
    case CL_PROGRAM_BINARY_SIZES:
      return BinaryOf(program, true).size();
    case CL_PROGRAM_NUM_KERNELS:
      return KernelsOf(*program.Executable()).size();
    case CL_PROGRAM_KERNEL_NAMES: {
      std::vector<std::string> names;
      const std::shared_ptr<Program> code = program.Executable();
      for (const KernelSignature& kernel : KernelsOf(*code)) names.push_back(kernel.name);
      return Join(names, ";");
    }
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
      return false;
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

Info BuildInfo(const ProgramObject& program, cl_program_build_info name) {
  // In the order of Program::Kind.
  constexpr std::array<cl_program_binary_type, 3> kTypes = {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                                                            CL_PROGRAM_BINARY_TYPE_LIBRARY,
                                                            CL_PROGRAM_BINARY_TYPE_EXECUTABLE};
  const std::lock_guard lock(program.mutex);
  const Program* code = program.code.get();
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
      return program.status;
    case CL_PROGRAM_BUILD_OPTIONS:
      return program.options;
    case CL_PROGRAM_BUILD_LOG:
      return program.log;
    case CL_PROGRAM_BINARY_TYPE:
      return code != nullptr ? kTypes[static_cast<size_t>(code->kind())]
                             : cl_uint{CL_PROGRAM_BINARY_TYPE_NONE};
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return code != nullptr && code->kind() == Program::Kind::kExecutable ? code->global_variable_bytes()
                                                                           : 0;
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

}  // namespace

std::string ProgramObject::Make() const {
  const std::lock_guard lock(mutex);
  return Hash(options + (source ? *source : code ? code->Binary() : ""));
}

std::shared_ptr<Program> ProgramObject::Executable() const {
  const std::lock_guard lock(mutex);
  constexpr cl_int kBad = CL_INVALID_PROGRAM_EXECUTABLE;
  Require(status != CL_BUILD_NONE, kBad, "the program was not built{}",
          source ? "" : ", which a binary needs too");
  Require(status == CL_BUILD_SUCCESS, kBad, "the program's build failed");
  Require(code->kind() == Program::Kind::kExecutable, kBad, "the program was not linked into an executable");
  return code;
}

const std::vector<KernelSignature>& KernelsOf(const Program& code) {
  if (const LackingProgram* lacking = LackingProgram::Of(code)) RefuseLacking(lacking->feature());
  return code.kernels();
}

LocalMemoryCheck LocalMemoryCheckOf(const Profile& board) {
  if (board.vendor.starts_with("NVIDIA") || board.vendor.starts_with("Advanced Micro"))
    return LocalMemoryCheck::kAtBuild;
  return board.vendor == "Apple" ? LocalMemoryCheck::kAtCreateKernel : LocalMemoryCheck::kAtEnqueue;
}

extern "C" {

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* sizes, cl_int* code) {
  return Create(code, [&] {
    const auto program = NewProgram(context);
    Require(count > 0 && texts != nullptr, CL_INVALID_VALUE, "no strings are given");
    std::string& source = program->source.emplace();
    for (cl_uint i = 0; i < count; ++i) {
      Require(texts[i] != nullptr, CL_INVALID_VALUE, "string {} of {}, counted from 0, is null", i, count);
      // Some programs count the zero at the end.
      source.append(texts[i], strnlen(texts[i], sizes != nullptr && sizes[i] > 0 ? sizes[i] : PTRDIFF_MAX));
    }
    return program->Retain();
  });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* code) {
  return Create(code, [&] {
    const auto program = NewProgram(context);
    RequireDevices(count, devices);
    Require(count > 0 && sizes != nullptr && binaries != nullptr, CL_INVALID_VALUE,
            "no devices, sizes or binaries are given");
    const bool given = sizes[0] > 0 && binaries[0] != nullptr;
    const std::string_view binary(reinterpret_cast<const char*>(binaries[0]), given ? sizes[0] : 0);
    if (binary.starts_with("BC\xC0\xDE") && Board::Get().Has("cl_khr_spir")) RefuseLacking("cl_khr_spir");
    if (given) program->code = LoadBinary(Board::Get().profile(), binary);
    const cl_int status = program->code ? CL_SUCCESS : given ? CL_INVALID_BINARY : CL_INVALID_VALUE;
    if (statuses != nullptr) std::fill_n(statuses, count, status);
    Require(status == CL_SUCCESS, status, "the binary of {} bytes is not one that this driver made",
            binary.size());
    return program->Retain();
  });
}

cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                      ProgramCallback notify, void* user) {
  if (options == nullptr) options = "";
  return Call([&] {
    const auto program = ProgramObject::From(handle);
    RequireBuildArguments(count, devices, notify, user);
    RequireNoKernels(*program);
    Require(!program->is_linked, CL_INVALID_OPERATION, "the program came from a link, and cannot be built");
    const Profile& board = Board::Get().profile();
    BuildResult result = program->source ? Build(board, *program->source, options)
                                         : BuildBinary(board, CodeOf(*program), options);
    if (result.status == BuildResult::Status::kUnsupported && program->source) {
      result.status = BuildResult::Status::kBuilt;
      result.program = std::make_shared<LackingProgram>(result.unsupported);
    }
    const Refusal outcome =
        TakeResult(*program, std::move(result), options, CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE);
    if (notify != nullptr) notify(handle, user);
    RequireBuilt(outcome);
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint header_count, const cl_program* header_programs, const char** header_names,
                        ProgramCallback notify, void* user) {
  if (options == nullptr) options = "";
  return Call([&] {
    const auto program = ProgramObject::From(handle);
    RequireBuildArguments(count, devices, notify, user);
    Require((header_count == 0) == (header_programs == nullptr) &&
                (header_count == 0) == (header_names == nullptr),
            CL_INVALID_VALUE, "the count of headers is {}, which their lists do not match", header_count);
    RequireNoKernels(*program);
    Require(program->source.has_value(), CL_INVALID_OPERATION, "the program has no source");
    Headers headers;
    for (cl_uint i = 0; i < header_count; ++i) {
      Require(header_names[i] != nullptr, CL_INVALID_VALUE, "the name of header {}, counted from 0, is null",
              i);
      headers.emplace(header_names[i], ProgramObject::From(header_programs[i])->source.value_or(""));
    }
    const Refusal outcome =
        TakeResult(*program, Compile(Board::Get().profile(), program->source.value_or(""), options, headers),
                   options, CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE);
    if (notify != nullptr) notify(handle, user);
    RequireBuilt(outcome);
  });
}

cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                         cl_uint input_count, const cl_program* input_programs, ProgramCallback notify,
                         void* user, cl_int* code) {
  if (options == nullptr) options = "";
  cl_program linked = nullptr;  // A link that failed still gives a program, for its log.
  Create(code, [&] {
    const auto program = NewProgram(context);
    RequireBuildArguments(count, devices, notify, user);
    Require(input_count > 0 && input_programs != nullptr, CL_INVALID_VALUE, "no programs are given");
    program->is_linked = true;
    bool described = false;
    std::vector<std::shared_ptr<Program>> inputs;
    for (cl_uint i = 0; i < input_count; ++i) {
      const auto input = ProgramObject::From(input_programs[i]);
      described |= input->describes_arguments;
      inputs.push_back(CodeOf(*input));
      Require(inputs[i] && inputs[i]->kind() != Program::Kind::kExecutable, CL_INVALID_OPERATION,
              "program {}, counted from 0, is neither a compiled object nor a library", i);
    }
    const Refusal outcome = TakeResult(*program, Link(Board::Get().profile(), inputs, options), options,
                                       CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE);
    if (outcome.code == CL_INVALID_LINKER_OPTIONS) RequireBuilt(outcome);
    if (described) program->describes_arguments = true;
    linked = program->Retain();
    if (notify != nullptr) notify(linked, user);
    RequireBuilt(outcome);
    return linked;
  });
  return linked;
}

cl_int clRetainProgram(cl_program program) {
  return Call([&] { ProgramObject::From(program)->Retain(); });
}

cl_int clReleaseProgram(cl_program program) {
  return Call([&] { ProgramObject::From(program)->Release(); });
}

cl_int clSetProgramReleaseCallback(cl_program program, ProgramCallback callback, void* user) {
  return Call([&] {
    RequireVersion(220);
    Require(Board::Get().version() < 300, CL_INVALID_OPERATION, "no program here has destructors");
    ProgramObject::From(program)->on_destruction.Add(callback, program, user);
  });
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t room, void* value, size_t* size) {
  return Call([&] {
    const auto program = ProgramObject::From(handle);
    if (name != CL_PROGRAM_BINARIES) return ProgramInfo(*program, name).Give(room, value, size);
    // The caller's array holds where to write.
    Require(value == nullptr || room >= sizeof(char*), CL_INVALID_VALUE);
    char* into = value != nullptr ? *static_cast<char**>(value) : nullptr;
    if (into != nullptr) BinaryOf(*program, false).copy(into, std::string::npos);
    if (size != nullptr) *size = sizeof(char*);
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, size_t room,
                             void* value, size_t* size) {
  return Call([&] {
    const auto program = ProgramObject::From(handle);
    RequireDevice(device);
    BuildInfo(*program, name).Give(room, value, size);
  });
}

}  // extern "C"

}  // namespace kcheck::emulator::api
