"""Makes small models in a scratch folder, and runs $KCHECK there."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper


def node(kind, inputs, outputs, **attributes):
    return helper.make_node(kind, inputs.split(" "), outputs.split(), outputs.split()[0], **attributes)


def weights(*shape):
    return np.random.default_rng(1).uniform(-1, 1, shape).astype("f")


def model(nodes, inputs, constants=None, opset=13, declared=None):
    """`inputs` and `declared` map names to shapes. The last node's first output is the model's."""

    def described(shapes):
        return [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shapes[name]) for name in shapes]

    graph = helper.make_graph(
        nodes,
        "graph",
        described(inputs),
        described({nodes[-1].output[0]: None}),
        [numpy_helper.from_array(np.asarray(values), name) for name, values in (constants or {}).items()],
        value_info=described(declared or {}),
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])


def small_network(shape=(1, 3, 8, 6)):
    nodes = [node("Conv", "x w", "conv", pads=[1] * 4), node("Relu", "conv", "y")]
    return model(nodes, {"x": shape}, {"w": weights(5, 3, 3, 3)})


class ModelFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, saved, name="model.onnx"):
        (self.folder / name).write_bytes(saved.SerializeToString())

    def save_example(self, **tensors):
        (self.folder / "test_data_set_0").mkdir(exist_ok=True)
        for name, values in tensors.items():
            onnx.save_tensor(numpy_helper.from_array(values), self.folder / f"test_data_set_0/{name}.pb")

    def kcheck(self, words, status=0):
        command = [os.environ["KCHECK"], *words.split()]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stderr if status == 2 else done.stdout

    def results(self, words, status=0):
        self.kcheck(f"run {words}" + ("" if "--device" in words else " --device cpu"), status)
        results = json.loads((self.folder / "kcheck-out/results.json").read_text())["results"]
        return {result["test"]: result for result in results}

    def assert_statuses(self, results, **statuses):
        self.assertEqual({name: result["status"] for name, result in results.items()}, statuses)
