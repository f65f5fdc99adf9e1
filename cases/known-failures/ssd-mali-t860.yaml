# SSD-MobileNet's NMS sort on a Mali-T860: one work-group of 256, several virtual threads in each work-item and a
# barrier in a loop. The driver refused it at the enqueue with a bare CL_OUT_OF_RESOURCES. The kernel is written
# after that description; the cause was never proven, and registers are the likely one.
devices: [mali-t860]
tests:
  - name: nms-sort
    params: {N: 2048}
    knobs:
      WG: [32, 64, 128, 256]
      VTHREADS: [1, 2, 4]
    schedule: {WG: 256, VTHREADS: 4}
    expect:
      - {device: mali-t860, status: risk, cause: registers}
      - {device: mesa-mali-t860, status: fail, cause: work-group-size}
      - {status: fail, cause: registers, device: "*Mali-T860*"}
    code: |
      kernel void number_boxes(global const float* scores, global float* sorted, global int* order) {
        const int i = get_global_id(0);
        sorted[i] = scores[i];
        order[i] = i;
      }

      kernel void odd_even_sort(global float* sorted, global int* order) {
        for (int phase = 0; phase < N; ++phase) {
          for (int first = get_local_id(0); first < N / 2; first += WG * VTHREADS) {
            float2 score[VTHREADS];
            int2 box[VTHREADS];
            #pragma unroll
            for (int v = 0; v < VTHREADS; ++v) {
              const int at = 2 * (first + v * WG) + phase % 2;
              score[v] = at + 1 < N ? vload2(0, sorted + at) : 0.0f;
              box[v] = at + 1 < N ? vload2(0, order + at) : 0;
            }
            #pragma unroll
            for (int v = 0; v < VTHREADS; ++v) {
              const int at = 2 * (first + v * WG) + phase % 2;
              if (score[v].x < score[v].y) {
                vstore2(score[v].yx, 0, sorted + at);
                vstore2(box[v].yx, 0, order + at);
              }
            }
          }
          barrier(CLK_GLOBAL_MEM_FENCE);
        }
      }
    buffers: [{in: scores, shape: [N]}, {out: sorted, shape: [N]}, {out: order, type: int, shape: [N]}]
    launches:
      - {kernel: number_boxes, global: [N], args: [scores, sorted, order]}
      - {kernel: odd_even_sort, global: [WG], local: [WG], args: [sorted, order]}
    reference: {op: sort, descending: 1}
