# Compiled in every build, so that they stay in step; ci/fuzz links them.
add_library(parser_fuzzer_entry OBJECT parsers.cpp)
target_link_libraries(parser_fuzzer_entry PUBLIC kcheck_devices kcheck_loading nlohmann_json::nlohmann_json)
add_library(emulator_fuzzer_entry OBJECT emulator.cpp emulator_api.cpp emulator_passes.cpp)
target_link_libraries(emulator_fuzzer_entry PUBLIC kcheck-emulator fmt::fmt)
target_include_directories(emulator_fuzzer_entry PRIVATE ${PROJECT_SOURCE_DIR})

foreach(name parser emulator)
  target_compile_options(${name}_fuzzer_entry PRIVATE -O0)
  if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    add_executable(${name}_fuzzer)
    target_link_libraries(${name}_fuzzer PRIVATE ${name}_fuzzer_entry -fsanitize=fuzzer)
  endif()
endforeach()
