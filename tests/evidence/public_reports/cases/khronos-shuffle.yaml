# The kernel calls Khronos's sub-group shuffle, and the driver has only Qualcomm's.
x-report:
  address: https://github.com/ggml-org/llama.cpp/pull/25697
  causes: [missing-feature]
devices: [../boards/adreno-740.yaml]
tests:
  - name: khronos-shuffle
    knobs: {MENDED: [0, 1]}
    code: |
      #pragma OPENCL EXTENSION cl_khr_subgroups : enable
      kernel void k(global float* x) {
        const float mine = x[get_global_id(0)];
      #if MENDED
        #pragma OPENCL EXTENSION cl_qcom_subgroup_shuffle : enable
        const float other = qcom_sub_group_shuffle_xor(mine, 1, CLK_SUB_GROUP_SHUFFLE_WIDTH_WAVE_SIZE_QCOM, mine);
      #else
        const float other = sub_group_shuffle_xor(mine, 1);
      #endif
        x[get_global_id(0)] = mine + other;
      }
    options: -cl-std=CL3.0
    launch: false
