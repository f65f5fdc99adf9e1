# A loop steps by the local size and scales its index by a 64-bit argument. The compiler hoists their product,
# which has two constant registers, and aborts.
x-report:
  address: https://github.com/qualcomm/GenieX/pull/1438
  causes: [compiler-crash]
devices: [../boards/adreno-663.yaml]
tests:
  - name: stride-times-local-size
    knobs: {MENDED: [0, 1]}
    code: |
      kernel void k(global const char* x, global char* y, int count, ulong stride) {
      #if MENDED
        volatile
      #endif
        int step = get_local_size(0);
        for (int i = get_local_id(0); i < count; i += step)
          *(global float*)(y + i * stride) = fmax(*(global const float*)(x + i * stride), 0.0f);
      }
    global: [64]
    local: [64]
    args:
      - {in: x, shape: [256]}
      - {out: y, shape: [256]}
      - {scalar: count, type: int, value: 256}
      - {scalar: stride, type: ulong, value: 4}
    reference: {op: relu}
