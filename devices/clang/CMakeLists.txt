# The compiler that ships with kcheck. Debian's libLLVM and libclang-cpp hold every back end and bring Z3 and ICU with
# them, at three times this size, so libkcheck-llvm.so is linked from LLVM's archives.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)

file(READ ${KCHECK_LLVM_PREFIX}/include/llvm/Config/llvm-config.h llvm_config)
string(REGEX MATCH "#define LLVM_NATIVE_ARCH ([A-Za-z0-9]+)" unused "${llvm_config}")
set(back_ends ${CMAKE_MATCH_1} NVPTX AMDGPU)

# What kcheck calls goes in whole. Of the other archives, only what these need goes in.
set(called Analysis AsmParser BinaryFormat BitReader BitWriter Core Demangle ExecutionEngine InstCombine ipo IRReader
           Linker MC Object Option OrcJIT OrcShared Passes ScalarOpts Symbolize Target TargetParser TransformUtils Vectorize)
foreach(back_end IN LISTS back_ends)
  list(APPEND called ${back_end}AsmParser ${back_end}CodeGen ${back_end}Desc ${back_end}Info)
endforeach()
list(REMOVE_ITEM called NVPTXAsmParser)
list(TRANSFORM called PREPEND LLVM)
list(APPEND called clangAST clangBasic clangCodeGen clangDriver clangFrontend clangLex clangSerialization)
list(TRANSFORM called REPLACE "(.+)" "${KCHECK_LLVM_PREFIX}/lib/lib\\1.a")
file(GLOB others ${KCHECK_LLVM_PREFIX}/lib/libLLVM*.a ${KCHECK_LLVM_PREFIX}/lib/libclang*.a)
list(REMOVE_ITEM others ${called})
list(TRANSFORM others REPLACE ".*/" "" OUTPUT_VARIABLE hidden)
# Nearly all of Support is needed anyway, and the whole of it would need Z3.
list(REMOVE_ITEM hidden libLLVMSupport.a)
list(JOIN hidden ":" hidden)

find_package(ZLIB REQUIRED)
# From the archive and hidden, so that it cannot take the place of a program's own.
find_library(ZSTD_ARCHIVE libzstd.a REQUIRED)
string(APPEND hidden :libzstd.a)

add_library(kcheck_lasting_statics STATIC lasting_statics.c)
set_target_properties(kcheck_lasting_statics PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_link_options(kcheck_lasting_statics INTERFACE LINKER:--wrap=__cxa_atexit,-u,__wrap___cxa_atexit)

add_library(kcheck-llvm SHARED no_polly.cpp)
target_include_directories(kcheck-llvm SYSTEM PRIVATE ${KCHECK_LLVM_PREFIX}/include)
target_link_libraries(kcheck-llvm PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${called}>" ${others} ZLIB::ZLIB ${ZSTD_ARCHIVE}
                      kcheck_lasting_statics)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(kcheck-llvm PRIVATE ${KCHECK_LINK_WITH_LLD} -s
                    LINKER:--exclude-libs,${hidden},--version-script,${exports},-Bsymbolic-functions
                    LINKER:--gc-sections,-z,pack-relative-relocs,-z,defs,-z,nodelete)
set_target_properties(kcheck-llvm PROPERTIES LINK_DEPENDS ${exports})
install(TARGETS kcheck-llvm DESTINATION libexec/kcheck/lib)

add_executable(kcheck-clang join_includes.cpp main.cpp syntax_remarks.cpp)
target_include_directories(kcheck-clang PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kcheck-clang PRIVATE kcheck_clang)
# It only calls LLVM, and optimising would double its time to build.
target_compile_options(kcheck-clang PRIVATE -O0)
install(TARGETS kcheck-clang DESTINATION libexec/kcheck)

# OpenCL's built-in functions for NVIDIA and AMD. They lie beside it in the build's folder too.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/clc)
foreach(name nvptx64--nvidiacl.bc amdgcn-amd-amdhsa.bc)
  file(REAL_PATH ${KCHECK_LIBCLC_FOLDER}/${name} file)
  file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/clc/${name} SYMBOLIC)
  install(FILES ${file} DESTINATION libexec/kcheck/clc RENAME ${name})
endforeach()
