# Every distinct layer of ResNet-18 at 224 x 224. Batch norms are folded into the convolutions, but for the first.
tests:
  - {name: conv1, op: conv, inputs: [[1,3,224,224], [64,3,7,7]], attributes: {strides: 2, pads: 3}}
  - {name: norm1, op: batch_normalization, inputs: [[1,64,112,112], [64], [64], [64], [64]],
     attributes: {activation: relu}}
  - {name: pool1, op: max_pool, inputs: [[1,64,112,112]], attributes: {kernel_shape: 3, strides: 2, pads: 1}}

  - {name: stage1-conv-relu, op: conv, inputs: [[1,64,56,56], [64,64,3,3], [64]],
     attributes: {pads: 1, activation: relu}}
  - {name: stage1-conv, op: conv, inputs: [[1,64,56,56], [64,64,3,3], [64]], attributes: {pads: 1}}
  - {name: stage1-add, op: add, inputs: [[1,64,56,56], [1,64,56,56]], attributes: {activation: relu}}

  - {name: stage2-down, op: conv, inputs: [[1,64,56,56], [128,64,3,3], [128]],
     attributes: {strides: 2, pads: 1, activation: relu}}
  - {name: stage2-shortcut, op: conv, inputs: [[1,64,56,56], [128,64,1,1], [128]], attributes: {strides: 2}}
  - {name: stage2-conv-relu, op: conv, inputs: [[1,128,28,28], [128,128,3,3], [128]],
     attributes: {pads: 1, activation: relu}}
  - {name: stage2-conv, op: conv, inputs: [[1,128,28,28], [128,128,3,3], [128]], attributes: {pads: 1}}
  - {name: stage2-add, op: add, inputs: [[1,128,28,28], [1,128,28,28]], attributes: {activation: relu}}

  - {name: stage3-down, op: conv, inputs: [[1,128,28,28], [256,128,3,3], [256]],
     attributes: {strides: 2, pads: 1, activation: relu}}
  - {name: stage3-shortcut, op: conv, inputs: [[1,128,28,28], [256,128,1,1], [256]], attributes: {strides: 2}}
  - {name: stage3-conv-relu, op: conv, inputs: [[1,256,14,14], [256,256,3,3], [256]],
     attributes: {pads: 1, activation: relu}}
  - {name: stage3-conv, op: conv, inputs: [[1,256,14,14], [256,256,3,3], [256]], attributes: {pads: 1}}
  - {name: stage3-add, op: add, inputs: [[1,256,14,14], [1,256,14,14]], attributes: {activation: relu}}

  - {name: stage4-down, op: conv, inputs: [[1,256,14,14], [512,256,3,3], [512]],
     attributes: {strides: 2, pads: 1, activation: relu}}
  - {name: stage4-shortcut, op: conv, inputs: [[1,256,14,14], [512,256,1,1], [512]], attributes: {strides: 2}}
  - {name: stage4-conv-relu, op: conv, inputs: [[1,512,7,7], [512,512,3,3], [512]],
     attributes: {pads: 1, activation: relu}}
  - {name: stage4-conv, op: conv, inputs: [[1,512,7,7], [512,512,3,3], [512]], attributes: {pads: 1}}
  - {name: stage4-add, op: add, inputs: [[1,512,7,7], [1,512,7,7]], attributes: {activation: relu}}

  - {name: average, op: global_average_pool, inputs: [[1,512,7,7]]}
  - {name: flatten, op: flatten, inputs: [[1,512,1,1]]}
  - {name: classifier, op: dense, inputs: [[1,512], [1000,512], [1000]]}
  - {name: softmax, op: softmax, inputs: [[1,1000]]}
