# A product of half weights and float activations is summed in half, and a deep network's values overflow it.
x-report:
  address: https://github.com/ggml-org/ggml/pull/1613
  causes: [wrong-result]
devices: [../boards/adreno-740.yaml]
tests:
  - name: sums-in-half
    knobs: {MENDED: [0, 1]}
    code: |
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      #if MENDED
      #define SUM float
      #else
      #define SUM half
      #endif
      kernel void k(global const half* weights, global const float* x, global float* y) {
        const int row = get_global_id(0);
        SUM sum = 0;
        for (int i = 0; i < 1024; ++i) sum += (SUM)weights[row * 1024 + i] * (SUM)x[i];
        y[row] = sum;
      }
    global: [64]
    args:
      - {in: weights, type: half, shape: [64, 1024], fill: {uniform: [0, 2]}}
      - {in: x, shape: [1024, 1], fill: {uniform: [0, 256]}}
      - {out: y, shape: [64, 1]}
    reference: {op: matmul}
