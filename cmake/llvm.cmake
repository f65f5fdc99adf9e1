# The project's one LLVM release: KCHECK_LLVM_PREFIX, and the targets kcheck_llvm and kcheck_clang.
set(KCHECK_LLVM_VERSION 22)
find_program(KCHECK_LLVM_CONFIG llvm-config-${KCHECK_LLVM_VERSION} REQUIRED)
execute_process(COMMAND ${KCHECK_LLVM_CONFIG} --prefix OUTPUT_VARIABLE KCHECK_LLVM_PREFIX
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(KCHECK_LLVM_LIBRARY LLVM-${KCHECK_LLVM_VERSION} HINTS ${KCHECK_LLVM_PREFIX}/lib REQUIRED)
find_library(KCHECK_CLANG_LIBRARY clang-cpp HINTS ${KCHECK_LLVM_PREFIX}/lib NO_DEFAULT_PATH REQUIRED)

add_library(kcheck_llvm INTERFACE)
target_include_directories(kcheck_llvm SYSTEM INTERFACE ${KCHECK_LLVM_PREFIX}/include)
target_link_libraries(kcheck_llvm INTERFACE ${KCHECK_LLVM_LIBRARY})
add_library(kcheck_clang INTERFACE)
target_link_libraries(kcheck_clang INTERFACE ${KCHECK_CLANG_LIBRARY} kcheck_llvm)
