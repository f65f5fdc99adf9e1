// cl_arm_import_memory: a buffer over the host's own pages.
#include "devices/emulator/api/extensions.h"
#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/memory_object.h"

namespace kcheck::emulator::api {

extern "C" cl_mem clImportMemoryARM(cl_context context, cl_mem_flags flags,
                                    const cl_import_properties_arm* list, void* host, size_t size,
                                    cl_int* code) {
  return Create(code, [&] {
    const auto buffer = MemoryObject::New();
    buffer->context = Context::From(context);
    RequireExtension("cl_arm_import_memory");
    const Properties<cl_import_properties_arm> properties(
        list,
        {CL_IMPORT_TYPE_ARM, CL_IMPORT_TYPE_PROTECTED_ARM, CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM,
         CL_IMPORT_ANDROID_HARDWARE_BUFFER_PLANE_INDEX_ARM,
         CL_IMPORT_ANDROID_HARDWARE_BUFFER_LAYER_INDEX_ARM},
        CL_INVALID_PROPERTY);
    const cl_import_properties_arm type = properties.Get(CL_IMPORT_TYPE_ARM, CL_IMPORT_TYPE_HOST_ARM);
    Require(ExtensionDefines(Place::kImportType, type), CL_INVALID_PROPERTY,
            "the board imports no memory of type {:#x}", type);
    if (properties.Get(CL_IMPORT_TYPE_PROTECTED_ARM, CL_FALSE) != CL_FALSE) RefuseLacking("protected memory");
    Require(host != nullptr, CL_INVALID_VALUE, "the memory to import is null");
    buffer->flags = flags | CL_MEM_USE_HOST_PTR;
    RequireMemoryFlags(buffer->flags, host);
    RequireAllocationSize(size);
    buffer->size = size;
    // Unlike with a plain CL_MEM_USE_HOST_PTR, the host uses these bytes with no map.
    buffer->memory = Allocate(size, host);
    return buffer->Retain();
  });
}

}  // namespace kcheck::emulator::api
