"""Runs a small ONNX network and image filters through OpenCV's OpenCL kernels, and prints the results."""

import cv2
import numpy as np
from onnx import TensorProto, helper, numpy_helper

random = np.random.default_rng(1)
shapes = {"w1": (8, 3, 3, 3), "b1": (8,), "w2": (8, 1, 3, 3), "w3": (16, 8, 1, 1), "w4": (10, 16)}
weights = [
    numpy_helper.from_array(random.standard_normal(s, dtype=np.float32) / 4, n) for n, s in shapes.items()
]
nodes = [
    helper.make_node("Conv", ["x", "w1", "b1"], ["c1"], kernel_shape=[3, 3], pads=[1] * 4),
    helper.make_node("Relu", ["c1"], ["r1"]),
    helper.make_node("MaxPool", ["r1"], ["p1"], kernel_shape=[2, 2], strides=[2, 2]),
    helper.make_node("Conv", ["p1", "w2"], ["c2"], kernel_shape=[3, 3], pads=[1] * 4, group=8),
    helper.make_node("Sigmoid", ["c2"], ["s2"]),
    helper.make_node("Add", ["s2", "p1"], ["sum"]),
    helper.make_node("Conv", ["sum", "w3"], ["c3"], kernel_shape=[1, 1]),
    helper.make_node("GlobalAveragePool", ["c3"], ["mean"]),
    helper.make_node("Flatten", ["mean"], ["flat"]),
    helper.make_node("Gemm", ["flat", "w4"], ["scores"], transB=1),
    helper.make_node("Softmax", ["scores"], ["y"], axis=1),
]
x = helper.make_tensor_value_info("x", TensorProto.FLOAT, (1, 3, 16, 16))
y = helper.make_tensor_value_info("y", TensorProto.FLOAT, (1, 10))
graph = helper.make_graph(nodes, "small", [x], [y], weights)
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)])

picture = cv2.UMat(random.integers(256, size=(48, 64, 3), dtype=np.uint8))
picture = cv2.resize(cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), (5, 5), 0), (16, 16))
network = cv2.dnn.readNetFromONNX(np.frombuffer(model.SerializeToString(), np.uint8))
network.setPreferableBackend(cv2.dnn.DNN_BACKEND_OPENCV)
network.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL)
network.setInput(cv2.dnn.blobFromImage(picture.get(), 1 / 255))
print(network.forward().tolist())
