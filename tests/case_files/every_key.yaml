# Format 1, with every key. Later releases must still read it.
format: 1
devices: [cpu, board.yaml]
x-row: &row {shape: [N]}
defaults: {params: {N: 64, ALPHA: 0.5}, timeout: 5, options: -cl-mad-enable}
tests:
  - name: single
    source: sub/k.cl
    kernel: k
    options: [-w, "-DX=${WG}"]
    params: {M: N * 2}
    knobs: {WG: [8, 16], MODE: [fast, exact], PAD: [false, true]}
    where: ["WG <= M", MODE != 'slow']
    schedule: {WG: 16}
    requires: {extensions: [cl_khr_fp16]}
    expect: [{status: risk, cause: registers, device: [a, b], when: WG > 8}, {cause: crash}]
    tolerance: {abs: 1.0e-6, rel: 0.25}
    global: ["round_up(M, WG)"]
    local: [WG]
    offset: [0]
    args:
      - {out: y, <<: *row, type: float4}
      - {in: a, shape: [N], fill: {uniform: [-N, 2], step: 0.25, seed: 7}}
      - {inout: b, type: long, shape: [2], fill: [9007199254740993, -1]}
      - {in: c, fill: {file: a.npy}}
      - {in: picture, type: uchar, shape: [2, N, 4], image: {normalized: true, array: true, bgra: true, buffer: false}}
      - {local: tile, type: short2, shape: [WG]}
      - {scalar: n, type: int3, value: [N, WG, 1]}
      - {scalar: alpha, value: ALPHA}
      - {scalar: mask, type: ulong, value: 0xFFFFFFFFFFFFFFFF}
      - {scalar: raw, bytes: "01 ff"}
      - a
      - {buffer: a, offset: 128, size: N}
      - {sampler: s, normalized: true, addressing: repeat, filter: linear}
      - null
    reference: {op: softmax, axis: -1, scales: [1, ALPHA], mode: linear, count: N + 1, keepdims: false}
  - name: several
    code: kernel void k() {}
    buffers: [{in: x, shape: [N]}, {scratch: t, shape: [N]}, {out: y, shape: [N]}]
    launches: [{kernel: a, global: [N], args: [x, t]}, {kernel: b, global: N, args: [t, y]}]
    reference: {source: sub/k.cl, kernel: plain, global: [N]}
  - {name: built-in, op: conv, inputs: [[1, N], {shape: [], type: half, fill: 1, name: bias}], where: TILE_X < 4,
     attributes: {strides: 2}}
  - {name: generated, generator: [sh, g.sh, "${N}"], args: [{out: y, shape: [N]}], reference: {files: {y: a.npy}}}
  - {name: ranged, code: k, global: [1], args: [{out: y, shape: [1]}], reference: {ranges: {y: [a.npy, a.npy]}}}
  - {name: scripted, code: k, global: [1], args: [{out: y, shape: [1]}], reference: {command: [ref, "${y}"]}}
  - {name: program, command: [app, "--fast=${FAST}"], knobs: {FAST: [true, false]}, expect: fail}
  - {name: only-built, code: k, launch: false}
  - {name: left-out, unsupported: it uses SVM}
