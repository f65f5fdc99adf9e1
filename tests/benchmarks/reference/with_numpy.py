"""The reference and comparison of SSD's layers in NumPy. usage: with_numpy.py CASE FOLDER RUNS

FOLDER is from reference_benchmark. Each range must be kcheck's. Prints each layer's seconds as JSON.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.lib.stride_tricks import sliding_window_view

Array = Any
Ranges = list[tuple[Array, Array]]
Attributes = dict[str, Any]

ULP = 2.0**-23
UNIT = ULP / 2
DIVISION = 2.5 * ULP + 2 * UNIT


def exp_error(x: Array) -> Array:
    return 3 * ULP + 2 * UNIT * np.abs(x)


def near(value: Array, error: Array, least: float | None = None, most: float | None = None) -> Ranges:
    ends = [(value - error).astype(np.float32), (value + error).astype(np.float32)]
    if least is not None:
        for end in ends:
            np.clip(end, least, most, out=end)
    return [(ends[0], ends[1])]


def exactly(*values: Array) -> Ranges:
    return [(value, value) for value in values]


def conv(attributes: Attributes, x: Array, w: Array, bias: Array) -> Ranges:
    stride, pad, groups = attributes.get("strides", 1), attributes.get("pads", 0), attributes.get("group", 1)
    x = np.pad(x[0], [(0, 0), (pad, pad), (pad, pad)]) if pad else x[0]
    windows = sliding_window_view(x, (1, *w.shape[2:]))[:, ::stride, ::stride, 0]
    terms = w[0].size
    columns = windows.transpose(0, 3, 4, 1, 2).astype(np.float64, order="C").reshape(groups, terms, -1)
    weights = w.astype(np.float64).reshape(groups, -1, terms)
    value = (weights @ columns).reshape(len(w), -1)
    error = (np.abs(weights, out=weights) @ np.abs(columns, out=columns)).reshape(len(w), -1)
    value += bias[:, None]
    error += np.abs(bias)[:, None]
    additions = (terms + 1) * UNIT
    of_peak = additions / (1 - additions) / 2
    error *= 2 * UNIT + of_peak
    error += of_peak * np.abs(value)
    return near(value, error, 0 if attributes.get("activation") == "relu" else None)


def prior_box(attributes: Attributes) -> Ranges:
    (height, width), sizes, ratios = (attributes[key] for key in ("feature", "sizes", "ratios"))
    size = np.array(sizes + [sizes[0]] * len(ratios[1:]))
    root = np.sqrt([1] * len(sizes) + ratios[1:])
    half = np.stack([size * root * height / width, size / root], -1) / 2
    half = np.concatenate([-half, half], -1)
    x, y = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    centre = np.stack([x, y, x, y], -1)[:, :, None]
    return near(centre + half, (2 * DIVISION + 3 * ULP) * (centre + np.abs(half)))


def softmax(_: Attributes, x: Array) -> Ranges:
    x = x.astype(np.float64)
    count = x.shape[-1]
    shift = x.max(-1, keepdims=True)
    terms = np.exp(x - shift)
    total = terms.sum(-1, keepdims=True)
    term_error = exp_error(np.maximum(shift - x, np.abs(x)))
    sum_error = (terms * term_error).sum(-1, keepdims=True) / total
    sum_error += count * UNIT + count.bit_length() * (3 * ULP + UNIT)
    log_total = np.log(total)
    shared = sum_error + 3 * ULP * (log_total + np.abs(shift)) + DIVISION + 2 * UNIT * log_total
    value = terms / total
    return near(value, value * (shared + term_error))


def box_decode(_: Attributes, offsets: Array, priors: Array) -> Ranges:
    offsets, priors = offsets.astype(np.float64), priors.astype(np.float64)
    low, high = priors[..., :2], priors[..., 2:]
    shift = offsets[..., :2] * 0.1 * (high - low)
    exponent = offsets[..., 2:] * 0.2
    half = (high - low) * np.exp(exponent) / 2
    centre = (low + high) / 2 + shift
    error = 8 * UNIT * (np.abs(low) + np.abs(high) + np.abs(shift) + np.abs(half))
    error += 2 * exp_error(exponent) * np.abs(half)
    return near(np.concatenate([centre - half, centre + half], -1), np.tile(error, 2), 0, 1)


def sort(_: Attributes, x: Array) -> Ranges:
    order = np.argsort(-x, kind="stable")
    return exactly(np.take_along_axis(x, order, -1), order)


def nms(attributes: Attributes, boxes: Array, scores: Array) -> Ranges:
    order = np.argsort(-scores[0], kind="stable")[: attributes["top_k"]]
    order = order[scores[0, order] > attributes["score_threshold"]]
    boxes = boxes[0].astype(np.float64)
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(-1)
    kept = np.full(attributes["max_output"], -1)
    for slot in range(len(kept)):
        if not order.size:
            break
        best, order = order[0], order[1:]
        kept[slot] = best
        sides = np.minimum(boxes[order, 2:], boxes[best, 2:]) - np.maximum(boxes[order, :2], boxes[best, :2])
        both = sides.clip(0).prod(-1)
        order = order[both <= attributes["iou_threshold"] * (areas[order] + areas[best] - both)]
    return exactly(kept)


OPERATORS: dict[str, Callable[..., Ranges]] = {
    **{function.__name__: function for function in (conv, prior_box, softmax, box_decode, sort, nms)},
    "transpose": lambda attributes, x: exactly(np.ascontiguousarray(x.transpose(attributes["perm"]))),
    "concat": lambda attributes, *xs: exactly(np.concatenate(xs, attributes["axis"])),
    "reduce_max": lambda attributes, x: exactly(x.max(attributes["axis"])),
    "arg_max": lambda attributes, x: exactly(x.argmax(attributes["axis"])),
}


def time_layer(test: dict[str, Any], folder: Path, runs: int) -> float:
    inputs, outputs, lows, highs = (
        [np.load(file) for file in sorted(folder.glob(f"{kind}*"))]
        for kind in ("input", "output", "low", "high")
    )
    seconds = []
    for _ in range(runs):
        start = time.process_time()
        ranges = OPERATORS[test["op"]](test.get("attributes", {}), *inputs)
        right = all(
            ((low.ravel() <= output.ravel()) & (output.ravel() <= high.ravel())).all()
            for output, (low, high) in zip(outputs, ranges, strict=True)
        )
        seconds.append(time.process_time() - start)
    for ends, low, high in zip(ranges, lows, highs, strict=True):
        # kcheck adds a little for its own rounding, and either side's ends round to a float.
        width = np.maximum(high - low, (high - low).mean())
        slack = 0.01 * width + (np.spacing(np.abs(high)) if width.any() else 0)
        for ours, theirs in zip(ends, (low, high), strict=True):
            right &= bool((np.abs(ours.reshape(theirs.shape) - theirs) <= slack).all())
    if not right:
        sys.exit(f"{test['name']}: NumPy's ranges are not kcheck's")
    return statistics.median(seconds)


if __name__ == "__main__":
    case, saved, count = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
    tests = yaml.safe_load(case.read_text())["tests"]
    print(json.dumps({test["name"]: time_layer(test, saved / test["name"], count) for test in tests}))
