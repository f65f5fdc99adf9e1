# Every distinct layer of SSD-MobileNet at 512 x 512: 21 classes and 6,132 anchors on six feature maps.
# Batch norms are folded into the convolutions, as in a deployed model.
tests:
  # MobileNet
  - {name: conv1, op: conv, inputs: [[1,3,512,512], [32,3,3,3], [32]],
     attributes: {strides: 2, pads: 1, activation: relu}}
  - {name: depthwise1, op: conv, inputs: [[1,32,256,256], [32,1,3,3], [32]],
     attributes: {pads: 1, group: 32, activation: relu}}
  - {name: pointwise1, op: conv, inputs: [[1,32,256,256], [64,32,1,1], [64]], attributes: {activation: relu}}
  - {name: depthwise2, op: conv, inputs: [[1,64,256,256], [64,1,3,3], [64]],
     attributes: {strides: 2, pads: 1, group: 64, activation: relu}}
  - {name: pointwise2, op: conv, inputs: [[1,64,128,128], [128,64,1,1], [128]], attributes: {activation: relu}}
  - {name: depthwise3, op: conv, inputs: [[1,128,128,128], [128,1,3,3], [128]],
     attributes: {pads: 1, group: 128, activation: relu}}
  - {name: pointwise3, op: conv, inputs: [[1,128,128,128], [128,128,1,1], [128]], attributes: {activation: relu}}
  - {name: depthwise4, op: conv, inputs: [[1,128,128,128], [128,1,3,3], [128]],
     attributes: {strides: 2, pads: 1, group: 128, activation: relu}}
  - {name: pointwise4, op: conv, inputs: [[1,128,64,64], [256,128,1,1], [256]], attributes: {activation: relu}}
  - {name: depthwise5, op: conv, inputs: [[1,256,64,64], [256,1,3,3], [256]],
     attributes: {pads: 1, group: 256, activation: relu}}
  - {name: pointwise5, op: conv, inputs: [[1,256,64,64], [256,256,1,1], [256]], attributes: {activation: relu}}
  - {name: depthwise6, op: conv, inputs: [[1,256,64,64], [256,1,3,3], [256]],
     attributes: {strides: 2, pads: 1, group: 256, activation: relu}}
  - {name: pointwise6, op: conv, inputs: [[1,256,32,32], [512,256,1,1], [512]], attributes: {activation: relu}}
  - {name: depthwise7, op: conv, inputs: [[1,512,32,32], [512,1,3,3], [512]],
     attributes: {pads: 1, group: 512, activation: relu}}
  - {name: pointwise7, op: conv, inputs: [[1,512,32,32], [512,512,1,1], [512]], attributes: {activation: relu}}
  - {name: depthwise12, op: conv, inputs: [[1,512,32,32], [512,1,3,3], [512]],
     attributes: {strides: 2, pads: 1, group: 512, activation: relu}}
  - {name: pointwise12, op: conv, inputs: [[1,512,16,16], [1024,512,1,1], [1024]], attributes: {activation: relu}}
  - {name: depthwise13, op: conv, inputs: [[1,1024,16,16], [1024,1,3,3], [1024]],
     attributes: {pads: 1, group: 1024, activation: relu}}
  - {name: pointwise13, op: conv, inputs: [[1,1024,16,16], [1024,1024,1,1], [1024]], attributes: {activation: relu}}

  # Extra feature maps
  - {name: extra1-squeeze, op: conv, inputs: [[1,1024,16,16], [256,1024,1,1], [256]], attributes: {activation: relu}}
  - {name: extra1, op: conv, inputs: [[1,256,16,16], [512,256,3,3], [512]],
     attributes: {strides: 2, pads: 1, activation: relu}}
  - {name: extra2-squeeze, op: conv, inputs: [[1,512,8,8], [256,512,1,1], [256]], attributes: {activation: relu}}
  - {name: extra2, op: conv, inputs: [[1,256,8,8], [512,256,3,3], [512]],
     attributes: {strides: 2, pads: 1, activation: relu}}
  - {name: extra3-squeeze, op: conv, inputs: [[1,512,4,4], [128,512,1,1], [128]], attributes: {activation: relu}}
  - {name: extra3, op: conv, inputs: [[1,128,4,4], [256,128,3,3], [256]],
     attributes: {strides: 2, pads: 1, activation: relu}}
  - {name: extra4-squeeze, op: conv, inputs: [[1,256,2,2], [128,256,1,1], [128]], attributes: {activation: relu}}
  - {name: extra4, op: conv, inputs: [[1,128,2,2], [256,128,3,3], [256]],
     attributes: {strides: 2, pads: 1, activation: relu}}

  # Head on the 32 x 32 map
  - {name: classes32, op: conv, inputs: [[1,512,32,32], [84,512,3,3], [84]], attributes: {pads: 1}}
  - {name: offsets32, op: conv, inputs: [[1,512,32,32], [16,512,3,3], [16]], attributes: {pads: 1}}
  - {name: classes32-transpose, op: transpose, inputs: [[1,84,32,32]], attributes: {perm: [0,2,3,1]}}
  - {name: offsets32-transpose, op: transpose, inputs: [[1,16,32,32]], attributes: {perm: [0,2,3,1]}}
  - {name: priors32, op: prior_box, attributes: {feature: [32,32], sizes: [0.1, 0.141], ratios: [1, 2, 0.5]}}

  # Head on the 16 x 16 map
  - {name: classes16, op: conv, inputs: [[1,1024,16,16], [126,1024,3,3], [126]], attributes: {pads: 1}}
  - {name: offsets16, op: conv, inputs: [[1,1024,16,16], [24,1024,3,3], [24]], attributes: {pads: 1}}
  - {name: classes16-transpose, op: transpose, inputs: [[1,126,16,16]], attributes: {perm: [0,2,3,1]}}
  - {name: offsets16-transpose, op: transpose, inputs: [[1,24,16,16]], attributes: {perm: [0,2,3,1]}}
  - {name: priors16, op: prior_box, attributes: {feature: [16,16], sizes: [0.2, 0.272], ratios: [1, 2, 0.5, 3, 0.333]}}

  # Head on the 8 x 8 map
  - {name: classes8, op: conv, inputs: [[1,512,8,8], [126,512,3,3], [126]], attributes: {pads: 1}}
  - {name: offsets8, op: conv, inputs: [[1,512,8,8], [24,512,3,3], [24]], attributes: {pads: 1}}
  - {name: classes8-transpose, op: transpose, inputs: [[1,126,8,8]], attributes: {perm: [0,2,3,1]}}
  - {name: offsets8-transpose, op: transpose, inputs: [[1,24,8,8]], attributes: {perm: [0,2,3,1]}}
  - {name: priors8, op: prior_box, attributes: {feature: [8,8], sizes: [0.37, 0.447], ratios: [1, 2, 0.5, 3, 0.333]}}

  # Head on the 4 x 4 map
  - {name: classes4, op: conv, inputs: [[1,512,4,4], [126,512,3,3], [126]], attributes: {pads: 1}}
  - {name: offsets4, op: conv, inputs: [[1,512,4,4], [24,512,3,3], [24]], attributes: {pads: 1}}
  - {name: classes4-transpose, op: transpose, inputs: [[1,126,4,4]], attributes: {perm: [0,2,3,1]}}
  - {name: offsets4-transpose, op: transpose, inputs: [[1,24,4,4]], attributes: {perm: [0,2,3,1]}}
  - {name: priors4, op: prior_box, attributes: {feature: [4,4], sizes: [0.54, 0.619], ratios: [1, 2, 0.5, 3, 0.333]}}

  # Head on the 2 x 2 map
  - {name: classes2, op: conv, inputs: [[1,256,2,2], [84,256,3,3], [84]], attributes: {pads: 1}}
  - {name: offsets2, op: conv, inputs: [[1,256,2,2], [16,256,3,3], [16]], attributes: {pads: 1}}
  - {name: classes2-transpose, op: transpose, inputs: [[1,84,2,2]], attributes: {perm: [0,2,3,1]}}
  - {name: offsets2-transpose, op: transpose, inputs: [[1,16,2,2]], attributes: {perm: [0,2,3,1]}}
  - {name: priors2, op: prior_box, attributes: {feature: [2,2], sizes: [0.71, 0.790], ratios: [1, 2, 0.5]}}

  # Head on the 1 x 1 map
  - {name: classes1, op: conv, inputs: [[1,256,1,1], [84,256,3,3], [84]], attributes: {pads: 1}}
  - {name: offsets1, op: conv, inputs: [[1,256,1,1], [16,256,3,3], [16]], attributes: {pads: 1}}
  - {name: priors1, op: prior_box, attributes: {feature: [1,1], sizes: [0.88, 0.961], ratios: [1, 2, 0.5]}}

  # Detection
  - {name: classes-concat, op: concat, inputs: [[1,4096,21], [1,1536,21], [1,384,21], [1,96,21], [1,16,21], [1,4,21]],
     attributes: {axis: 1}}
  - {name: boxes-concat, op: concat, inputs: [[1,4096,4], [1,1536,4], [1,384,4], [1,96,4], [1,16,4], [1,4,4]],
     attributes: {axis: 1}}
  - {name: class-softmax, op: softmax, inputs: [[1,6132,21]]}
  - {name: best-score, op: reduce_max, inputs: [[1,6132,20]], attributes: {axis: 2, keepdims: 0}}
  - {name: best-class, op: arg_max, inputs: [[1,6132,20]], attributes: {axis: 2, keepdims: 0, index_type: int}}
  - {name: decode, op: box_decode, inputs: [[1,6132,4], [1,6132,4]], attributes: {clip: 1}}
  - {name: sort, op: sort, inputs: [[1,6132]], attributes: {descending: 1}}
  - {name: nms, op: nms, inputs: [[1,6132,4], [1,6132]],
     attributes: {iou_threshold: 0.45, score_threshold: 0.01, top_k: 400, max_output: 100}}
