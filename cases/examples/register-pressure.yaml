# Each work-item keeps ROWS running values in registers. An NVIDIA GPU has 65,536 registers for a work-group, so
# it refuses this launch with a bare CL_OUT_OF_RESOURCES; a smaller WG or ROWS cures it. A CPU takes any of them.
#
#   kcheck run cases/examples/register-pressure.yaml --device gpu          # or ptxas-sm90, with no GPU
tests:
  - name: register-pressure
    params: {M: 128, K: 64, N: 2048}
    knobs:
      WG: [128, 256, 512, 1024]
      ROWS: [8, 16, 32, 128]
    schedule: {WG: 1024, ROWS: 128}
    code: |
      kernel void product(global const float* a, global const float* b, global float* c, int depth) {
        const int column = get_global_id(0), first_row = get_global_id(1) * ROWS;
        float sum[ROWS];
        #pragma unroll
        for (int r = 0; r < ROWS; ++r) sum[r] = 0.0f;
        #pragma unroll 1
        for (int k = 0; k < depth; ++k) {
          const float factor = b[k * N + column];
          #pragma unroll
          for (int r = 0; r < ROWS; ++r) sum[r] += a[(first_row + r) * K + k] * factor;
        }
        #pragma unroll
        for (int r = 0; r < ROWS; ++r) c[(first_row + r) * N + column] = sum[r];
      }
    global: [N, M / ROWS]
    local: [WG, 1]
    args:
      - {in: a, shape: [M, K]}
      - {in: b, shape: [K, N]}
      - {out: c, shape: [M, N]}
      - {scalar: depth, type: int, value: K}
    reference: {op: matmul}
