# The installed tree, and the packages made of it. kcheck finds libexec/ from its own place, so the tree can be moved.
install(TARGETS kcheck DESTINATION bin)
install(DIRECTORY cases devices/profiles DESTINATION share/kcheck PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/kcheck)
install(FILES LICENSE DESTINATION share/doc/kcheck RENAME copyright)
install(DIRECTORY docs DESTINATION share/doc/kcheck)
install(DIRECTORY ci/templates DESTINATION share/doc/kcheck/ci)
install(CODE "execute_process(COMMAND ${KCHECK_RUN_BUILT} \"$<TARGET_FILE:kcheck>\" completion COMMAND_ERROR_IS_FATAL ANY
                              OUTPUT_FILE \"${PROJECT_BINARY_DIR}/completion.bash\")")
install(FILES ${PROJECT_BINARY_DIR}/completion.bash DESTINATION share/bash-completion/completions RENAME kcheck)

# What `kcheck ndk` compiles, with the headers that a user's machine may lack. A build has the clone in its place.
set(board_sources libexec/kcheck/board-sources)
install(DIRECTORY core DESTINATION ${board_sources})
install(DIRECTORY devices/capture devices/launch devices/worker DESTINATION ${board_sources}/devices)
install(FILES cmake/boards/CMakeLists.txt DESTINATION ${board_sources}/cmake/boards)
install(DIRECTORY /usr/include/nlohmann DESTINATION ${board_sources}/include)
install(DIRECTORY /usr/include/CL DESTINATION ${board_sources}/include FILES_MATCHING PATTERN *.h)
install(FILES ${XXHASH_INCLUDE}/xxhash.h DESTINATION ${board_sources}/include)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/board-sources/cmake)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/cmake/boards ${PROJECT_BINARY_DIR}/board-sources/cmake/boards SYMBOLIC)

# The libraries that it carries, and the licences of all that is linked in.
set_target_properties(kcheck PROPERTIES INSTALL_RPATH $ORIGIN/../libexec/kcheck/lib)
set_target_properties(kcheck-clang kcheck-emulator kcheck-inspect PROPERTIES INSTALL_RPATH $ORIGIN/lib)
set_target_properties(kcheck-llvm PROPERTIES INSTALL_RPATH $ORIGIN LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Otherwise CMake pads a build's search path with empty entries, which stand for the working folder.
set_target_properties(kcheck kcheck-clang kcheck-emulator kcheck-inspect kcheck-llvm PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
install(CODE "set(programs \"$<TARGET_FILE:kcheck>\" \"$<TARGET_FILE:kcheck-inspect>\")
              set(libraries \"$<TARGET_FILE:kcheck-emulator>\")
              set(root \"${CMAKE_SYSROOT}\")
              set(triplet ${CMAKE_LIBRARY_ARCHITECTURE})
              set(users bin/kcheck libexec/kcheck/libkcheck-emulator.so)
              set(built_in libboost-context1.81-dev libclang-${KCHECK_LLVM_VERSION}-dev libclc-${KCHECK_LLVM_VERSION}
                           libcli11-dev libgcc-s1 libopenblas-pthread-dev libre2-dev libxxhash-dev libzstd-dev nlohmann-json3-dev opencl-c-headers)")
install(SCRIPT cmake/carry_libraries.cmake)
include(cmake/wheel/licences.cmake)

set(CPACK_GENERATOR TGZ TXZ)
# dpkg-shlibdeps knows only this machine's libraries.
if(NOT CMAKE_CROSSCOMPILING)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "validates OpenCL kernels and their portability")
set(CPACK_PACKAGE_CONTACT "kcheck maintainers")
set(CPACK_PACKAGE_FILE_NAME kcheck-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "kcheck builds kernels on each device, checks their numbers against a CPU\nreference, dumps a reproducer for each failure and bisects it to a knob.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/boards/packaging.cmake)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1, pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "adb, oclgrind, openssh-client")
include(CPack)
