add_library(random_operations STATIC random/language_models.cpp random/operations.cpp random/schedules.cpp)
target_link_libraries(random_operations PUBLIC kcheck_kernels)
target_include_directories(random_operations PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(random_operations PRIVATE -O0)

kcheck_test(operators_test random_operations kcheck_reference nlohmann_json::nlohmann_json)
add_dependencies(operators_test kcheck)

add_executable(generation_benchmark ../benchmarks/generation.cpp)
target_link_libraries(generation_benchmark PRIVATE kcheck_kernels benchmark::benchmark_main)

add_executable(mutation_benchmark ../evidence/mutations/main.cpp ../evidence/mutations/mutants.cpp)
target_link_libraries(mutation_benchmark PRIVATE random_operations kcheck_running kcheck_loading)
target_compile_options(mutation_benchmark PRIVATE -O0)
add_dependencies(mutation_benchmark kcheck)
