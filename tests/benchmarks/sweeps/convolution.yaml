tests:
  - name: convolution
    source: convolution.cl
    params: {N: 512, TAPS: 7}
    knobs: {WG_X: [8, 16, 32], WG_Y: [2, 4], TILE_X: [1, 2, 4], TILE_Y: [1, 2]}
    global: [N / TILE_X, N / TILE_Y]
    local: [WG_X, WG_Y]
    args:
      - {out: y, shape: [N, N]}
      - {in: x, shape: [1, 1, N + TAPS - 1, N + TAPS - 1]}
      - {in: w, shape: [1, 1, TAPS, TAPS]}
    reference: {op: conv}
