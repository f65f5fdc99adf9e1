# Compiled in every build, so that it stays in step; ci/fuzz links it.
add_library(parser_fuzzer_entry OBJECT parsers.cpp)
target_link_libraries(parser_fuzzer_entry PUBLIC kcheck_devices kcheck_loading nlohmann_json::nlohmann_json)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(parser_fuzzer)
  target_link_libraries(parser_fuzzer PRIVATE parser_fuzzer_entry -fsanitize=fuzzer)
endif()
