// Vendors' built-ins that clang does not declare. Each is there only on a board with its extension.
#define __KCHECK_BUILTIN __attribute__((overloadable, convergent))

#ifdef cl_arm_integer_dot_product_int8
uint __KCHECK_BUILTIN arm_dot(uchar4, uchar4);
int __KCHECK_BUILTIN arm_dot(char4, char4);
#endif
#ifdef cl_arm_integer_dot_product_accumulate_int8
uint __KCHECK_BUILTIN arm_dot_acc(uchar4, uchar4, uint);
int __KCHECK_BUILTIN arm_dot_acc(char4, char4, int);
#endif
#ifdef cl_arm_integer_dot_product_accumulate_int16
uint __KCHECK_BUILTIN arm_dot_acc(ushort2, ushort2, uint);
int __KCHECK_BUILTIN arm_dot_acc(short2, short2, int);
#endif
#ifdef cl_arm_integer_dot_product_accumulate_saturate_int8
uint __KCHECK_BUILTIN arm_dot_acc_sat(uchar4, uchar4, uint);
int __KCHECK_BUILTIN arm_dot_acc_sat(char4, char4, int);
#endif

#ifdef cl_arm_thread_limit_hint
#define arm_thread_limit_hint(threads)  // An attribute that bears on speed alone.
#endif

#ifdef cl_qcom_dot_product8
uint __KCHECK_BUILTIN qcom_udot8_acc(uint, uint, uint);
int __KCHECK_BUILTIN qcom_dot8_acc(uint, uint, int);
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define __KCHECK_IF_HALF(declare) declare(half)
#else
#define __KCHECK_IF_HALF(declare)
#endif
#ifdef cl_khr_fp64
#define __KCHECK_IF_DOUBLE(declare) declare(double)
#else
#define __KCHECK_IF_DOUBLE(declare)
#endif
#define __KCHECK_WIDTHS(declare, T) declare(T) declare(T##2) declare(T##3) declare(T##4) declare(T##8) declare(T##16)

#ifdef cl_qcom_subgroup_shuffle
#define CLK_SUB_GROUP_SHUFFLE_WIDTH_WAVE_SIZE_QCOM 0
#define CLK_SUB_GROUP_SHUFFLE_WIDTH_W4_QCOM 4
#define CLK_SUB_GROUP_SHUFFLE_WIDTH_W8_QCOM 8
#define __KCHECK_QCOM(T) T __KCHECK_BUILTIN qcom_sub_group_shuffle_xor(T, uint, uint, T);
__KCHECK_QCOM(char) __KCHECK_QCOM(uchar) __KCHECK_QCOM(short) __KCHECK_QCOM(ushort)
__KCHECK_QCOM(int) __KCHECK_QCOM(uint) __KCHECK_QCOM(long) __KCHECK_QCOM(ulong)
__KCHECK_QCOM(float) __KCHECK_IF_HALF(__KCHECK_QCOM)
#endif

// Adrenos have these, and list no extension for them. See emulator/compiler/on_chip_constants.h.
#ifdef cl_qcom_reqd_sub_group_size
// As text, since clang makes invalid code of an annotation's further arguments.
#define __KCHECK_TEXT(words) #words
#define max_constant_size(bytes) annotate(__KCHECK_TEXT(bytes))
#define QCOM_CLK_CONST_LOAD_SYNC 0
#define qcom_sub_group_sync(what) ((void)(what))
uint qcom_get_physical_sub_group_id(void);
private ushort8* __kcheck_on_chip(constant void*);
#define qcom_sub_group_constant_load8(to, from, to_index, from_index, count)         \
  do {                                                                               \
    private ushort8* __to = __kcheck_on_chip(to) + (to_index);                       \
    constant ushort8* __from = (constant ushort8*)(from) + (from_index);             \
    for (int __i = 0, __count = (count); __i < __count; ++__i) __to[__i] = __from[__i]; \
  } while (0)
#endif

#ifdef cl_intel_subgroups
#define __KCHECK_SHUFFLES(T)                                  \
  T __KCHECK_BUILTIN intel_sub_group_shuffle(T, uint);        \
  T __KCHECK_BUILTIN intel_sub_group_shuffle_xor(T, uint);    \
  T __KCHECK_BUILTIN intel_sub_group_shuffle_up(T, T, uint);  \
  T __KCHECK_BUILTIN intel_sub_group_shuffle_down(T, T, uint);
#define __KCHECK_BLOCK(suffix, T, N)                                                \
  T##N __KCHECK_BUILTIN intel_sub_group_block_read##suffix##N(const global T*);     \
  void __KCHECK_BUILTIN intel_sub_group_block_write##suffix##N(global T*, T##N);    \
  T##N __KCHECK_BUILTIN intel_sub_group_block_read##suffix##N(read_only image2d_t, int2); \
  void __KCHECK_BUILTIN intel_sub_group_block_write##suffix##N(write_only image2d_t, int2, T##N);
#define __KCHECK_BLOCKS(suffix, T) \
  __KCHECK_BLOCK(suffix, T, ) __KCHECK_BLOCK(suffix, T, 2) __KCHECK_BLOCK(suffix, T, 4) __KCHECK_BLOCK(suffix, T, 8)
#define __KCHECK_ARITHMETIC(T, operation)                                \
  T __KCHECK_BUILTIN intel_sub_group_reduce_##operation(T);              \
  T __KCHECK_BUILTIN intel_sub_group_scan_inclusive_##operation(T);      \
  T __KCHECK_BUILTIN intel_sub_group_scan_exclusive_##operation(T);
#define __KCHECK_BROADCAST(T) T __KCHECK_BUILTIN intel_sub_group_broadcast(T, uint);
#define __KCHECK_NARROW(T)                                                   \
  __KCHECK_WIDTHS(__KCHECK_SHUFFLES, T) __KCHECK_WIDTHS(__KCHECK_BROADCAST, T) \
  __KCHECK_ARITHMETIC(T, add) __KCHECK_ARITHMETIC(T, min) __KCHECK_ARITHMETIC(T, max)
__KCHECK_WIDTHS(__KCHECK_SHUFFLES, int) __KCHECK_WIDTHS(__KCHECK_SHUFFLES, uint)
__KCHECK_WIDTHS(__KCHECK_SHUFFLES, float) __KCHECK_SHUFFLES(long) __KCHECK_SHUFFLES(ulong)
__KCHECK_IF_HALF(__KCHECK_SHUFFLES) __KCHECK_IF_DOUBLE(__KCHECK_SHUFFLES)
__KCHECK_BLOCKS(, uint) __KCHECK_BLOCKS(_ui, uint)
#ifdef cl_intel_subgroups_short
__KCHECK_NARROW(short) __KCHECK_NARROW(ushort) __KCHECK_BLOCKS(_us, ushort)
#endif
#ifdef cl_intel_subgroups_char
__KCHECK_NARROW(char) __KCHECK_NARROW(uchar) __KCHECK_BLOCKS(_uc, uchar) __KCHECK_BLOCK(_uc, uchar, 16)
#endif
#ifdef cl_intel_subgroups_long
__KCHECK_BLOCKS(_ul, ulong)
#endif
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
