kcheck_test(profiles_test kcheck_running)
add_dependencies(profiles_test kcheck-worker kcheck-emulator)

add_executable(registers_benchmark EXCLUDE_FROM_ALL ../evidence/registers.cpp)
target_link_libraries(registers_benchmark PRIVATE kcheck_running kcheck_kernels)
