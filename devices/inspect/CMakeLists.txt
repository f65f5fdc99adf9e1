find_program(LLVM_CONFIG llvm-config-15 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(LLVM_LIBRARY LLVM-15 HINTS ${llvm}/lib REQUIRED)

add_executable(kcheck-inspect main.cpp live_values.cpp signatures.cpp)
target_include_directories(kcheck-inspect PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(kcheck-inspect SYSTEM PRIVATE ${llvm}/include)
target_link_libraries(kcheck-inspect PRIVATE ${LLVM_LIBRARY} nlohmann_json::nlohmann_json)
install(TARGETS kcheck-inspect DESTINATION libexec/kcheck)
