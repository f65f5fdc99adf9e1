tests:
  - name: reduction
    source: reduction.cl
    params: {ROWS: 256, COLUMNS: 4096}
    knobs: {WG_X: [16, 32, 64, 128], WG_Y: [1, 2], UNROLL: [1, 2, 4, 8]}
    global: [WG_X, ROWS]
    local: [WG_X, WG_Y]
    args: [{out: y, shape: [ROWS]}, {in: x, shape: [ROWS, COLUMNS]}]
    reference: {op: reduce_sum, axis: 1}
