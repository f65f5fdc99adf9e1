"""Runs a sweep in Kernel Tuner, with each variant's answer checked, and prints its fastest schedule.

usage: kernel_tuner_sweep.py NAME                       one of this folder's, with each variant timed once
       kernel_tuner_sweep.py CASE.yaml PLATFORM DEVICE  with Kernel Tuner's default repeats
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from kernel_tuner import tune_kernel

FOLDER = Path(__file__).parent


def random(*shape: int) -> Any:
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype(np.float32)


def gemm(n: int) -> tuple[tuple[int, int], list[Any], Any]:
    a, b = random(2, n, n)
    return (n, n), [a, b, np.int32(n)], a @ b


def convolution(n: int, taps: int) -> tuple[tuple[int, int], list[Any], Any]:
    x, w = random(n + taps - 1, n + taps - 1), random(taps, taps)
    return (n, n), [x, w], sum(w[i, j] * x[i : i + n, j : j + n] for i in range(taps) for j in range(taps))


def reduction(rows: int, columns: int) -> tuple[tuple[int, int], list[Any], Any]:
    x = random(rows, columns)
    return (1, rows), [x], x.sum(axis=1)


def stencil(n: int) -> tuple[tuple[int, int], list[Any], Any]:
    x = random(n, n)
    edged = np.pad(x, 1, mode="edge")
    neighbours = edged[:-2, 1:-1] + edged[2:, 1:-1] + edged[1:-1, :-2] + edged[1:-1, 2:]
    return (n, n), [x], 0.5 * x + 0.125 * neighbours


def main(case: Path, **settings: int) -> None:
    test = yaml.safe_load(case.read_text())["tests"][0]
    knobs = test["knobs"]
    size, inputs, answer = globals()[test["name"]](*test["params"].values())
    macros = "".join(f"#define {param} {value}\n" for param, value in test["params"].items())
    results, _ = tune_kernel(
        test["name"],
        macros + (FOLDER / test["source"]).read_text(),
        size,
        [np.zeros_like(answer), *inputs],
        knobs,
        block_size_names=["WG_X", "WG_Y"],
        grid_div_x=[knob for knob in ("WG_X", "TILE_X") if knob in knobs],
        grid_div_y=[knob for knob in ("WG_Y", "TILE_Y") if knob in knobs],
        answer=[answer, *[None] * len(inputs)],
        atol=1e-3,
        lang="OpenCL",
        quiet=True,
        **settings,
    )
    timed = sum(isinstance(result["time"], float) for result in results)
    if timed != np.prod([len(values) for values in knobs.values()]):
        sys.exit(f"only {timed} variants ran")
    best = min(results, key=lambda result: result["time"])
    print(json.dumps({knob: int(best[knob]) for knob in knobs}))


if __name__ == "__main__":
    if len(sys.argv) == 2:
        main(FOLDER / f"{sys.argv[1]}.yaml", iterations=1)
    else:
        main(Path(sys.argv[1]), platform=int(sys.argv[2]), device=int(sys.argv[3]))
