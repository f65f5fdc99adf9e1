# The host's `long` has 32 bits on Windows, and the kernel's has 64.
x-report:
  address: https://github.com/ggml-org/llama.cpp/pull/15944
  causes: [arguments]
devices: [adreno-750]
tests:
  - name: int-for-a-long
    knobs: {MENDED: [0, 1]}
    code: |
      #if MENDED
      #define COUNT int
      #else
      #define COUNT long
      #endif
      kernel void k(global const float* x, global float* y, COUNT count) {
        for (COUNT i = get_global_id(0); i < count; i += get_global_size(0)) y[i] = fmax(x[i], 0.0f);
      }
    global: [64]
    args: [{in: x, shape: [256]}, {out: y, shape: [256]}, {scalar: count, type: int, value: 256}]
    reference: {op: relu}
