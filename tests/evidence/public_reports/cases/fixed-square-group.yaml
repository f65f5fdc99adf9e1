# A row filter is launched in groups of 16 by 16, on a GPU with 12 work-items.
x-report:
  address: https://github.com/doe300/VC4CL/issues/41
  causes: [work-group-size]
devices: [videocore4]
tests:
  - name: fixed-square-group
    knobs: {MENDED: [0, 1]}
    code: |
      kernel void k(global const float* x, global float* y) {
        const int i = get_global_id(1) * 48 + get_global_id(0);
        y[i] = fmax(x[i], 0.0f);
      }
    global: [48, 48]
    local: ["MENDED ? 3 : 16", "MENDED ? 3 : 16"]
    args: [{in: x, shape: [48, 48]}, {out: y, shape: [48, 48]}]
    reference: {op: relu}
