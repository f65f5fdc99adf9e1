# A private pointer that points into one of two arrays, on which the stand-in for VC4C throws.
tests:
  - name: depthwise-block
    params: {C: 4, W: 48}
    expect: {status: fail, cause: compiler-crash, device: "*VideoCore IV*"}
    code: |
      kernel void pad(global const float* x, global float* padded) {
        const int column = get_global_id(0), channel = get_global_id(1);
        padded[channel * (W + 2) + column] = column >= 1 && column <= W ? x[channel * W + column - 1] : 0.0f;
      }

      kernel void depthwise(global const float* padded, global const float* weights, global float* sums) {
        const int column = get_global_id(0), channel = get_global_id(1);
        float even[3], odd[3];
        float* window = column % 2 == 0 ? even : odd;
        for (int tap = 0; tap < 3; ++tap) window[tap] = padded[channel * (W + 2) + column + tap];
        float sum = 0.0f;
        for (int tap = 0; tap < 3; ++tap) sum += window[tap] * weights[channel * 3 + tap];
        sums[channel * W + column] = sum;
      }

      kernel void relu6(global const float* sums, global float* y) {
        y[get_global_id(0)] = clamp(sums[get_global_id(0)], 0.0f, 6.0f);
      }
    buffers:
      - {in: x, shape: [1, C, W]}
      - {in: weights, shape: [C, 1, 3]}
      - {scratch: padded, shape: [C, W + 2]}
      - {scratch: sums, shape: [C, W]}
      - {out: y, shape: [1, C, W]}
    launches:
      - {kernel: pad, global: [W + 2, C], local: [10, 1], args: [x, padded]}
      - {kernel: depthwise, global: [W, C], local: [12, 1], args: [padded, weights, sums]}
      - {kernel: relu6, global: [C * W], local: [12], args: [sums, y]}
    reference: {op: conv, group: 4, pads: 1, activation: relu6}
