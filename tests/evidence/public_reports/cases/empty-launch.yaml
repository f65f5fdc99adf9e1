# An empty tensor gives a global size of zero, which this driver does not take.
x-report:
  address: https://github.com/ggml-org/llama.cpp/pull/27630
  causes: [work-group-size, arguments]
devices: [adreno-650]
tests:
  - name: empty-launch
    knobs: {MENDED: [0, 1]}
    code: |
      kernel void k(global const float* x, global float* y) {
        y[get_global_id(0)] = fmax(x[get_global_id(0)], 0.0f);
      }
      kernel void nothing(global float* y) {}
    buffers: [{in: x, shape: [256]}, {out: y, shape: [256]}]
    launches:
      - {kernel: k, global: [256], args: [x, y]}
      - {kernel: nothing, global: [MENDED], args: [y]}
    reference: {op: relu}
