find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
find_library(NETTLE_LIBRARY nettle REQUIRED)
kcheck_library(kcheck_importers USES kcheck_core PRIVATE onnx ${NETTLE_LIBRARY})
# <sys/mman.h> defines MAP_TYPE, which ONNX's parser has as an enumerator.
set_source_files_properties(inference.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
