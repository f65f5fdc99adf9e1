# A dot product in double is launched with a group wider than the GPU's largest item size. Seen on a
# Mali-T628; the width is a guess.
x-report:
  address: https://github.com/CNugteren/CLBlast/issues/54
  causes: [work-group-size]
devices: [mali-t860]
tests:
  - name: default-group-of-a-desktop
    knobs: {MENDED: [0, 1]}
    code: |
      #pragma OPENCL EXTENSION cl_khr_fp64 : enable
      #define GROUP (MENDED ? 64 : 512)
      kernel void k(global const double* x, global double* y) {
        local double part[GROUP];
        const int lane = get_local_id(0);
        part[lane] = 0;
        for (int i = lane; i < 1024; i += GROUP) part[lane] += x[i];
        for (int reach = GROUP / 2; reach > 0; reach /= 2) {
          barrier(CLK_LOCAL_MEM_FENCE);
          if (lane < reach) part[lane] += part[lane + reach];
        }
        if (lane == 0) y[0] = part[0];
      }
    global: ["MENDED ? 64 : 512"]
    local: ["MENDED ? 64 : 512"]
    args: [{in: x, type: double, shape: [1024]}, {out: y, type: double, shape: [1]}]
    reference: {op: reduce_sum}
