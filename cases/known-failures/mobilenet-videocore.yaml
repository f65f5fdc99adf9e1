# MobileNet on VideoCore IV: VC4C, the compiler, throws and takes the process with it. This is one of MobileNet's
# depthwise layers, with its input staged in local memory. Where vc4c is on PATH, it is a new failure on
# videocore4. Without it the case passes, since no profile can foresee a fault in a compiler.
devices: [videocore4]
tests:
  - name: depthwise
    op: conv
    inputs: [[1, 512, 14, 14], [512, 1, 3, 3], [512]]
    attributes: {pads: 1, group: 512, activation: relu6}
    schedule: {WG_X: 4, WG_Y: 2, WG_C: 1, VECTOR: 4, STAGE_INPUT: 1}
    expect: {status: fail, cause: compiler-crash, device: "*VideoCore IV*"}
