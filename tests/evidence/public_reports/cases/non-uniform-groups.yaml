# The library leaves its last work-group short, which needs OpenCL 2.0 or an extension of Arm.
x-report:
  address: https://github.com/ARM-software/ComputeLibrary/issues/926
  causes: [work-group-size, missing-feature]
devices: [vivante-gc7000]
tests:
  - name: non-uniform-groups
    knobs: {MENDED: [0, 1]}
    code: |
      kernel void k(global const float* x, global float* y) {
        const int i = get_global_id(0);
        if (i < 250) y[i] = fmax(x[i], 0.0f);
      }
    global: ["MENDED ? 256 : 250"]
    local: [32]
    args: [{in: x, shape: [250]}, {out: y, shape: [250]}]
    reference: {op: relu}
