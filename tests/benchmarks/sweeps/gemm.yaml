tests:
  - name: gemm
    source: gemm.cl
    params: {N: 256}
    knobs: {WG_X: [4, 8, 16], WG_Y: [4, 8], TILE_X: [1, 2], TILE_Y: [1, 4], TILE_K: [8, 16]}
    global: [N / TILE_X, N / TILE_Y]
    local: [WG_X, WG_Y]
    args: [{out: c, shape: [N, N]}, {in: a, shape: [N, N]}, {in: b, shape: [N, N]}, {scalar: n, type: int, value: N}]
    reference: {op: matmul}
