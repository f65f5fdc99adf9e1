# An MXNet model on a GTX 750 Ti: two kernels of one program staged 117,348 and 55,876 bytes of the 49,152 there
# are, and the whole program failed to build. The two convolutions here are shaped to need exactly as much.
devices: [gtx-750ti]
tests:
  - name: two-convolutions
    params: {WG: 64}
    knobs:
      WIDE_ROWS: [2, 5, 10, 15, 30]    # Output rows that one work-group of conv11x11 stages the input for.
      NARROW_ROWS: [4, 7, 14, 28]      # The same for conv7x7.
    schedule: {WIDE_ROWS: 30, NARROW_ROWS: 28}
    expect: {status: fail, cause: local-memory, device: gtx-750ti}
    code: |
      void convolve(global const float* x, global const float* weights, global float* y, local float* stage,
                    int taps, int stride, int width, int rows) {
        const int first = get_group_id(0) * rows, columns = (width - taps) / stride + 1;
        for (int i = get_local_id(0); i < (stride * (rows - 1) + taps) * width; i += WG)
          stage[i] = x[first * stride * width + i];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = get_local_id(0); i < rows * columns; i += WG) {
          local const float* corner = stage + (i / columns * width + i % columns) * stride;
          float sum = 0.0f;
          for (int t = 0; t < taps * taps; ++t) sum += corner[t / taps * width + t % taps] * weights[t];
          y[first * columns + i] = sum;
        }
      }

      kernel void conv11x11(global const float* a, global const float* a_weights, global float* a_out) {
        local float wide_stage[(4 * (WIDE_ROWS - 1) + 11) * 231];
        convolve(a, a_weights, a_out, wide_stage, 11, 4, 231, WIDE_ROWS);
      }

      kernel void conv7x7(global const float* b, global const float* b_weights, global float* b_out) {
        local float narrow_stage[(2 * (NARROW_ROWS - 1) + 7) * 229];
        convolve(b, b_weights, b_out, narrow_stage, 7, 2, 229, NARROW_ROWS);
      }
    buffers:
      - {in: a, shape: [127, 231]}
      - {in: a_weights, shape: [11, 11]}
      - {out: a_out, shape: [30, 56]}
      - {in: b, shape: [61, 229]}
      - {in: b_weights, shape: [7, 7]}
      - {out: b_out, shape: [28, 112]}
    launches:
      - {kernel: conv11x11, global: [30 / WIDE_ROWS * WG], local: [WG], args: [a, a_weights, a_out]}
      - {kernel: conv7x7, global: [28 / NARROW_ROWS * WG], local: [WG], args: [b, b_weights, b_out]}
    reference:
      code: |
        float window(global const float* x, global const float* weights, int taps, int width) {
          float sum = 0.0f;
          for (int r = 0; r < taps; ++r)
            for (int c = 0; c < taps; ++c) sum += x[r * width + c] * weights[r * taps + c];
          return sum;
        }
        kernel void both(global const float* a, global const float* a_weights, global float* a_out,
                         global const float* b, global const float* b_weights, global float* b_out) {
          const int column = get_global_id(0), row = get_global_id(1);
          if (column < 56) a_out[row * 56 + column] = window(a + 4 * (row * 231 + column), a_weights, 11, 231);
          if (row < 28) b_out[row * 112 + column] = window(b + 2 * (row * 229 + column), b_weights, 7, 229);
        }
      global: [112, 30]
