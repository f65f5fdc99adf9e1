#!/usr/bin/python3
"""Times checked launches on the emulator beside unchecked ones on pocl, at real sizes.

Half the kernels are those of kernels.cl. The others are captured from libraries.py, so that both drivers
run the very same launch. It needs pocl and CLBlast, and installs the Python packages itself.
"""

import argparse
import json
import math
import os
import statistics
import sys
from pathlib import Path

import yaml

sys.path.append(str(Path(__file__).resolve().parents[2] / "support"))
from runner import Test, execute, python_with

HERE = Path(__file__).resolve().parent
PACKAGES = [
    "tinygrad==0.14.0",
    "opencv-python-headless==4.14.0.94",
    "pyopencl==2026.1.5",
    "zstandard==0.25.0",
]
POCL = "/etc/OpenCL/vendors/pocl.icd"
FOR_CAPTURE = {"DEV": "CL", "CCACHE": "0", "OPENCV_OPENCL_DEVICE": ":CPU:", "OPENCV_OPENCL_CACHE_ENABLE": "0"}


def own(kernel: str, size: list[int], local: list[int], lanes: int = 1, element: str = "float") -> Test:
    buffer = {"type": element, "shape": [*size, lanes], "image": kernel.startswith("image")}
    arguments = [{"in": "x", "fill": "random", **buffer}, {"inout": "y", **buffer}]
    source = str(HERE / "kernels.cl")
    return {
        "name": kernel,
        "kernel": kernel,
        "source": source,
        "global": size,
        "local": local,
        "args": arguments,
    }


OWN = [
    own("scale", [1 << 22], [256]),
    own("in_place", [1 << 22], [256]),
    own("bytes", [1 << 24], [256], element="uchar"),
    own("swish", [1 << 22], [256]),
    own("transpose", [2048, 2048], [16, 16]),
    own("stencil", [2048, 2048], [16, 16]),
    own("convolution", [1024, 1024], [16, 16]),
    own("product", [512, 512], [16, 16]),
    own("reduction", [1 << 22], [256]),
    own("histogram", [1 << 22], [256]),
    own("image_blur", [1024, 1024], [16, 16], 4),
]


def captured(name: str, kcheck: Path, python: Path, work: Path) -> Test:
    """The workload's launch of most work-items."""
    folder = work / name
    if not (folder / "case.yaml").exists():
        program = (python, HERE / "libraries.py", name)
        execute([kcheck, "capture", "--out", folder, "--", *program], FOR_CAPTURE | {"OCL_ICD_VENDORS": POCL})
    tests = yaml.safe_load((folder / "case.yaml").read_text().replace("data/", f"{folder}/data/"))["tests"]
    test = max(tests, key=lambda each: math.prod(each.get("global", [0])))
    local = [eval(str(size), test.get("schedule", {}).copy()) for size in test.get("local", [0])]
    return {
        **test,
        "name": name,
        "source": str(folder / test["source"]),
        "local": local if all(local) else None,
    }


def launch(python: Path, driver: str | Path, test: Test, cores: int | None = None) -> dict[str, float]:
    command: list[str | Path] = [python, HERE / "launch.py", json.dumps(test)]
    if cores is not None:
        command = [
            "taskset",
            "--cpu-list",
            ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores])),
            *command,
        ]
    variables = {"OCL_ICD_VENDORS": str(driver), "KCHECK_EMULATOR_EXIT_CODE": "1", "PYTHONWARNINGS": "ignore"}
    return dict(json.loads(execute(command, variables).output))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with kcheck and libkcheck-emulator.so")
    parser.add_argument("names", nargs="*", help="only these kernels")
    parser.add_argument("--python", type=Path, help="one that has the packages already")
    parser.add_argument(
        "--cores", type=int, nargs="+", help="give the emulator's gain on so many cores instead"
    )
    options = parser.parse_args()
    build = options.build.resolve()
    python = options.python or python_with("checking", *PACKAGES)
    workloads = execute([python, HERE / "libraries.py"]).output.split()
    tests = OWN + [captured(name, build / "kcheck", python, build / "checking") for name in workloads]
    emulator = build / "libkcheck-emulator.so"
    rows = []
    for test in [each for each in tests if each["name"] in options.names or not options.names]:
        if options.cores:
            one, *more = (launch(python, emulator, test, cores)["clock"] for cores in [1, *options.cores])
            rows.append([one / seconds for seconds in more])
            print(f"| {test['name']} | {' | '.join(f'{gain:.1f}' for gain in rows[-1])} |", flush=True)
            continue
        ours, theirs = launch(python, emulator, test), launch(python, POCL, test)
        if not math.isclose(ours["sum"], theirs["sum"], rel_tol=1e-4):
            sys.exit(f"{test['name']}: the sums differ: {ours['sum']} and {theirs['sum']}")
        rows.append([ours["processor"] / theirs["processor"]])
        cells = [f"{1000 * run[key]:.1f}" for key in ("processor", "first") for run in (theirs, ours)]
        print(
            f"| {test['name']} | {cells[0]} | {cells[1]} | {rows[-1][0]:.2f} | first launch: {cells[3]} ms",
            flush=True,
        )
    means = [f"{statistics.geometric_mean(column):.2f}" for column in zip(*rows, strict=True)]
    print(f"geometric mean: {', '.join(means)}")


if __name__ == "__main__":
    main()
