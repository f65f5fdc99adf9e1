#!/usr/bin/python3
"""Times each command on small and large inputs, with cold and then warm caches.

Needs a build with -DKCHECK_TESTS=ON. usage: commands.py BUILD
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.numpy_helper

HERE = Path(__file__).resolve().parent
CASES = HERE.parents[1] / "cases"
RELU = "kernel void k(global float* x, global float* y) { int i = get_global_id(0); y[i] = max(x[i], 0.0f); }"

Words = list[str | Path]


def relu(name: str, count: int, **more: Any) -> dict[str, Any]:
    args = [{"in": "x", "shape": [count]}, {"out": "y", "shape": [count]}]
    return {"name": name, "code": RELU, "global": [count], "args": args, "reference": {"op": "relu"}} | more


def run_tests(tests: list[dict[str, Any]]) -> Words:
    Path("case.yaml").write_text(json.dumps({"tests": tests}))
    return ["run", "case.yaml", "--device", "cpu"]


def import_layers(layers: int) -> Words:
    make = onnx.helper
    random = np.random.default_rng(1)
    weights = [random.uniform(-0.07, 0.07, (64, 64, 3, 3)).astype(np.float32) for _ in range(layers)]
    nodes = [make.make_node("Conv", [f"t{i}", f"w{i}"], [f"t{i + 1}"], pads=[1] * 4) for i in range(layers)]
    ends = [
        [make.make_tensor_value_info(f"t{i}", onnx.TensorProto.FLOAT, (1, 64, 56, 56))] for i in (0, layers)
    ]
    stored = [onnx.numpy_helper.from_array(values, f"w{i}") for i, values in enumerate(weights)]
    onnx.save(make.make_model(make.make_graph(nodes, "net", *ends, stored)), "net.onnx")
    return ["import", "net.onnx"]


def shrink(kcheck: Path, test: dict[str, Any]) -> Words:
    subprocess.run([kcheck, *run_tests([test]), "--out", "failed"], stdout=subprocess.DEVNULL)
    return [
        "shrink",
        Path("failed") / json.loads(Path("failed/results.json").read_text())["results"][0]["dump"],
    ]


def works(build: Path) -> Iterator[tuple[str, Words]]:
    yield "`devices`", ["devices"]
    for name in ("ssd", "resnet18"):
        yield f"`run cases/{name}.yaml`", ["run", CASES / f"{name}.yaml", "--device", "cpu"]
    yield "`run cases/ssd.yaml` on `mali-t860`", ["run", CASES / "ssd.yaml", "--device", "mali-t860"]
    for count in (1, 100, 1000):
        yield f"tests of one tiny kernel: {count:,}", run_tests([relu(f"t{i}", 64) for i in range(count)])
    for count in (24, 240):
        yield f"variants: {count}", run_tests([relu("sweep", 64, knobs={"V": list(range(count))})])
    for count in (4_000_000, 40_000_000):
        yield f"elements: {count:,}", run_tests([relu("large", count)])
    for count in (5, 50):
        yield f"`import`, convolutions: {count}", import_layers(count)
    for count in (1, 100_000):
        yield (
            f"`capture`, launches: {count:,}",
            ["capture", "--", build / "capture_scenarios", "repeat", str(count)],
        )
    broken = (HERE / "sweeps/gemm.cl").read_text().replace("barrier(CLK_LOCAL_MEM_FENCE);", "oops;", 1)
    macros = dict.fromkeys(["WG_X", "WG_Y", "TILE_X", "TILE_Y", "TILE_K"], 4)
    test = {"name": "broken", "code": broken, "params": macros, "launch": False}
    yield "`shrink`, a build error in GEMM", shrink(build / "kcheck", test)


def measure(kcheck: Path, words: Words, cache: str) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as out:
        options = [] if words == ["devices"] else ["--out", out]
        done = subprocess.run(
            [HERE / "measured.py", kcheck, words[0], *options, *words[1:]],
            env=os.environ | {"XDG_CACHE_HOME": cache, "TURNS": "1"},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)
    return figures["seconds"], figures["bytes"]


def main(build: Path) -> None:
    print("| work | cold | warm | peak memory |\n|---|---|---|---|")
    for name, words in works(build):
        with tempfile.TemporaryDirectory() as cache:
            (cold, first), (warm, second) = (measure(build / "kcheck", words, cache) for _ in range(2))
        print(f"| {name} | {cold:.2f} s | {warm:.2f} s | {max(first, second) / 1e6:,.0f} MB |", flush=True)


if __name__ == "__main__":
    built = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(built)
