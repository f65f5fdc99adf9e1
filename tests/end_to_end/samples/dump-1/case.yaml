# The failing variant, for `kcheck run case.yaml`. Its params and knobs are at the top of kernel.cl.
format: 1
tests:
  - name: stored
    source: kernel.cl
    timeout: 60
    buffers:
      - {in: x, type: float, shape: [8], fill: {uniform: [-1, 1], seed: 197425426}}
      - {out: y, type: float, shape: [8]}
    launches:
      - global: [8]
        local: [4]
        args: [x, y, {scalar: floor, bytes: 0000803e}, {scalar: n, type: int, value: 8}]
    reference:
      ranges:
        y: [data/1-y.low.npy, data/1-y.high.npy]
