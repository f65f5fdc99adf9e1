tests:
  - name: gemm
    source: gemm.cl
    params: {N: 256}
    knobs: {WG_X: [4, 8, 16, 32], WG_Y: [2, 4, 8], TILE_X: [1, 2, 4], TILE_Y: [1, 2, 4], TILE_K: [2, 4, 8, 16, 32]}
    global: [N / TILE_X, N / TILE_Y]
    local: [WG_X, WG_Y]
    args: [{out: c, shape: [N, N]}, {in: a, shape: [N, N]}, {in: b, shape: [N, N]}, {scalar: n, type: int, value: N}]
    reference: {op: matmul}
