find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
find_library(NETTLE_LIBRARY nettle REQUIRED)
kcheck_library(kcheck_importers USES kcheck_core PRIVATE onnx ${NETTLE_LIBRARY})
