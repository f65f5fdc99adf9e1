# OpenCL C's library.
kcheck_library(kcheck_emulator_builtins USES kcheck_emulator_base PRIVATE kcheck_llvm)

# Of Debian's builds of libclc, this one alone has double and no GPU's own instructions.
find_file(KCHECK_EMULATOR_LIBCLC nvptx64--.bc PATHS /usr/lib/clc REQUIRED)

# kcheck_take_from_libclc(FILE pattern): the functions, by mangled name, that libclc.cpp includes as FILE.bc.
function(kcheck_take_from_libclc file pattern)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${file}.bc)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${KCHECK_LLVM_TOOLS}/llvm-extract --recursive "--rfunc=^_Z(${pattern})"
            --rglob=^[A-Z_] ${KCHECK_EMULATOR_LIBCLC} -o ${output}
    DEPENDS ${KCHECK_EMULATOR_LIBCLC}
    VERBATIM)
  set_property(SOURCE libclc.cpp APPEND PROPERTY OBJECT_DEPENDS ${output})
endfunction()

set(names
    abs abs_diff add_sat clamp clz ctz hadd mad24 mad_hi mad_sat max min mul24 mul_hi popcount rhadd rotate sub_sat
    upsample
    acospi asinpi atan2pi atanpi cbrt ceil copysign cospi fabs fdim floor fma fmax fmin ilogb mad maxmag minmag nan
    nextafter rint rsqrt sinpi sqrt tanpi trunc
    degrees mix radians sign smoothstep step
    cross distance dot fast_distance fast_length fast_normalize length normalize
    all any bitselect isequal isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal
    isnotequal isordered isunordered select signbit)
set(prefixes "")
foreach(name IN LISTS names)
  string(LENGTH ${name} length)
  list(APPEND prefixes ${length}${name})
endforeach()
list(JOIN prefixes "|" functions)
kcheck_take_from_libclc(libclc_functions "${functions}")
kcheck_take_from_libclc(libclc_conversions "[0-9]+convert_")
set_source_files_properties(libclc.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_DEFINITIONS KCHECK_LIBCLC_DIR="${CMAKE_CURRENT_BINARY_DIR}")
