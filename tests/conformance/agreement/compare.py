#!/usr/bin/python3
"""Compares the emulator with another driver on half, sub-group and integer expressions.

Needs Debian's python3-pyopencl. The other driver must have half, and sub-groups whose width can be
required, as Intel's CPU runtime has.
"""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from expressions import GROUPS, Expression
from numpy.typing import NDArray

ITEMS = 65536  # Every half.
SUB_GROUP_ITEMS = 1024
LOCAL_SIZE = 128
NUMPY_TYPES = {
    "char": "i1",
    "short": "i2",
    "int": "i4",
    "long": "i8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
}


def element_and_lanes(type_name: str) -> tuple[np.dtype[Any], int]:
    unsigned, scalar, lanes = re.findall(r"(u?)([a-z]+)(\d*)", type_name)[0]
    return np.dtype(NUMPY_TYPES[scalar].replace("i", unsigned or "i")), int(lanes or 1)


def operand(expression: Expression, items: int, random: np.random.Generator) -> NDArray[Any]:
    element, lanes = element_and_lanes(expression.operand)
    count = items * lanes
    if expression.small:
        return random.integers(-1, 3, count).astype(element)
    if element.itemsize == 2 and count >= ITEMS:
        return random.permutation(count).astype("u2").view(element)
    if element.kind == "f":
        return np.asarray(random.uniform(-1, 1, count) * 2.0 ** random.integers(-28, 18, count), element)
    bits = np.frombuffer(random.bytes(count * element.itemsize), element)
    return np.asarray(bits >> random.integers(0, element.itemsize * 8, count).astype(element))


def kernel_source(expression: Expression, name: str) -> str:
    operand_type, width = expression.operand, expression.width
    return f"""
        {f"__attribute__((intel_reqd_sub_group_size({width})))" if width else ""}
        kernel void {name}(global {operand_type}* x, global {operand_type}* y, global {operand_type}* z,
                           global {expression.result}* out) {{
          const size_t i = get_global_id(0);
          const uint lane = {"get_sub_group_local_id()" if width else 0};
          const {operand_type} a = x[i], b = y[i], c = z[i];
          out[i] = {expression.text};
        }}"""


def run_all(cl: Any, device: Any, expressions: list[Expression]) -> list[NDArray[Any]]:
    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    source += "".join(kernel_source(expression, f"k{index}") for index, expression in enumerate(expressions))
    program = cl.Program(context, source).build("-cl-std=CL3.0")
    random = np.random.default_rng(1)
    results = []
    for index, expression in enumerate(expressions):
        items = SUB_GROUP_ITEMS if expression.width else ITEMS
        element, lanes = element_and_lanes(expression.result)
        result = np.zeros(items * lanes, element)
        arrays = [*(operand(expression, items, random) for _ in range(3)), result]
        buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in arrays]
        cl.Kernel(program, f"k{index}")(queue, (items,), (LOCAL_SIZE,), *buffers)
        cl.enqueue_copy(queue, result, buffers[-1])
        results.append(result)
    return results


def differing(ours: NDArray[Any], theirs: NDArray[Any], ulps: int) -> NDArray[np.intp]:
    """Where the two differ. All NaNs are equal, and so are the two zeros."""
    same = ours == theirs
    if ours.dtype.kind == "f":
        same |= np.isnan(ours) & np.isnan(theirs)
        if ulps:
            distance = np.abs(ours.view("u2").astype(int) - theirs.view("u2").astype(int))
            same |= (distance <= ulps) & (np.isnan(ours) == np.isnan(theirs))
    return np.flatnonzero(~same)


def compare(emulator_name: str) -> int:
    import pyopencl as cl  # The loader reads OCL_ICD_VENDORS once.

    devices = [platform.get_devices()[0] for platform in cl.get_platforms()]
    ours, theirs = sorted(devices, key=lambda device: device.name != emulator_name)
    print(f"{ours.name} beside {theirs.name}, driver {theirs.driver_version}")
    disagreements = 0
    for group, generate in GROUPS.items():
        expressions = list(generate())
        agreed = 0
        results = zip(
            expressions, run_all(cl, ours, expressions), run_all(cl, theirs, expressions), strict=True
        )
        for expression, mine, other in results:
            places = differing(mine, other, expression.ulps)
            agreed += len(places) == 0
            if len(places):
                first = places[0]
                print(f"  {expression}: {len(places)} differ; at {first}, {mine[first]} and {other[first]}")
        print(f"{group}: {agreed} of {len(expressions)} expressions agree", flush=True)
        disagreements += len(expressions) - agreed
    return 1 if disagreements else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libkcheck-emulator.so")
    parser.add_argument("other", type=Path, help="the other driver's library, such as libintelocl.so")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as vendors, np.errstate(over="ignore"):
        for index, library in enumerate((options.library, options.other)):
            Path(vendors, f"{index}.icd").write_text(f"{library.resolve()}\n")
        os.environ.update(OCL_ICD_VENDORS=vendors, PYOPENCL_NO_CACHE="1")
        return compare("emulator")


if __name__ == "__main__":
    sys.exit(main())
