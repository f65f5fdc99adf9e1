"""Exports ResNet-18 with PyTorch's exporter. usage: export_resnet18.py WEIGHTS.npz MODEL.onnx"""

import sys

import numpy as np
import torch
import torchvision

model = torchvision.models.resnet18().eval()
model.load_state_dict({name: torch.from_numpy(values) for name, values in np.load(sys.argv[1]).items()})
torch.onnx.export(
    model, torch.zeros(1, 3, 224, 224), sys.argv[2], input_names=["image"], output_names=["logits"]
)
