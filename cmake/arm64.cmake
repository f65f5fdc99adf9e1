# The toolchain of ci/build-arm64: Debian's cross compiler, over the libraries that ci/arm64-root unpacks.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
cmake_path(SET unpacked NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build/debian)
set(CMAKE_SYSROOT ${unpacked}/arm64-root)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

# Runs kcheck while it is installed. CMAKE_CROSSCOMPILING_EMULATOR would also wrap the tests, which ci/as-arm64 runs.
set(KCHECK_RUN_BUILT "${unpacked}/qemu/usr/bin/qemu-aarch64 -L ${CMAKE_SYSROOT}")
