# A macro named `depth` among the build options breaks a member of that name in the compiler's own header.
x-report:
  address: https://github.com/opencv/opencv/issues/24435
  causes: [build-error]
devices: [../boards/mali-g610-g13p0.yaml]
tests:
  - name: macro-named-depth
    knobs: {MENDED: [0, 1], NAME: [depth, DEPTH]}
    code: |
      #ifdef depth
      #define DEPTH depth
      #endif
      kernel void k(global const float* x, global float* y) {
        y[get_global_id(0)] = fmax(x[get_global_id(0)], (float)DEPTH);
      }
    options: -D ${NAME}=0
    where: ["MENDED == (NAME == 'DEPTH')"]
    global: [256]
    args: [{in: x, shape: [256]}, {out: y, shape: [256]}]
    reference: {op: relu}
