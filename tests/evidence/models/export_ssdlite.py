"""Exports torchvision's SSDlite with seeded weights. usage: export_ssdlite.py MODEL.onnx"""

import sys

import torch
import torchvision

torch.manual_seed(1)
model = torchvision.models.detection.ssdlite320_mobilenet_v3_large(weights=None, weights_backbone=None)
# Untrained batch norms let the signal die out, so they learn their statistics from one batch.
for layer in model.modules():
    if isinstance(layer, torch.nn.BatchNorm2d):
        layer.momentum = 1.0
with torch.no_grad():
    model.head(list(model.backbone(torch.rand(8, 3, 320, 320) * 2 - 1).values()))
torch.onnx.export(
    model.eval(),
    torch.rand(1, 3, 320, 320),
    sys.argv[1],
    input_names=["image"],
    output_names=["boxes", "scores", "labels"],
)
