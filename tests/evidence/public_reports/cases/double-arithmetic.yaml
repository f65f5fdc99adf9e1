# Kernels ported from HIP that use double do not work on PowerVR.
x-report:
  address: https://github.com/CHIP-SPV/chipStar/pull/828
  causes: [missing-feature]
devices: [powervr-g6230]
tests:
  - name: double-arithmetic
    knobs: {MENDED: [0, 1]}
    code: |
      #if MENDED
      #define REAL float
      #else
      #define REAL double
      #endif
      kernel void k(global const float* x, global float* y) {
        const REAL value = x[get_global_id(0)];
        y[get_global_id(0)] = (value + fabs(value)) / 2;
      }
    global: [256]
    args: [{in: x, shape: [256], fill: {uniform: [-1, 1]}}, {out: y, shape: [256]}]
    reference: {op: relu}
