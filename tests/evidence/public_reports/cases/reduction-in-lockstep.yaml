# A reduction ported from CUDA leaves out the barriers of its last steps. It failed now and then on a
# Mali-T628.
x-report:
  address: https://github.com/opencv/opencv/pull/11409
  causes: [data-race]
devices: [mali-t860]
tests:
  - name: reduction-in-lockstep
    knobs: {MENDED: [0, 1]}
    code: |
      kernel void k(global const float* x, global float* y) {
        local float part[256];
        const int i = get_local_id(0);
        part[i] = x[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int reach = 128; reach > 0; reach /= 2) {
          if (i < reach) part[i] += part[i + reach];
          if (MENDED || reach > 32) barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (i == 0) y[0] = part[0];
      }
    global: [256]
    local: [256]
    args: [{in: x, shape: [256]}, {out: y, shape: [1]}]
    reference: {op: reduce_sum}
