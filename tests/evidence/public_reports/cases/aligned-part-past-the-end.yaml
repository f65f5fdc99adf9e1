# A tensor's second part starts at an aligned offset, for which its allocation has no slack, so it ends in its
# neighbour.
x-report:
  address: https://github.com/ggml-org/llama.cpp/pull/25464
  causes: [out-of-bounds, arguments]
devices: [adreno-750]
tests:
  - name: aligned-part-past-the-end
    knobs: {MENDED: [0, 1]}
    code: |
      kernel void pack(global const float* x, global float* packed) {
        const int i = get_global_id(0);
        packed[i < ROWS ? i : SECOND + i - ROWS] = x[i];
      }
      kernel void unpack(global const float* packed, global float* y) {
        const int i = get_global_id(0);
        y[i] = fmax(packed[i < ROWS ? i : SECOND + i - ROWS], 0.0f);
      }
    params: {ROWS: 99, SECOND: "round_up(ROWS, 32)"}
    buffers:
      - {in: x, shape: [2 * ROWS]}
      - {scratch: packed, shape: [2 * ROWS + MENDED * 32]}
      - {out: y, shape: [2 * ROWS]}
    launches:
      - {kernel: pack, global: [2 * ROWS], args: [x, packed]}
      - {kernel: unpack, global: [2 * ROWS], args: [packed, y]}
    reference: {op: relu}
