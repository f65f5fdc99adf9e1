# The driver keeps the quotes round an include folder, cannot open it, and refuses the options.
x-report:
  address: https://github.com/siposcsaba89/stereo-sgm-opencl/issues/3
  causes: [build-error]
devices: [mali-t860]
tests:
  - name: quoted-include-folder
    knobs: {MENDED: [0, 1], FOLDER: ['"./"', ./]}
    code: |
      kernel void k(global const float* x, global float* y) {
        y[get_global_id(0)] = fmax(x[get_global_id(0)], 0.0f);
      }
    options: -I ${FOLDER}
    where: ["MENDED == (FOLDER == './')"]
    global: [256]
    args: [{in: x, shape: [256]}, {out: y, shape: [256]}]
    reference: {op: relu}
