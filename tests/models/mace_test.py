"""MACE's deployment files."""

import hashlib
import unittest

import numpy as np
from model_folder import ModelFolder, model, node, small_network, weights

DEPLOYMENT = """\
library_name: net
target_abis: [arm64]
model_graph_format: file
model_data_format: file
models:
  net:
    platform: onnx
    model_file_path: model.onnx
    model_sha256_checksum: CHECKSUM
    subgraphs:
      - input_tensors: x
        input_shapes: 1,3,8,6
        input_data_formats: NCHW
        input_ranges: 10,20
        output_tensors:
          - y
        output_shapes:
          - 1,8,6,5
    runtime: cpu+gpu
    obfuscate: 0
    winograd: 4
"""


class MaceTest(ModelFolder):
    def setUp(self):
        super().setUp()
        self.save(small_network())

    def deploy(self, *changes):
        checksum = hashlib.sha256((self.folder / "model.onnx").read_bytes()).hexdigest()
        text = DEPLOYMENT
        for old, new in changes:
            self.assertIn(old, text)
            text = text.replace(old, new)
        (self.folder / "net.yml").write_text(text.replace("CHECKSUM", checksum))

    def test_the_runtimes_settings_become_knobs(self):
        self.deploy()
        results = self.results("net.yml")
        self.assert_statuses(results, conv="pass", y="pass", chain="pass")
        wanted = {"WINOGRAD": 4, "LAYOUT": "image", "PRECISION": "half_storage"}
        self.assertEqual({knob: results["conv"]["knobs"][knob] for knob in wanted}, wanted)

    def test_ranges_types_and_an_inner_output_reach_the_case(self):
        self.deploy(("- y", "- conv"), ("obfuscate: 0", "data_type: fp32_fp32"), ("winograd", "winogard"))
        said = self.kcheck("import net.yml")
        self.assertIn("Wrote 1 test", said)
        self.assertRegex(said, "net.yml:21: ignored .*did you mean 'winograd'")
        self.assertIn("PRECISION: float", (self.folder / "net-case/case.yaml").read_text())
        x = np.load(self.folder / "net-case/data/1-conv.npy")
        self.assertTrue(10 <= x.min() < 11 and 19 < x.max() <= 20)

    def test_validation_data_is_in_the_declared_layout(self):
        self.save(model([node("Mul", "x gain", "y")], {"x": [1, 5, 8, 6]}, {"gain": weights(5, 1, 1)}))
        x = weights(1, 5, 8, 6)
        x.tofile(self.folder / "x.bin")
        files = "validation_inputs_data: x.bin\n        validation_outputs_data: y.bin"
        self.deploy(("1,3,8,6", "1,5,8,6"), ("input_ranges: 10,20", files))
        (x * weights(5, 1, 1)).tofile(self.folder / "y.bin")
        self.assertIn("does not give the stored output", self.kcheck("import net.yml --out wrong", 3))
        (x * weights(5, 1, 1)).transpose(0, 2, 3, 1).tofile(self.folder / "y.bin")
        self.kcheck("import net.yml")

    def test_narrow_input_types_read_their_own_files_and_float_ones(self):
        x = np.arange(144, dtype="f")
        for name, narrow in (
            ("uint8", x.astype("B")),
            ("int16", x.astype("h")),
            ("bfloat16", x.view("H")[1::2]),
        ):
            self.deploy(
                ("input_ranges: 10,20", f"input_data_types: {name}\n        validation_inputs_data: x.bin")
            )
            for stored in (narrow, x):
                with self.subTest(f"{name} as {stored.dtype}"):
                    stored.tofile(self.folder / "x.bin")
                    self.kcheck(f"import net.yml --out {name}-{stored.dtype}")
                    read = np.load(self.folder / f"{name}-{stored.dtype}/data/1-conv.npy")
                    np.testing.assert_array_equal(read.ravel(), x)

    def test_each_fault_is_named_at_its_line_before_anything_runs(self):
        for old, new, message in (
            ("1,8,6,5", "1,5,8,6", r"18: .*NHWC, MACE's default.*set `output_data_formats: \[NCHW\]`"),
            ("NCHW", "NHWC", r"12: .*set `input_data_formats: \[NCHW\]`"),
            ("1,3,8,6", "1,3,8,7", r"12: .*but the model has \[1, 3, 8, 6\]"),
            ("1,3,8,6", "[1,3,8,6]", "12: .*has 4 items"),
            ("- y", "- z", "16: unknown tensor 'z'"),
            ("CHECKSUM", "0" * 64, "8: .*its SHA-256 is"),
            ("platform: onnx", "platform: tensorflow", "7: .*Convert the model"),
            ("model.onnx", "https://example.invalid/model.onnx", "8: kcheck downloads nothing"),
            ("model.onnx", "other.onnx", "8: there is no file 'other.onnx'"),
            ("winograd: 4", "winograd: 3", "21: "),
        ):
            with self.subTest(new):
                self.deploy((old, new))
                self.assertRegex(self.kcheck("run net.yml", 2), f"^net.yml:{message}")
                self.assertFalse((self.folder / "kcheck-out").exists())

    def test_quantized_kernels_are_not_shown_as_checked(self):
        self.deploy(("obfuscate: 0", "quantize: 1"))
        self.assertIn("quantized kernels are not generated", self.kcheck("import net.yml", 3))


if __name__ == "__main__":
    unittest.main()
