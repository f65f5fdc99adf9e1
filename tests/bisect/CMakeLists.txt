kcheck_test(bisect_test kcheck_diagnosis)

add_executable(bisect_benchmark ../evidence/bisect.cpp)
target_link_libraries(bisect_benchmark PRIVATE kcheck_diagnosis)
target_include_directories(bisect_benchmark PRIVATE ${PROJECT_SOURCE_DIR})
