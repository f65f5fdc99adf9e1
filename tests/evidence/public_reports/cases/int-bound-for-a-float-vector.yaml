# `fmax` of a float vector and an integer is ambiguous to Arm's compiler.
x-report:
  address: https://github.com/opencv/opencv_contrib/pull/2185
  causes: [build-error]
devices: [mali-t860]
tests:
  - name: int-bound-for-a-float-vector
    knobs: {MENDED: [0, 1]}
    code: |
      kernel void k(global const float* x, global float* y) {
        const float4 value = vload4(get_global_id(0), x);
      #if MENDED
        vstore4(fmax(value, 0.0f), get_global_id(0), y);
      #else
        vstore4(fmax(value, 0), get_global_id(0), y);
      #endif
      }
    global: [64]
    args: [{in: x, shape: [256]}, {out: y, shape: [256]}]
    reference: {op: relu}
