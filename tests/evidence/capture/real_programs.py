#!/usr/bin/python3
"""Captures tinygrad, OpenCV and CLBlast on the CPU, replays each case, and runs the TVM example.

Needs a build with -DKCHECK_TESTS=ON, and installs the Python packages itself. It fails where capture
changed a program's output, or where a launch cannot be replayed, fails or is compared with nothing.
"""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "support"))
from runner import ROOT, execute, python_with, run_case

HERE = Path(__file__).resolve().parent
PACKAGES = [
    "tinygrad==0.14.0",
    "opencv-python-headless==4.14.0.94",
    "onnx==1.24.0",
    "apache-tvm==0.27.0.post1",
]
SETTINGS = {
    "DEV": "CL",
    "CCACHE": "0",
    "OPENCV_OPENCL_DEVICE": ":CPU:",
    "OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES": "1",
}


def output_of(command: list[str | Path]) -> str:
    # OpenCV prints the logs of its failed builds, in which pocl names a file at random.
    return re.sub(r"tempfile_\w+", "", execute(command).output)


def try_program(kcheck: Path, command: list[str | Path], devices: list[str], folder: Path) -> bool:
    unchanged = output_of(command) == output_of([kcheck, "capture", "--out", folder, "--", *command])
    print(
        f"{folder.name}: its output is {'the same' if unchanged else 'DIFFERENT'} under capture", flush=True
    )
    sound = unchanged
    for device in devices:
        results = run_case(kcheck, folder / "case.yaml", folder / Path(device).stem, "-d", device).results
        # Builds are in the case only where they failed in the program too.
        launches = [result for result in results if result["test"].split("-")[0] != "build"]
        tally = Counter(f"{result['status']} ({result['numerics']})" for result in launches)
        print(f"  on {device}: {dict(tally)}; {len(results) - len(launches)} failed builds", flush=True)
        for result in launches:
            if result["status"] != "pass":
                print(f"    {result['test']}: {result.get('message')}")
        compared = [result["numerics"] == "checked" or "unchecked_because" in result for result in launches]
        sound = sound and bool(launches) and all(compared) and all(key.startswith("pass") for key in tally)
    return sound


def try_tvm(kcheck: Path, out: Path) -> bool:
    (result,) = run_case(kcheck, ROOT / "cases/examples/tvm/matmul.yaml", out, "-d", "powervr-g6230").results
    blamed = sorted(result.get("diagnosis", {}).get("responsible", []))
    print(f"tvm: {result.get('cause')} on powervr-g6230, from {blamed}")
    return blamed == ["STAGE_K", "THREADS"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--device", action="append", help="where to replay (default: cpu)")
    parser.add_argument("--work", type=Path, help="keeps the cases, results and caches here")
    options = parser.parse_args()
    build = options.build.resolve()
    python = python_with("capture", *PACKAGES).parent
    programs: dict[str, list[str | Path]] = {
        "tinygrad": ["python3", HERE / "tinygrad_network.py"],
        "opencv": ["python3", HERE / "opencv_network.py"],
        "clblast": [build / "capture_clblast", "all"],
    }
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch)).resolve()
        os.environ.update(SETTINGS, XDG_CACHE_HOME=str(work / "cache"), PATH=f"{python}:{os.environ['PATH']}")
        devices = options.device or ["cpu"]
        sound = [
            try_program(build / "kcheck", command, devices, work / name) for name, command in programs.items()
        ]
        return 0 if try_tvm(build / "kcheck", work / "tvm") and all(sound) else 1


if __name__ == "__main__":
    sys.exit(main())
