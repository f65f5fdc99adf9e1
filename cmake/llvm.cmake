# The project's one LLVM release: KCHECK_LLVM_PREFIX, KCHECK_LLVM_TOOLS, KCHECK_LIBCLC_FOLDER, and the targets
# kcheck_llvm and kcheck_clang, which devices/clang/ builds.
set(KCHECK_LLVM_VERSION 22)
find_program(KCHECK_LLVM_CONFIG llvm-config-${KCHECK_LLVM_VERSION})
if(NOT KCHECK_LLVM_CONFIG)
  message(FATAL_ERROR "LLVM ${KCHECK_LLVM_VERSION} is missing. `ci/install-packages build` installs all that the build needs.")
endif()
execute_process(COMMAND ${KCHECK_LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
# A cross build runs this machine's programs, and takes the other's headers and archives.
set(KCHECK_LLVM_TOOLS ${llvm_prefix}/bin)
set(KCHECK_LLVM_PREFIX ${CMAKE_SYSROOT}${llvm_prefix})
find_path(KCHECK_LIBCLC_FOLDER nvptx64--.bc PATHS /usr/lib/clc REQUIRED)

# LLVM's linker is several times quicker than GNU's.
find_program(KCHECK_LLD ld.lld PATHS ${KCHECK_LLVM_TOOLS} NO_DEFAULT_PATH REQUIRED)
set(KCHECK_LINK_WITH_LLD -B${KCHECK_LLVM_TOOLS} -fuse-ld=lld)

add_library(kcheck_llvm INTERFACE)
target_include_directories(kcheck_llvm SYSTEM INTERFACE ${KCHECK_LLVM_PREFIX}/include)
target_link_libraries(kcheck_llvm INTERFACE kcheck-llvm)
add_library(kcheck_clang ALIAS kcheck_llvm)
