# The other benchmarks are built beside the tests whose code they share.
find_package(OpenCL REQUIRED)
add_executable(build_floor sweeps/build_floor.c)
target_link_libraries(build_floor PRIVATE OpenCL::OpenCL)
