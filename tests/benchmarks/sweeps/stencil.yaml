tests:
  - name: stencil
    source: stencil.cl
    params: {N: 1024}
    knobs: {WG_X: [16, 32, 64], WG_Y: [1, 2, 4], TILE_Y: [1, 2, 4, 8]}
    global: [N, N / TILE_Y]
    local: [WG_X, WG_Y]
    args: [{out: y, shape: [N, N]}, {in: x, shape: [N, N]}]
    reference:
      code: |
        kernel void plain(global float* y, global const float* x) {
          const int c = get_global_id(0), r = get_global_id(1);
          y[r * N + c] = 0.5f * x[r * N + c] + 0.125f * (x[max(r - 1, 0) * N + c] + x[min(r + 1, N - 1) * N + c] +
                                                         x[r * N + max(c - 1, 0)] + x[r * N + min(c + 1, N - 1)]);
        }
      global: [N, N]
