kcheck_test(reference_test kcheck_reference)

add_executable(reference_benchmark ../benchmarks/reference/main.cpp)
target_link_libraries(reference_benchmark PRIVATE kcheck_running benchmark::benchmark)
