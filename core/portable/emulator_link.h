/* How a program sets the emulator up and hears from it. Plain C, because every repro.c holds this text. */
#ifndef KCHECK_EMULATOR_LINK_H_
#define KCHECK_EMULATOR_LINK_H_

#define KC_EMULATOR_LIBRARY "libkcheck-emulator.so"
#define KC_EMULATOR_NOTE "emulator-folder" /* A file in kcheck's cache, which says where that is. */
#define KC_PLATFORM_SUFFIX 0x0920 /* CL_PLATFORM_ICD_SUFFIX_KHR, which tells it whatever board it is. */
#define KC_EMULATOR_SUFFIX "KCHECK"

/* Variables of the environment. */
#define KC_EMULATOR_PROFILE "KCHECK_EMULATOR_PROFILE" /* A profile in JSON, or as --device names one. */
#define KC_EMULATOR_REPORT "KCHECK_EMULATOR_REPORT"   /* A file that takes its report, instead of stderr. */
#define KC_EMULATOR_EXIT_CODE \
  "KCHECK_EMULATOR_EXIT_CODE" /* For a process in which it had something to tell. */

/* Queries that no other driver answers. Those of clGetDeviceInfo cover the whole process so far. */
#define KC_DEVICE_FINDING_COUNT 0x4B430001 /* cl_uint: it grows with each launch that has one. */
#define KC_DEVICE_LACK_COUNT 0x4B430002    /* cl_uint: the features that it lacked. */
#define KC_DEVICE_REPORT 0x4B430003        /* Text: both, as core/emulator_report.h reads them. */
/* clGetKernelInfo, cl_bool: the kernel uses sub-groups, and requires no width. */
#define KC_KERNEL_TAKES_ANY_WIDTH 0x4B430004
/* clGetDeviceInfo, text: a line of the report that has only where the calling thread is. */
#define KC_DEVICE_CALLER 0x4B430005
/* clGetEventInfo, for a launch under kcheck. An array of cl_ulong: the slots of its new findings. */
#define KC_EVENT_NEW_FINDINGS 0x4B430006
/* clGetDeviceInfo, cl_uint: as KC_DEVICE_FINDING_COUNT, which leaves out these findings that are only risks.
 */
#define KC_DEVICE_RISK_COUNT 0x4B430007
/* clGetMemObjectInfo, cl_ulong: it grows with each command that may write the object's memory. It is 0 where
   the host has that memory too. */
#define KC_MEM_VERSION 0x4B430008
/* Plus the name of a query of clGetKernelArgInfo: it is answered whatever the build's options were. */
#define KC_ARGUMENT_INFO_ALWAYS 0x4B450000
/* Plus an argument's index, for such a launch: what its buffer or image held before. It may be empty. */
#define KC_EVENT_ARGUMENT_BEFORE 0x4B440000

/* An extension's function, void (cl_bool). Between true and false, the thread's calls are the recorder's:
   they are not checked, and their waits order nothing for the program. */
#define KC_OWN_CALLS "clOwnCallsKCHECK"

/* A property of a context: what kernels print is shown, even where the board would discard it. */
#define KC_CONTEXT_ALWAYS_PRINTS 0x4B460000

/* A flag of a buffer or an image: what the host writes there is poison, and counts as unset. */
#define KC_MEM_POISONED 0x4000000000000000ULL
/* Another: what the host reads from it is no output. */
#define KC_MEM_SCRATCH 0x2000000000000000ULL

#endif
