# ResNet-18's first layer as TVM scheduled it on a PowerVR G6230 (apache/tvm#761): a work-group fixed at 224, with
# 16 filters staged in local memory. That is 9,408 bytes, against 4,096, so no cap on threads helps.
#   kcheck run cases/known-failures/resnet18-powervr.yaml --device powervr-g6230
devices: [powervr-g6230]
tests:
  - name: conv1
    op: conv
    inputs: [[1,3,224,224], [64,3,7,7]]
    attributes: {strides: 2, pads: 3}
    schedule: {WG_X: 28, WG_Y: 8, WG_C: 1, VECTOR: 4, TILE_C: 16, STAGE_WEIGHTS: 4}
    expect: {status: fail, cause: local-memory, device: powervr-g6230}
