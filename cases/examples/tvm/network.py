"""Compiles a whole network with TVM for OpenCL, and writes a case that launches each of its kernels.

The launch sizes come from TVM's IR. The inputs and the expected outputs are what TVM's own CPU code computes
for that layer, as the network runs on one seeded input.
"""

import argparse
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import tvm
import tvm_ffi
from tvm import relax
from tvm.relax.backend import gpu_generic

TYPES = {"float16": "half", "float32": "float", "float64": "double", "bool": "char"}
TYPES |= {"int8": "char", "int16": "short", "int32": "int", "int64": "long"}
TYPES |= {"uint8": "uchar", "uint16": "ushort", "uint32": "uint", "uint64": "ulong"}
RANDOM = np.random.default_rng(1)


def mobilenet() -> tvm.IRModule:
    """MobileNet v1, with seeded weights and its batch normalisation folded into biases."""

    def weights(*shape: int) -> relax.Expr:
        terms = math.prod(shape[1:])
        return relax.const(RANDOM.normal(0, math.sqrt(2 / terms), shape).astype("float32"))

    def convolve(
        x: relax.Expr, before: int, after: int, side: int, stride: int = 1, groups: int = 1
    ) -> relax.Expr:
        x = relax.op.nn.conv2d(
            x, weights(after, before // groups, side, side), stride, side // 2, groups=groups
        )
        bias = relax.const(RANDOM.normal(0, 0.1, (1, after, 1, 1)).astype("float32"))
        return builder.emit(relax.op.nn.relu(relax.op.add(x, bias)))

    builder = relax.BlockBuilder()
    image = relax.Var("image", relax.TensorType((1, 3, 224, 224), "float32"))
    with builder.function("main", [image]):
        with builder.dataflow():
            x, before = convolve(image, 3, 32, 3, 2), 32
            for after in (64, 128, 128, 256, 256, *[512] * 6, 1024, 1024):
                stride = 2 if after > before > 32 else 1
                x, before = convolve(convolve(x, before, before, 3, stride, before), before, after, 1), after
            x = relax.op.linear(relax.op.mean(x, [2, 3]), weights(1000, 1024))
            scores = builder.emit_output(relax.op.nn.softmax(x))
        builder.emit_func_output(scores)
    return builder.get()


def from_onnx(path: Path) -> tvm.IRModule:
    import onnx
    from tvm.relax.frontend import onnx as importer

    return relax.transform.DecomposeOpsForInference()(importer.from_onnx(onnx.load(path)))


def shape_of(tensor: Any) -> list[int]:
    if not all(isinstance(size, tvm.tirx.IntImm) for size in tensor.shape):
        raise SystemExit(f"network.py: the shape {tensor.shape} is not fixed; give the model static sizes")
    return [int(size) for size in tensor.shape]


def run_on_cpu(module: tvm.IRModule) -> dict[str, tuple[list[np.ndarray], list[np.ndarray]]]:
    """The inputs and outputs of each function's first call, in the network's order."""
    main, calls, built = module["main"], {}, {}
    values = {x: RANDOM.uniform(0, 2, shape_of(x.ty)).astype(str(x.ty.dtype)) for x in main.params}

    def call(name: str, inputs: list[np.ndarray], result: Any) -> Any:
        if name not in built:
            built[name] = tvm.tirx.build(module[name].with_attr("global_symbol", name), target="llvm")[name]
        is_tuple = hasattr(result, "fields")
        empty = [
            np.zeros(shape_of(each), str(each.dtype)) for each in (result.fields if is_tuple else [result])
        ]
        tensors = [tvm.runtime.tensor(array) for array in inputs + empty]
        built[name](*tensors)
        outputs = [tensor.numpy() for tensor in tensors[len(inputs) :]]
        calls.setdefault(name, (inputs, outputs))
        return outputs if is_tuple else outputs[0]

    def evaluate(node: Any) -> Any:
        if isinstance(node, relax.Var):
            return values[node]
        if isinstance(node, tvm.ir.GenericConst):
            return node.value.numpy()
        if isinstance(node, relax.Tuple):
            return [evaluate(field) for field in node.fields]
        if isinstance(node, relax.TupleGetItem):
            return evaluate(node.tuple_value)[node.index]
        if isinstance(node, relax.Call) and getattr(node.op, "name", "") == "relax.call_tir":
            return call(node.args[0].name_hint, evaluate(node.args[1]), node.ty)
        raise SystemExit(f"network.py: a case can hold only calls of compiled functions, not {node}")

    for block in main.body.blocks:
        for binding in block.bindings:
            values[binding.var] = evaluate(binding.value)
    return calls


@tvm.instrument.pass_instrument
class HostCode:
    """Keeps a function as it is once its kernels are split off: a list of allocations and launches."""

    def __init__(self, name: str) -> None:
        self.wanted = name

    def run_after_pass(self, module: tvm.IRModule, info: Any) -> None:
        if info.name.endswith("SplitHostDevice"):
            self.function = module[self.wanted]


def launch_of(call: Any, names: dict[Any, str]) -> dict[str, Any]:
    """TVM gives a kernel's name, its arguments, and then the extent of each thread axis."""
    axes = [str(axis) for axis in call.attrs.launch_params]
    extents = dict(zip(axes, map(int, call.args[-len(axes) :]), strict=True))
    local = [extents.pop(f"threadIdx.{axis}", 1) for axis in "xyz"]
    groups = [extents.pop(f"blockIdx.{axis}", 1) for axis in "xyz"]
    if extents:
        raise SystemExit(f"network.py: unknown launch parameters {list(extents)}")
    return {
        "kernel": call.args[0].value,
        "global": [count * size for count, size in zip(groups, local, strict=True)],
        "local": local,
        "args": [names[pointer.args[0]] for pointer in call.args[1 : -len(axes)]],
    }


def write_test(
    name: str,
    function: Any,
    target: tvm.target.Target,
    inputs: list[np.ndarray],
    outputs: list[np.ndarray],
    out: Path,
) -> dict[str, Any]:
    host = HostCode(name)
    with tvm.transform.PassContext(instruments=[host]):
        built = tvm.tirx.build(tvm.IRModule({name: function.with_attr("global_symbol", name)}), target=target)
    (out / f"{name}.cl").write_text(built.imports[0].inspect_source())

    names, buffers, expected, launches = {}, [], {}, []
    for index, (parameter, array) in enumerate(zip(host.function.params, inputs + outputs, strict=True)):
        is_input = index < len(inputs)
        buffer = names[parameter] = f"in{index}" if is_input else f"out{index - len(inputs)}"
        file = f"{name}.{buffer}.npy"
        np.save(out / file, np.atleast_1d(array.view("int8") if array.dtype == bool else array))
        described = {"type": TYPES[str(array.dtype)], "shape": list(array.shape) or [1]}
        buffers.append(
            {"in": buffer, **described, "fill": {"file": file}} if is_input else {"out": buffer, **described}
        )
        if not is_input:
            expected[buffer] = file

    def follow(node: Any) -> None:
        if isinstance(node, tvm.tirx.AllocBuffer):
            buffer = names[node.buffer] = f"scratch{len(buffers)}"
            buffers.append(
                {"scratch": buffer, "type": TYPES[str(node.buffer.dtype)], "shape": shape_of(node.buffer)}
            )
        elif isinstance(node, tvm.tirx.DeclBuffer):
            names[node.buffer] = names[node.data.args[0]]
        elif isinstance(node, tvm.tirx.For | tvm.tirx.While | tvm.tirx.IfThenElse):
            raise SystemExit(f"network.py: {name} launches in a loop or a branch, which a case cannot hold")
        elif isinstance(node, tvm.ir.Call) and getattr(node.op, "name", "").endswith("call_ffi_kernel"):
            launches.append(launch_of(node, names))

    tvm_ffi.structural_walk(host.function.body, follow, order="pre")
    return {
        "name": name,
        "source": f"{name}.cl",
        "buffers": buffers,
        "launches": launches,
        "reference": {"files": expected},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "model", nargs="?", type=Path, help="an ONNX file with static sizes (default: MobileNet v1)"
    )
    parser.add_argument(
        "--out", type=Path, required=True, help="the folder for case.yaml, its sources and its data"
    )
    parser.add_argument("--target", default="opencl", help="TVM's target, as a name or as JSON")
    options = parser.parse_args()
    given = json.loads(options.target) if options.target.startswith("{") else options.target
    target = tvm.target.Target(given, host="llvm")

    # TVM's default passes for a GPU. The CPU runs the functions as they are before the last, which schedules.
    *fusing, scheduling = gpu_generic.legalize_passes(target)
    with target:
        fused = tvm.transform.Sequential(fusing)(from_onnx(options.model) if options.model else mobilenet())
        scheduled = scheduling(fused.clone())
    options.out.mkdir(parents=True, exist_ok=True)
    tests = [
        write_test(name, scheduled[name], target, inputs, outputs, options.out)
        for name, (inputs, outputs) in run_on_cpu(fused).items()
    ]
    # JSON is YAML too.
    (options.out / "case.yaml").write_text(
        "tests:\n" + "".join(f"  - {json.dumps(test)}\n" for test in tests)
    )
    launches = sum(len(test["launches"]) for test in tests)
    print(f"{len(tests)} tests with {launches} launches; next: kcheck run {options.out / 'case.yaml'}")


if __name__ == "__main__":
    main()
