# A tiled product unrolled 64 times runs the compiler out of memory; 8 times builds. The report gives the
# factors, and the tile is a guess.
x-report:
  address: https://github.com/mlc-ai/mlc-llm/issues/2650
  causes: [compiler-crash, compiler-timeout]
devices: [../boards/adreno-740.yaml]
tests:
  - name: product-unrolled-too-far
    knobs: {MENDED: [0, 1]}
    code: |
      kernel void k(global const float* a, global const float* b, global float* c) {
        const int row = get_global_id(1) * 8, column = get_global_id(0);
        float4 sum[8];
        for (int r = 0; r < 8; ++r) sum[r] = 0.0f;
        for (int outer = 0; outer < 128; outer += MENDED ? 8 : 64) {
          #pragma unroll
          for (int inner = 0; inner < (MENDED ? 8 : 64); ++inner) {
            const float4 factor = vload4((outer + inner) * 16 + column, b);
            #pragma unroll
            for (int r = 0; r < 8; ++r) sum[r] += a[(row + r) * 128 + outer + inner] * factor;
          }
        }
        for (int r = 0; r < 8; ++r) vstore4(sum[r], (row + r) * 16 + column, c);
      }
    global: [16, 4]
    local: [16, 4]
    args: [{in: a, shape: [32, 128]}, {in: b, shape: [128, 64]}, {out: c, shape: [32, 64]}]
    reference: {op: matmul}
