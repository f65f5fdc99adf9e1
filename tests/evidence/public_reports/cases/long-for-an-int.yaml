# The host passes a width as a 64-bit integer to a parameter of 32 bits. Mali and Adreno refuse it; the tests
# ran on a Mac.
x-report:
  address: https://github.com/PaddlePaddle/Paddle-Lite/pull/8718
  causes: [arguments]
devices: [mali-g52]
tests:
  - name: long-for-an-int
    knobs: {MENDED: [0, 1]}
    code: |
      #if MENDED
      #define WIDTH long
      #else
      #define WIDTH int
      #endif
      kernel void k(global const float* x, global float* y, WIDTH width) {
        const int i = get_global_id(0);
        if (i < width) y[i] = fmax(x[i], 0.0f);
      }
    global: [256]
    args: [{in: x, shape: [256]}, {out: y, shape: [256]}, {scalar: width, type: long, value: 256}]
    reference: {op: relu}
