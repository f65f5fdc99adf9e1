#!/usr/bin/python3
"""The layers of kernels.cl in NumPy. `layers.py NAME INPUT.npy... OUTPUT.npy` is a reference command."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Shape = list[int | str]


@dataclass(frozen=True)
class Layer:
    compute: Callable[..., Array]
    inputs: dict[str, Shape]
    output: Shape
    sizes: list[dict[str, int]]
    operator: dict[str, Any] | None = None


def softmax(x: Array) -> Array:
    return np.asarray(np.exp(x) / np.exp(x).sum(1, keepdims=True))


def layer_norm(x: Array, gain: Array, bias: Array) -> Array:
    return np.asarray((x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * gain + bias)


def rms_norm(x: Array, gain: Array) -> Array:
    return np.asarray(x / np.sqrt((x * x).mean(1, keepdims=True) + 1e-6) * gain)


def gate(x: Array, u: Array, v: Array) -> Array:
    return np.asarray((x @ v) / (1 + np.exp(-(x @ v))) * (u @ v))


def convolution(x: Array, w: Array) -> Array:
    padded = np.pad(x[0], ((0, 0), (1, 1), (1, 1)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (1, 3, 3))[:, :, :, 0]
    return np.asarray(np.tensordot(w, windows, ([1, 2, 3], [0, 3, 4]))[None])


MATRIX: Shape = ["ROWS", "N"]
COLUMN: Shape = ["ROWS", 1]
LONG_ROWS = [
    {"ROWS": 32, "N": 4096},
    {"ROWS": 8, "N": 14336},
    {"ROWS": 2, "N": 151936},
    {"ROWS": 1, "N": 1000000},
]
WEIGHTS = [{"ROWS": 1024, "N": 4096}, {"ROWS": 896, "N": 4864}]
LAYERS = {
    "SOFTMAX": Layer(softmax, {"x": MATRIX}, MATRIX, LONG_ROWS, {"op": "softmax", "axis": 1}),
    "LAYER_NORM": Layer(
        layer_norm,
        {"x": MATRIX, "gain": ["N"], "bias": ["N"]},
        MATRIX,
        LONG_ROWS,
        {"op": "layer_normalization", "axis": 1},
    ),
    "RMS_NORM": Layer(rms_norm, {"x": MATRIX, "gain": ["N"]}, MATRIX, LONG_ROWS),
    "MEAN": Layer(
        lambda x: x.mean(1, keepdims=True), {"x": MATRIX}, COLUMN, LONG_ROWS, {"op": "reduce_mean", "axis": 1}
    ),
    "L2_NORM": Layer(
        lambda x: np.linalg.norm(x, axis=1, keepdims=True),
        {"x": MATRIX},
        COLUMN,
        LONG_ROWS,
        {"op": "reduce_l2", "axis": 1},
    ),
    "PROJECTION": Layer(np.matmul, {"x": MATRIX, "v": ["N", 1]}, COLUMN, WEIGHTS, {"op": "matmul"}),
    "GATE": Layer(gate, {"x": MATRIX, "u": MATRIX, "v": ["N", 1]}, COLUMN, WEIGHTS),
    # 16 filters of ResNet-18's last stage.
    "CONVOLUTION": Layer(
        convolution,
        {"x": [1, 512, "SIDE", "SIDE"], "w": [16, 512, 3, 3]},
        [1, 16, "SIDE", "SIDE"],
        [{"ROWS": 16 * 49, "N": 4608, "SIDE": 7}],
        {"op": "conv", "pads": 1},
    ),
}

if __name__ == "__main__":
    name, *inputs, output = sys.argv[1:]
    np.save(output, LAYERS[name].compute(*(np.load(file).astype(np.float64) for file in inputs)))
