# Compilers before E031.45 miscompile the 64-bit arithmetic of a block index, so that loads use the wrong
# address. It is the first of four faults in the report.
x-report:
  address: https://github.com/ggml-org/llama.cpp/pull/26476
  causes: [wrong-result]
devices: [../boards/adreno-740.yaml]
tests:
  - name: block-index-in-64-bits
    knobs: {MENDED: [0, 1]}
    code: |
      #if MENDED
      #define INDEX int
      #else
      #define INDEX ulong
      #endif
      kernel void k(global const float* x, global float* y, int blocks_per_row) {
        const INDEX first = (INDEX)get_global_id(0) * blocks_per_row;
        for (int b = 0; b < blocks_per_row; ++b) {
          const INDEX block = first + b;
          for (int i = 0; i < 4; ++i) y[block * 4 + i] = fmax(x[block * 4 + i], 0.0f);
        }
      }
    global: [64]
    args: [{in: x, shape: [1024]}, {out: y, shape: [1024]}, {scalar: blocks_per_row, type: int, value: 4}]
    reference: {op: relu}
