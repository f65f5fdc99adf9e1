#!/usr/bin/python3
"""Times each command on small and large inputs, with cold and then warm caches.

Needs a build with -DKCHECK_TESTS=ON. usage: commands.py BUILD
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.numpy_helper

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from runner import ROOT, Command, Ran, Test, caches_in, execute, run_case, write_case

HERE = Path(__file__).resolve().parent
CASES = ROOT / "cases"
RELU = "kernel void k(global float* x, global float* y) { int i = get_global_id(0); y[i] = max(x[i], 0.0f); }"


def relu(name: str, count: int, **more: Any) -> Test:
    args = [{"in": "x", "shape": [count]}, {"out": "y", "shape": [count]}]
    return {"name": name, "code": RELU, "global": [count], "args": args, "reference": {"op": "relu"}} | more


def run_tests(tests: list[Test]) -> Command:
    return ["run", write_case(Path("case.yaml"), tests), "--device", "cpu"]


def import_layers(layers: int) -> Command:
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


def shrink(kcheck: Path, test: Test) -> Command:
    (result,) = run_case(
        kcheck, write_case(Path("case.yaml"), [test]), Path("failed"), "--device=cpu"
    ).results
    return ["shrink", Path("failed") / result["dump"]]


def works(build: Path) -> Iterator[tuple[str, Command]]:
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


def measure(kcheck: Path, words: Command, cache: str) -> Ran:
    with tempfile.TemporaryDirectory() as out:
        options = [] if words == ["devices"] else ["--out", out]
        environment = caches_in(Path(cache)) | {"TURNS": "1"}
        return execute([kcheck, words[0], *options, *words[1:]], environment, watch_memory=True)


def main(build: Path) -> None:
    print("| work | cold | warm | peak memory |\n|---|---|---|---|")
    for name, words in works(build):
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (measure(build / "kcheck", words, cache) for _ in range(2))
        peak = max(cold.total_bytes, warm.total_bytes)
        print(f"| {name} | {cold.seconds:.2f} s | {warm.seconds:.2f} s | {peak / 1e6:,.0f} MB |", flush=True)


if __name__ == "__main__":
    built = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(built)
