# Compilers before E031.38.11 crash on a sub-group reduction. Seen on an Adreno 660.
x-report:
  address: https://github.com/ggml-org/llama.cpp/pull/22006
  causes: [compiler-crash]
devices: [../boards/adreno-660.yaml]
tests:
  - name: sub-group-sum
    knobs: {MENDED: [0, 1]}
    code: |
      #pragma OPENCL EXTENSION cl_khr_subgroups : enable
      kernel void k(global const float* x, global float* y) {
        const int i = get_local_id(0);
      #if MENDED
        local float part[64];
        part[i] = x[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        float sum = 0.0f;
        for (int j = 0; j < 64; ++j) sum += part[j];
      #else
        const float sum = sub_group_reduce_add(x[i]);
      #endif
        if (i == 0) y[0] = sum;
      }
    options: -cl-std=CL2.0
    global: [64]
    local: [64]
    args: [{in: x, shape: [64]}, {out: y, shape: [1]}]
    reference: {op: reduce_sum}
