#!/usr/bin/env python3
"""Runs ONNX's backend tests through `kcheck run model.onnx`, and holds each pass against the stored outputs.

A test agrees where the chain on the device gives every stored output, and NumPy finds the reference's outputs
within ONNX's own tolerance of them. With one stored element spoilt, kcheck must then object.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from runner import ANY_STATUS, Ran, execute, install, run_case

DATA = Path("/usr/share/libonnx-testdata/data")
WANTED = 400
MUST_AGREE = re.compile(r"pytorch-converted/test_(Conv2d|MaxPool2d|AvgPool2d|Linear)")

if sys.executable != "/usr/bin/python3":
    install("libonnx-testdata", "python3-onnx")
    os.execv("/usr/bin/python3", ["/usr/bin/python3", *sys.argv])

import numpy as np  # noqa: E402
import onnx  # noqa: E402
from onnx import numpy_helper  # noqa: E402


def import_model(program: Path, model: Path, out: Path) -> Ran:
    return execute([program, "import", model, "--out", out], allow=ANY_STATUS)


def reference_agrees(test: Path, saved: Path) -> bool:
    for i, output in enumerate(onnx.load(test / "model.onnx").graph.output):
        stored = numpy_helper.to_array(onnx.load_tensor(test / f"test_data_set_0/output_{i}.pb"))
        ours = np.load(saved / (re.sub(r"\W+", "-", output.name).strip("-") + ".npy"))
        same = np.isclose(ours, stored, 1e-3, 1e-7, True) if stored.dtype.kind == "f" else ours == stored
        if ours.shape != stored.shape or not np.all(same):
            return False
    return True


def objects_to_spoilt_output(program: Path, test: Path, scratch: Path) -> bool:
    copy = shutil.copytree(test, scratch / "spoilt")
    file = copy / "test_data_set_0/output_0.pb"
    values = numpy_helper.to_array(onnx.load_tensor(file)).copy()
    last = values.flat[-1]
    if values.dtype.kind == "f" and np.isfinite(last):
        values.flat[-1] += max(0.05 * np.abs(values[np.isfinite(values)]).max(), 1e-3)
    else:
        values.flat[-1] = last == 0
    onnx.save_tensor(numpy_helper.from_array(values), file)
    return "stored output" in import_model(program, copy / "model.onnx", scratch / "control").output


def judge(program: Path, test: Path, device: str, scratch: Path) -> tuple[str, str]:
    """The kind of outcome, and its reason."""
    imported = import_model(program, test / "model.onnx", scratch / "case")
    said = (imported.errors + imported.output).splitlines()[0]
    if imported.status == 3 and "stored output" in said:
        return "the reference differs, and kcheck says so", said
    if imported.status == 3:
        return (
            ("not supported", said.partition(": ")[2])
            if "not supported:" in said
            else ("no kernel to run", "")
        )
    if imported.status != 0:
        return "REFUSED", said
    done = run_case(program, test / "model.onnx", scratch / "out", "-d", device, "-j", "1", allow=ANY_STATUS)
    if done.status != 0:
        return "FAILED", done.output + done.errors
    details = [line for result in done.results for line in result.get("details", [])]
    if not reference_agrees(test, scratch / "case/outputs"):
        return "PASSED WRONGLY", "the reference is not within ONNX's tolerance"
    agreed = sum("agrees with the stored output" in line for line in details)
    if agreed < len(list(test.glob("test_data_set_0/output_*"))):
        return "passed, with an output that no kernel writes", ""
    if not objects_to_spoilt_output(program, test, scratch):
        return "PASSED WRONGLY", "a spoilt output went unnoticed"
    return "agrees", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kcheck", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", default="", help="only the tests that match this regular expression")
    parser.add_argument("--data", type=Path, default=DATA, help="a folder of KIND/TEST/model.onnx")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    missing = []
    for model in sorted(options.data.glob("*/*/model.onnx")):
        name = str(model.parent.relative_to(options.data))
        if not re.search(options.only, name):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            kind, reason = judge(options.kcheck.resolve(), model.parent, options.device, Path(scratch))
        tally[kind] += 1
        if kind != "agrees":
            print(f"{name}: {kind}: {reason}", flush=True)
            missing += [name] if MUST_AGREE.match(name) or kind.isupper() else []
    print("\n| outcome | tests |\n|---|---|")
    for kind, count in tally.most_common():
        print(f"| {kind} | {count} |")
    if missing:
        print("\nThese must not be so:", *missing)
    return 1 if missing or tally["agrees"] < (1 if options.only else WANTED) else 0


if __name__ == "__main__":
    sys.exit(main())
