"""Damaged, enormous and prying models are refused, with the file's name and the cause."""

import os
import random
import shutil
import subprocess
import unittest

import onnx
from model_folder import ModelFolder, model, node, small_network, weights


def with_weights_in(location, **entries):
    saved = small_network()
    tensor = saved.graph.initializer[0]
    tensor.ClearField("raw_data")
    tensor.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": location, **entries}.items():
        tensor.external_data.add(key=key, value=str(value))
    return saved


class BadFilesTest(ModelFolder):
    def assert_refused(self, content, cause, name="model.onnx"):
        with self.subTest(cause):
            if content is not None:
                data = content if isinstance(content, bytes) else content.SerializeToString()
                (self.folder / name).write_bytes(data)
            self.assertRegex(self.kcheck(f"run {name}", 2), f"^{name}:1: .*{cause}")

    def test_what_is_no_model(self):
        self.assert_refused(None, "No such file")
        self.assert_refused(b"", "no nodes")
        self.assert_refused(b"TFL3", "export this one to ONNX", "model.tflite")
        self.assert_refused(b"<!DOCTYPE html>", "not an ONNX model")
        self.assert_refused(b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull")
        self.assert_refused(small_network().SerializeToString()[:300], "cut short")

    def test_a_damaged_graph(self):
        self.assert_refused(model([node("Relu", "y", "y")], {"x": [4]}), "needs 'y', which nothing before")
        self.assert_refused(model([node("Relu", "x", "y")] * 2, {"x": [4]}), "'y' is written twice")
        short = small_network()
        short.graph.initializer[0].dims[0] = 1 << 30
        self.assert_refused(short, "the tensor 'w' holds 540 bytes")

    def test_a_node_that_crashes_the_onnx_library_is_only_unsupported(self):
        self.save(model([node("ConvTranspose", "x w", "y")], {"x": [1, 1]}, {"w": weights(1, 2, 3)}, 11))
        self.assertIn("not supported: y: ConvTranspose", self.kcheck("import model.onnx", 3))

    def test_what_is_enormous(self):
        self.assert_refused(small_network([1, 3, 1 << 18, 1 << 18]), "MiB free")
        self.assert_refused(model([node("Expand", "x s", "y")], {"x": [1]}, {"s": [1 << 38]}), "MiB free")
        self.assert_refused(b"\x3a\x80\x80\x80\x08" + b"\x0a\x00" * (1 << 23), "far more parts")
        os.truncate(self.folder / "model.onnx", 3 << 30)
        self.assert_refused(None, "limit")

    def test_weights_outside_the_models_folder(self):
        outside = self.folder / "outside.bin"
        outside.write_bytes(weights(5, 3, 3, 3).tobytes())
        (self.folder / "in").mkdir()
        (self.folder / "in/link.bin").symlink_to(outside)
        for location in ("../outside.bin", outside, "link.bin"):
            self.assert_refused(with_weights_in(location), "leads out of the model's folder", "in/model.onnx")
        self.assert_refused(with_weights_in("missing.bin"), "not in the model's folder")
        self.assert_refused(with_weights_in("outside.bin", offset=4), "beyond the end")

    def test_changed_bytes_never_kill_it(self):
        nodes = [
            node("MaxPool", "x", "pool", kernel_shape=[2, 2], strides=[2, 2]),
            node("Conv", "pool w", "conv", pads=[1] * 4, dilations=[1, 1]),
            node("Transpose", "conv", "moved", perm=[0, 2, 3, 1]),
            node("Split", "moved", "left right", axis=1),
            node("Reshape", "left shape", "y"),
        ]
        whole = model(nodes, {"x": [1, 1, 8, 8]}, {"w": weights(2, 1, 1, 1), "shape": [1, -1]})
        chance = random.Random(1)
        for _ in range(100):
            data = bytearray(whole.SerializeToString())
            data[chance.randrange(len(data))] = chance.choice([0, 1, 3, 127])
            (self.folder / "model.onnx").write_bytes(data)
            shutil.rmtree(self.folder / "model-case", ignore_errors=True)
            command = [os.environ["KCHECK"], "import", "model.onnx"]
            done = subprocess.run(command, cwd=self.folder, capture_output=True, timeout=60)
            self.assertIn(done.returncode, (0, 2, 3), data)
            self.assertEqual(done.stderr.startswith(b"model.onnx:1: "), done.returncode == 2, done.stderr)


if __name__ == "__main__":
    unittest.main()
