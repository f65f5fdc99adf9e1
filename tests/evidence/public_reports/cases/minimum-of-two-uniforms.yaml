# The minimum of an argument and the local size puts two constant registers in one instruction, and the
# compiler aborts.
x-report:
  address: https://github.com/qualcomm/GenieX/issues/1250
  causes: [compiler-crash]
devices: [../boards/adreno-663.yaml]
tests:
  - name: minimum-of-two-uniforms
    knobs: {MENDED: [0, 1]}
    code: |
      kernel void k(global const float* x, global float* y, int width) {
      #if MENDED
        volatile
      #endif
        int group = get_local_size(0);
        const int lanes = min(width, group);
        const int row = get_group_id(0) * width;
        if (get_local_id(0) >= lanes) return;
        for (int i = get_local_id(0); i < width; i += lanes) y[row + i] = fmax(x[row + i], 0.0f);
      }
    global: [256]
    local: [64]
    args: [{in: x, shape: [192]}, {out: y, shape: [192]}, {scalar: width, type: int, value: 48}]
    reference: {op: relu}
