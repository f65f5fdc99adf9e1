# A benchmark multiplies half vectors, which this GPU has not.
x-report:
  address: https://github.com/doe300/VC4CL/issues/36
  causes: [missing-feature]
devices: [videocore4]
tests:
  - name: half-arithmetic
    knobs: {MENDED: [0, 1]}
    code: |
      #if MENDED
      #define REAL float
      #else
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      #define REAL half
      #endif
      kernel void k(global REAL* x) {
        const int i = get_global_id(0);
        vstore16(mad(vload16(i, x), vload16(i, x), vload16(i, x)), i, x);
      }
    launch: false
