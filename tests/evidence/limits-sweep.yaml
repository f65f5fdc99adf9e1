# Schedules on both sides of an NVIDIA GPU's limits, to set a profile's predictions beside the real driver:
#   kcheck run tests/evidence/limits-sweep.yaml --device gpu --device ptxas-sm90 --probes 0
tests:
  - name: local-memory
    knobs: {FLOATS: [12000, 12288, 12289, 33800, 58000, 60000]}
    code: |
      kernel void reverse(global const float* x, global float* y) {
        local float stage[FLOATS];
        for (int i = get_local_id(0); i < FLOATS; i += 64) stage[FLOATS - 1 - i] = x[FLOATS - 1 - i];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = get_local_id(0); i < FLOATS; i += 64) y[i] = stage[i];
      }
    global: [64]
    local: [64]
    args: [{in: x, shape: [FLOATS]}, {out: y, shape: [FLOATS]}]
    reference: {op: identity}

  - name: work-group
    knobs: {X: [1, 16, 32], Z: [32, 64, 128]}
    code: |
      kernel void copy(global const float* x, global float* y) {
        const int i = get_global_id(2) * 32 + get_global_id(0);
        y[i] = x[i];
      }
    global: [32, 1, 128]
    local: [X, 1, Z]
    args: [{in: x, shape: [4096]}, {out: y, shape: [4096]}]
    reference: {op: identity}

  - name: features
    knobs: {TYPE: [float, double, half]}
    code: |
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      kernel void copy(global const float* x, global float* y) {
        const TYPE value = x[get_global_id(0)];
        y[get_global_id(0)] = value;
      }
    global: [64]
    args: [{in: x, shape: [64], fill: {uniform: [-1, 1], step: 0.25}}, {out: y, shape: [64]}]
    reference: {op: identity}

  - name: registers
    op: matmul
    inputs: [[512, 64], [64, 512]]
    knobs: {WG_X: [16, 32], WG_Y: [8, 16, 32], TILE_X: [1, 4, 8], TILE_Y: [1, 4, 8]}
