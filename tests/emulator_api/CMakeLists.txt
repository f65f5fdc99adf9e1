# A process is one device, so the board's tests are a program of their own. They go through the ICD loader.
kcheck_test(emulator_api_test kcheck-emulator kcheck_core)
target_compile_definitions(emulator_api_test PRIVATE CL_USE_DEPRECATED_OPENCL_2_2_APIS)
add_subdirectory(board)
add_subdirectory(shipped)
