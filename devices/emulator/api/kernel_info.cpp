// What a program may ask about a kernel.
#include <algorithm>

#include "core/portable/emulator_link.h"
#include "core/text.h"
#include "devices/emulator/api/kernel.h"
#include "devices/emulator/api/platform.h"

namespace kcheck::emulator::api {
namespace {

size_t RequiredItems(const KernelSignature& signature) {
  return signature.required_local[0] * signature.required_local[1] * signature.required_local[2];
}

size_t LargestGroup(const Kernel& kernel) {
  const size_t limit = Board::Get().Limit(&Profile::max_work_group_size);
  const size_t required = RequiredItems(kernel.signature());
  return required > 0 ? std::min(required, limit) : limit;
}

Info KernelInfo(const Kernel& kernel, cl_kernel_info name) {
  const KernelSignature& signature = kernel.signature();
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
      return signature.name;
    case CL_KERNEL_NUM_ARGS:
      return static_cast<cl_uint>(signature.parameters.size());
    case CL_KERNEL_REFERENCE_COUNT:
      return kernel.references();
    case CL_KERNEL_CONTEXT:
      return kernel.context->handle();
    case CL_KERNEL_PROGRAM:
      return kernel.program->handle();
    case CL_KERNEL_ATTRIBUTES:
      return signature.attributes;
    case KC_KERNEL_TAKES_ANY_WIDTH:
      return signature.uses_sub_groups && signature.required_sub_group_size == 0;
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

Info ParameterInfo(const KernelParameter& parameter, cl_kernel_arg_info name) {
  // In the order of AddressSpace.
  constexpr std::array<cl_uint, 5> kSpaces = {CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ADDRESS_GLOBAL,
                                              CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_ADDRESS_LOCAL,
                                              CL_KERNEL_ARG_ADDRESS_GLOBAL};
  const auto qualifier = [&](std::string_view word, cl_bitfield bit) {
    return Contains(parameter.type_qualifiers, word) ? bit : 0;
  };
  switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return kSpaces[static_cast<size_t>(parameter.space)];
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      return static_cast<cl_uint>(parameter.access == "read_only"    ? CL_KERNEL_ARG_ACCESS_READ_ONLY
                                  : parameter.access == "write_only" ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
                                  : parameter.access == "read_write" ? CL_KERNEL_ARG_ACCESS_READ_WRITE
                                                                     : CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_NAME:
      return parameter.type_name;
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return qualifier("const", CL_KERNEL_ARG_TYPE_CONST) |
             qualifier("restrict", CL_KERNEL_ARG_TYPE_RESTRICT) |
             qualifier("volatile", CL_KERNEL_ARG_TYPE_VOLATILE);
    case CL_KERNEL_ARG_NAME:
      return parameter.name;
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

Info WorkGroupInfo(const Kernel& kernel, cl_kernel_work_group_info name) {
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
      return LargestGroup(kernel);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return kernel.signature().required_local;
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return cl_ulong{kernel.LocalBytes()};
    case CL_KERNEL_PRIVATE_MEM_SIZE:
      return cl_ulong{kernel.signature().private_bytes};
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return std::min(kernel.signature().required_sub_group_size != 0 ? kernel.SubGroupSize()
                                                                      : Board::Get().PreferredMultiple(),
                      LargestGroup(kernel));
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
      Require(Board::Get().Has("cl_intel_required_subgroup_size"), CL_INVALID_VALUE);
      return cl_ulong{0};
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

Info SubGroupInfo(const Kernel& kernel, cl_kernel_sub_group_info name, size_t input_size, const void* input,
                  size_t room) {
  const size_t width = kernel.SubGroupSize();
  const auto count_in = [&](size_t items) { return (items + width - 1) / width; };
  const auto product_of_input = [&](size_t most) {
    Require(input != nullptr && input_size > 0 && input_size % sizeof(size_t) == 0 &&
                input_size <= most * sizeof(size_t),
            CL_INVALID_VALUE, "the input has {} bytes, and must be 1 to {} of size_t",
            input != nullptr ? input_size : 0, most);
    size_t product = 1;
    for (size_t i = 0; i < input_size / sizeof(size_t); ++i)
      product = Times(product, static_cast<const size_t*>(input)[i]);
    return product;
  };
  switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      product_of_input(3);
      return width;
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return count_in(product_of_input(3));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      const size_t count = product_of_input(1);
      const bool fits = count > 0 && count <= LargestGroup(kernel) / width;
      std::vector<size_t> local(std::clamp<size_t>(room / sizeof(size_t), 1, 3), fits ? 1 : 0);
      local[0] *= count * width;
      return local;
    }
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return count_in(LargestGroup(kernel));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
      return size_t{0};
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      return kernel.signature().required_sub_group_size;
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

}  // namespace

extern "C" {

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t room, void* value, size_t* size) {
  return Call([&] { KernelInfo(*Kernel::From(kernel), name).Give(room, value, size); });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t room, void* value,
                          size_t* size) {
  return Call([&] {
    const auto kernel = Kernel::From(handle);
    const size_t count = KernelsOf(*kernel->code)[kernel->index].parameters.size();
    Require(index < count, CL_INVALID_ARG_INDEX, "the index is {}, and kernel {} has {} arguments", index,
            kernel->signature().name, count);
    const bool always = name >> 16 == KC_ARGUMENT_INFO_ALWAYS >> 16;
    Require(always || kernel->program->describes_arguments, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program was built without -cl-kernel-arg-info");
    ParameterInfo(kernel->signature().parameters[index], always ? name - KC_ARGUMENT_INFO_ALWAYS : name)
        .Give(room, value, size);
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name,
                                size_t room, void* value, size_t* size) {
  return Call([&] {
    const auto kernel = Kernel::From(handle);
    if (device != nullptr) RequireDevice(device);
    WorkGroupInfo(*kernel, name).Give(room, value, size);
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name,
                               size_t input_size, const void* input, size_t room, void* value, size_t* size) {
  return Call([&] {
    const auto kernel = Kernel::From(handle);
    if (device != nullptr) RequireDevice(device);
    Require(Board::Get().has_sub_groups(), CL_INVALID_OPERATION, "the board has no sub-groups");
    SubGroupInfo(*kernel, name, input_size, input, room).Give(room, value, size);
  });
}

}  // extern "C"

}  // namespace kcheck::emulator::api
