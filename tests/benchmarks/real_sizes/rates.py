#!/usr/bin/python3
"""Counts the seeded faults that a run catches, or its false alarms, at the sizes of real layers.

Each test is a layer, a size, float or half, plain or fast maths, and a kind of reference. `faults` gives
each every fault of kernels.cl; `right` gives each 24 right schedules. The tests are a seeded sample.
"""

import argparse
import itertools
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from layers import LAYERS

HERE = Path(__file__).resolve().parent
KINDS = ["operator", "kernel", "files", "command"]
FAULTS = ["none", "last term", "first term", "tail", "off by one", "no barrier", "narrow sum", "formula"]
SCHEDULES = {"WG": [16, 64, 128, 256], "ORDER": [0, 1, 2], "FUSED": [0, 1]}


def make_test(number: int, name: str, kind: str, chance: random.Random, folder: Path) -> dict[str, Any]:
    layer = LAYERS[name]
    sizes, half, fast = chance.choice(layer.sizes), chance.randrange(2), chance.randrange(2)
    element = "half" if half else "float"
    args: list[dict[str, Any]] = [
        {"in": key, "type": element, "shape": shape} for key, shape in layer.inputs.items()
    ]
    reference: dict[str, Any] | None = layer.operator
    if kind == "kernel":
        plain = "#define PLAIN\n" + (HERE / "kernels.cl").read_text()
        reference = {"code": plain, "global": ["ROWS"]}
    elif kind == "command":
        files = [f"${{{key}}}" for key in [*layer.inputs, "y"]]
        reference = {"command": [sys.executable, str(HERE / "layers.py"), name, *files]}
    elif kind == "files":
        values = np.random.default_rng(number)
        inputs = []
        for arg in args:
            shape = [sizes.get(size, size) for size in arg["shape"]]
            inputs.append(values.normal(0, 0.5, shape).astype("f2" if half else "f4"))
            arg["fill"] = {"file": f"{number}-{arg['in']}.npy"}
            np.save(folder / arg["fill"]["file"], inputs[-1])
        expected = layer.compute(*(given.astype(np.float64) for given in inputs))
        np.save(folder / f"{number}-y.npy", expected.astype(inputs[0].dtype))
        reference = {"files": {"y": f"{number}-y.npy"}}
    return {
        "name": f"{kind} {element} {name} {sizes['N']} {'fast' if fast else 'plain'} {number}",
        "source": str(HERE / "kernels.cl"),
        "options": "-cl-fast-relaxed-math" if fast else "",
        "params": {name: 1, "HALF": half, **sizes},
        "global": ["ROWS * WG"],
        "local": ["WG"],
        "args": [*args, {"out": "y", "type": element, "shape": layer.output}],
        "reference": reference,
    }


def make_case(mode: str, count: int, seed: int, folder: Path) -> Path:
    chance = random.Random(seed)
    pairs = [(name, kind) for name in LAYERS for kind in KINDS if kind != "operator" or LAYERS[name].operator]
    chance.shuffle(pairs)
    tests = []
    for number, (name, kind) in enumerate(itertools.islice(itertools.cycle(pairs), count)):
        test = make_test(number, name, kind, chance, folder)
        if mode == "right":
            test["knobs"] = {**SCHEDULES, "FAULT": [0]}
        else:
            test["params"].update({knob: chance.choice(values) for knob, values in SCHEDULES.items()})
            # A kernel on half tensors may add in half.
            allowed = FAULTS.index("narrow sum") if test["params"]["HALF"] else None
            test["knobs"] = {"FAULT": [fault for fault in range(len(FAULTS)) if fault != allowed]}
        tests.append(test)
    (folder / "case.yaml").write_text(json.dumps({"tests": tests}))
    return folder / "case.yaml"


def print_faults(results: list[dict[str, Any]]) -> None:
    failing: dict[tuple[str, int], set[str]] = defaultdict(set)
    for result in results:
        devices = failing[result["test"], result["knobs"]["FAULT"]]
        if result["status"] in ("fail", "flaky"):
            devices.add(result["device"])
    made: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    for (test, fault), devices in failing.items():
        if fault == 0:
            continue
        # A failure counts only where that device passes the kernel without its fault.
        found = bool(devices - failing[test, 0])
        if not found:
            print(f"missed: {FAULTS[fault]} in {test}", file=sys.stderr)
        kind, element = test.split()[:2]
        for row in (kind, f"{kind}, {element}", "all"):
            made[row] += 1
            caught[row] += found
    for row in sorted(made):
        print(f"{row}: {caught[row]} of {made[row]} caught ({caught[row] / made[row]:.1%})")


def print_right(results: list[dict[str, Any]]) -> bool:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        if result["knobs"]["FAULT"] != 0:
            continue
        tallies[result["device"]][f"{result['status']} ({result['numerics']})"] += 1
        if result["status"] != "pass":
            print(f"alarm: {result['test']} {result['knobs']}: {result.get('message')}", file=sys.stderr)
    for device, tally in tallies.items():
        print(f"right variants on {device}: {dict(tally)}")
    return all(key.startswith("pass") for tally in tallies.values() for key in tally)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["faults", "right"])
    parser.add_argument("tests", type=int)
    parser.add_argument("kcheck", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--device", action="append", default=[])
    parser.add_argument("--work", type=Path, help="keeps the case and its results here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.work or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        case = make_case(options.mode, options.tests, options.seed, folder)
        devices = [f"--device={device}" for device in options.device]
        command = [options.kcheck, "run", case, "--out", folder / "out", "--probes=0", *devices]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        results = json.loads((folder / "out/results.json").read_text())["results"]
    if options.mode == "faults":
        print_faults(results)
    return 0 if print_right(results) else 1


if __name__ == "__main__":
    sys.exit(main())
