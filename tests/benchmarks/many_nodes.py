#!/usr/bin/python3
"""Times the loading and planning of models of 1,000 and of 10,000 nodes, in processor seconds."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from runner import execute

# Every test is planned, and the shard holds at most one of them.
COMMANDS = (["run", "--device=emulator", "--shard=2/20000"], ["import"])
KINDS = ("repeated", "distinct", "unsupported")


def make_model(kind: str, count: int) -> onnx.ModelProto:
    """A chain whose layers repeat, all differ, or by turns have no kernel."""
    nodes, weights = [], []
    for i in range(count):
        inputs, outputs = [f"t{i}"], [f"t{i + 1}"]
        if i % 2 == 0 and kind != "distinct":
            weights.append(numpy_helper.from_array(np.full((8, 8), i % 4 - 1, "f"), f"w{i}"))
            nodes.append(helper.make_node("Add", [*inputs, f"w{i}"], outputs))
        elif kind == "unsupported":
            nodes.append(helper.make_node("Trilu", inputs, outputs))
        else:
            nodes.append(
                helper.make_node("LeakyRelu", inputs, outputs, alpha=1 - (kind == "distinct") * i * 1e-6)
            )
    first, last = (helper.make_tensor_value_info(f"t{i}", onnx.TensorProto.FLOAT, [8, 8]) for i in (0, count))
    graph = helper.make_graph(nodes, kind, [first], [last], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kcheck", type=Path)
    program = parser.parse_args().kcheck.resolve()
    print("| layers | nodes | kcheck run | kcheck import |\n|---|---|---|---|")
    for kind in KINDS:
        for count in (1000, 10000):
            with tempfile.TemporaryDirectory() as folder:
                onnx.save(make_model(kind, count), f"{folder}/model.onnx")
                runs = [
                    execute([program, *words, "model.onnx"], folder=folder, allow=(0, 3))
                    for words in COMMANDS
                ]
            times = [ran.processor_seconds for ran in runs]
            print(f"| {kind} | {count:,} | {times[0]:.2f} | {times[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
