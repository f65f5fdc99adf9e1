"""ONNX models through `kcheck run` and `kcheck import`."""

import shutil
import unittest
from pathlib import Path

import numpy as np
import onnx
from model_folder import ModelFolder, model, node, small_network, weights

BACKEND = Path("/usr/share/libonnx-testdata/data")
INT4 = 22


class OnnxTest(ModelFolder):
    def reference_output(self, saved, x):
        self.save(saved)
        self.save_example(input_0=x)
        shutil.rmtree(self.folder / "model-case", ignore_errors=True)
        self.kcheck("import model.onnx")
        return np.load(self.folder / "model-case/outputs/y.npy")

    def test_backend_tests_give_their_stored_outputs_on_the_device(self):
        for name in (
            "pytorch-converted/test_Conv2d_depthwise_padded",
            "pytorch-converted/test_Linear",
            "node/test_maxpool_2d_same_lower",
            "node/test_convtranspose_output_shape",
            "node/test_gather_elements_negative_indices",
            "node/test_gathernd_example_int32_batch_dim1",
            "node/test_nonmaxsuppression_center_point_box_format",
            "node/test_nonmaxsuppression_two_classes",
            "node/test_qlinearconv",
            "node/test_matmulinteger",
            "node/test_dynamicquantizelinear_min_adjusted",
            "node/test_cumsum_1d_reverse_exclusive",
            "node/test_scatternd_multiply",
        ):
            with self.subTest(name):
                chain = self.results(f"{BACKEND}/{name}/model.onnx")["chain"]
                self.assertIn("agrees with the stored output", chain["details"][-1])

    def test_a_stored_output_that_differs_is_no_pass(self):
        self.save(model([node("Relu", "x", "y")], {"x": [8]}))
        self.save_example(input_0=weights(8), output_0=weights(8))
        self.assertIn("does not give the stored output", self.results("model.onnx", 3)["stored y"]["message"])
        self.kcheck("run model.onnx --device emulator --baseline b.yaml --update-baseline", 3)

    def test_resume_keeps_a_chain_until_a_weight_changes(self):
        def resumed(second_weights):
            nodes = [node("Mul", "x a", "first"), node("Mul", "first b", "y")]
            self.save(model(nodes, {"x": [8]}, {"a": weights(8), "b": second_weights}))
            return self.kcheck("run model.onnx --device cpu --filter chain --resume")

        self.assertIn("chain on cpu", resumed(weights(8)))
        self.assertIn("1 result came from the run that this one resumes", resumed(weights(8)))
        self.assertIn("chain on cpu", resumed(2 * weights(8)))

    def test_each_distinct_layer_is_a_test_and_shapes_need_no_kernel(self):
        nodes = [
            node("Relu", "x", "first"),
            node("Relu", "first", "second"),
            node("Shape", "second", "shape"),
            node("Gather", "shape index", "batch"),
            node("Concat", "batch rest", "flat", axis=0),
            node("Reshape", "second flat", "y"),
        ]
        self.save(model(nodes, {"x": [2, 3, 4]}, {"index": [0], "rest": [-1]}))
        self.assert_statuses(self.results("model.onnx"), first="pass", y="pass", chain="pass")

    def test_dynamic_sizes_come_from_set(self):
        self.save(small_network(["batch", 3, "height", None]))
        self.assertIn("--set height=N --set x_3=N", self.kcheck("run model.onnx", 2))
        self.assertIn(
            "did you mean", self.kcheck("run model.onnx --set height=8 --set x_3=6 --set bach=2", 2)
        )
        self.assertIn("taken as 1", self.kcheck("import model.onnx --set height=7 --set x_3=6"))
        self.assertEqual(np.load(self.folder / "model-case/outputs/y.npy").shape, (1, 5, 7, 6))

    def test_an_imported_case_runs_with_the_models_values_and_pinned_knobs(self):
        self.save(small_network())
        self.kcheck("import model.onnx --out case --set LAYOUT=nhwc")
        saved = [np.load(file) for file in sorted((self.folder / "case/data").iterdir())]
        np.testing.assert_array_equal(saved[1], weights(5, 3, 3, 3))
        np.testing.assert_array_equal(saved[2].clip(0), np.load(self.folder / "case/outputs/y.npy"))
        results = self.results("case/case.yaml")
        self.assert_statuses(results, conv="pass", y="pass")
        self.assertEqual(results["conv"]["knobs"]["LAYOUT"], "nhwc")
        self.assertIn("exists", self.kcheck("import model.onnx --out case", 2))

    def test_unsupported_nodes_are_listed_and_the_rest_is_checked(self):
        nodes = [
            node("Trilu", "x axis", "inferred"),
            node("Relu", "inferred", "after_inferred"),
            node("Mystery", "after_inferred", "declared", domain="com.example"),
            node("Relu", "declared", "after_declared"),
            node("Mystery", "after_declared", "unknown", domain="com.example"),
            node("Relu", "unknown", "y"),
        ]
        self.save(model(nodes, {"x": ["batch", 8]}, {"axis": 1}, 14, {"declared": ["batch", 5]}))
        results = self.results("model.onnx", 3)
        checked = dict.fromkeys(["after_inferred", "after_declared", "chain"], "pass")
        self.assert_statuses(results, **checked, inferred="skip", declared="skip", unknown="skip", y="skip")
        self.assertIn("Trilu", results["inferred"]["message"])
        self.assertIn("comes from unknown", results["y"]["message"])
        self.assertIn("not supported: declared: com.example.Mystery", self.kcheck("import model.onnx", 3))
        self.results("model-case", 3)

    def test_the_chain_names_the_layer_that_overflows_in_half(self):
        # The second layer repeats the first one's kernel, so only the chain sees its values.
        nodes = [node("Mul", "x gain", "first"), node("Mul", "first gain", "second")]
        self.save(model(nodes, {"x": [1, 4, 2, 2]}, {"gain": np.float32([1000])}))
        results = self.results("model.onnx --set PRECISION=half_storage", 1)
        self.assert_statuses(results, first="pass", chain="fail")
        chain = results["chain"]
        self.assertIn("leaves the reference at second, layer 2 of 2", chain["message"])
        self.assertIn("overflowed in half", " ".join(chain["details"]))
        self.assertEqual(chain["diagnosis"]["responsible"], ["PRECISION"])
        self.results(f"kcheck-out/{chain['dump']}/case.yaml --probes 0", 1)

    def test_old_opsets_keep_their_own_meanings(self):
        x = weights(2, 3, 4)
        rows = np.exp(x) / np.exp(x).sum((1, 2), keepdims=True)
        softmax = model([node("Softmax", "x", "y")], {"x": x.shape}, opset=9)
        np.testing.assert_allclose(self.reference_output(softmax, x), rows, 1e-5)
        add = model([node("Add", "x b", "y", broadcast=1, axis=1)], {"x": x.shape}, {"b": weights(3)}, 6)
        np.testing.assert_array_equal(self.reference_output(add, x), x + weights(3, 1))

    def test_a_scale_gives_the_size_that_runtimes_give(self):
        grown = model(
            [node("Upsample", "x scales", "y")], {"x": [1, 10]}, {"scales": np.float32([1, 1.9])}, 9
        )
        self.assertEqual(self.reference_output(grown, weights(1, 10)).shape, (1, 19))

    def test_a_new_exporters_spelt_out_defaults_are_taken(self):
        defaults = {"antialias": 0, "keep_aspect_ratio_policy": "stretch", "cubic_coeff_a": -0.75}
        grown = model([node("Resize", "x   sizes", "y", **defaults)], {"x": [1, 3]}, {"sizes": [1, 6]}, 19)
        np.testing.assert_array_equal(self.reference_output(grown, weights(1, 3)), weights(1, 3).repeat(2, 1))

    def test_what_follows_non_zero_gets_its_true_shape(self):
        self.save(model([node("NonZero", "x", "places"), node("Neg", "places", "y")], {"x": [2, 2]}))
        self.save_example(input_0=np.float32([[0, 5], [7, 1]]))
        self.assert_statuses(self.results("model.onnx"), places="pass", y="pass", chain="pass")
        self.kcheck("import model.onnx")
        self.assertEqual(
            np.load(self.folder / "model-case/outputs/y.npy").tolist(), [[0, -1, -1], [-1, 0, -1]]
        )

    def test_aligned_corners_are_those_of_the_whole_number_length(self):
        corners = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
        shrunk = model(
            [node("Resize", "x  scales", "y", **corners)], {"x": [1, 4]}, {"scales": np.float32([1, 0.6])}
        )
        self.assertEqual(self.reference_output(shrunk, np.float32([[1, 2, 3, 4]])).tolist(), [[1, 4]])

    def test_opset_10_rounds_each_axis_by_its_own_scale(self):
        mixed = model([node("Resize", "x scales", "y")], {"x": [2, 5]}, {"scales": np.float32([2, 0.6])}, 10)
        x = weights(2, 5)
        np.testing.assert_array_equal(self.reference_output(mixed, x), x[[0, 0, 1, 1]][:, [0, 2, 4]])

    def test_an_if_on_a_shape_is_the_branch_that_it_takes(self):
        def branch(kind):
            inner = [node(kind, "x", "inner"), node("Add", "inner inner", "result")]
            return model(inner, {}).graph

        def chosen(source):
            nodes = [
                node(source, "x", "size", **({} if source == "Size" else {"keepdims": 0})),
                node("Cast", "size", "some", to=onnx.TensorProto.BOOL),
                node("If", "some", "y", then_branch=branch("Neg"), else_branch=branch("Abs")),
            ]
            return model(nodes, {"x": [8]})

        np.testing.assert_array_equal(self.reference_output(chosen("Size"), weights(8)), -2 * weights(8))
        self.assertEqual(self.results("model.onnx")["chain"]["status"], "pass")
        self.save(chosen("ReduceMax"))
        self.assertIn("which branch it takes", self.kcheck("import model.onnx --out other", 3))

    def test_four_bit_levels_saturate_in_blocks(self):
        blocks = {"axis": 0, "block_size": 3}
        nodes = [
            node("QuantizeLinear", "x scales zeros", "levels", **blocks),
            node("DequantizeLinear", "levels scales zeros", "y", **blocks),
        ]
        saved = model(nodes, {"x": [5]}, {"scales": np.float32([1, 0.5])}, 21)
        saved.graph.initializer.add(name="zeros", data_type=INT4, dims=[2], raw_data=b"\xf1")  # 1 and -1
        x = np.float32([2.5, 9, -20, 1.25, 9])
        self.assertEqual(self.reference_output(saved, x).tolist(), [2, 6, -9, 1, 4])
        self.assert_statuses(self.results("model.onnx"), levels="pass", y="pass", chain="pass")

    def test_a_stored_level_may_differ_only_among_many(self):
        for count, status in ((8, 3), (1000, 0)):
            self.save(
                model([node("QuantizeLinear", "x scale", "y")], {"x": [count]}, {"scale": np.float32(1)})
            )
            self.save_example(input_0=np.ones(count, "f"), output_0=np.uint8([2] + [1] * (count - 1)))
            self.kcheck(f"import model.onnx --out {count}", status)

    def test_blocked_weights_have_their_first_level_in_the_low_bits(self):
        levels = np.random.default_rng(2).integers(0, 16, (3, 2, 16), np.uint8)
        constants = {"b": levels[..., ::2] | levels[..., 1::2] << 4, "scales": weights(6)}
        sizes = {"K": 32, "N": 3, "bits": 4, "block_size": 16, "domain": "com.microsoft"}
        product = model([node("MatMulNBits", "x b scales", "y", **sizes)], {"x": [2, 32]}, constants)
        matrix = ((levels - 8.0) * weights(3, 2, 1)).reshape(3, 32)
        np.testing.assert_allclose(
            self.reference_output(product, weights(2, 32)), weights(2, 32) @ matrix.T, 1e-6
        )

    def test_causal_attention_sees_its_cache(self):
        attend = [node("Attention", "x x x  past past", "y", is_causal=1)]
        x, past = weights(1, 2, 3, 4), weights(1, 2, 5, 4)[..., ::-1]
        keys = np.concatenate([past, x], 2)
        shares = np.exp(x @ keys.swapaxes(2, 3) / 2) * np.tri(3, 8, 5)
        y = self.reference_output(model(attend, {"x": x.shape}, {"past": past}, 23), x)
        np.testing.assert_allclose(y, shares / shares.sum(3, keepdims=True) @ keys, 1e-5, 1e-6)

    def test_a_short_mask_hides_the_last_keys_and_an_integer_one_is_added(self):
        x = weights(1, 2, 3, 4)
        for mask, opset, added in (
            (np.float32([[0.5]]), 23, [0, 0, 0]),
            (np.float32([[0.5]]), 24, [0, -np.inf, -np.inf]),
            (np.array([[True, True]]), 24, [0, 0, -np.inf]),
            (np.int32([[0, -2, 1]]), 23, [0, -2, 1]),
        ):
            shares = np.exp(x @ x.swapaxes(2, 3) / 2 + added)
            attend = model([node("Attention", "x x x mask", "y")], {"x": x.shape}, {"mask": mask}, opset)
            expected = shares / shares.sum(3, keepdims=True) @ x
            np.testing.assert_allclose(self.reference_output(attend, x), expected, 1e-5, 1e-6)
            self.assert_statuses(self.results("model.onnx"), y="pass")

    def test_quantizing_divides_in_its_precision_and_takes_integers(self):
        constants = {"scale": np.float32(1), "zero": np.int16(0)}
        halved = [node("QuantizeLinear", "x scale zero", "y", precision=onnx.TensorProto.FLOAT16)]
        y = self.reference_output(model(halved, {"x": [1]}, constants, 23), np.float32([4097]))
        self.assertEqual(y.tolist(), [4096])
        nodes = [node("Cast", "x", "i", to=onnx.TensorProto.INT32), node("QuantizeLinear", "i scale", "y")]
        y = self.reference_output(model(nodes, {"x": [2]}, {"scale": np.float32(2)}), np.float32([7, 600]))
        self.assertEqual(y.tolist(), [4, 255])
        self.assert_statuses(self.results("model.onnx"), i="pass", y="pass", chain="pass")

    def test_a_row_of_levels_takes_a_zero_point_for_each_column(self):
        constants = {"b": np.uint8([[1, 2, 3], [4, 5, 6]]), "za": np.uint8(1), "zb": np.uint8([1, 0, 2])}
        nodes = [node("Cast", "x", "a", to=onnx.TensorProto.UINT8), node("MatMulInteger", "a b za zb", "y")]
        y = self.reference_output(model(nodes, {"x": [2]}, constants), np.float32([2, 3]))
        self.assertEqual(y.tolist(), [6, 12, 9])
        self.assert_statuses(self.results("model.onnx"), a="pass", y="pass", chain="pass")

    def test_half_scales_are_combined_in_half(self):
        constants = {"b": np.uint8([[241]]), "one": np.float16(1), "z": np.uint8(0), "s": np.float16(21)}
        levels = np.arange(23, dtype="f").reshape(-1, 1)
        nodes = [
            node("Cast", "x", "a", to=onnx.TensorProto.UINT8),
            node("QLinearMatMul", "a one z b one z s z", "y"),
        ]
        y = self.reference_output(model(nodes, {"x": levels.shape}, constants, 21), levels)
        expected = np.rint(levels * 241.0 * float(np.float16(1) / constants["s"]))
        self.assertNotEqual(expected.tolist(), np.rint(levels * 241 / float(constants["s"])).tolist())
        self.assertEqual(y.tolist(), expected.tolist())

    def test_external_weights_are_read_from_the_models_folder(self):
        x = weights(1, 3, 8, 6)
        inline = self.reference_output(small_network(), x)
        onnx.save(
            small_network(), str(self.folder / "apart.onnx"), save_as_external_data=True, size_threshold=0
        )
        self.kcheck("import apart.onnx")
        np.testing.assert_array_equal(np.load(self.folder / "apart-case/outputs/y.npy"), inline)


if __name__ == "__main__":
    unittest.main()
