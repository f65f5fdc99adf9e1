#!/usr/bin/python3
"""Counts the seeded faults that a run catches, or its false alarms, at the sizes of real layers.

Each test is a layer, a size, float or half, plain or fast maths, and a kind of reference. `faults` gives
each every fault of kernels.cl; `right` gives each 24 right schedules. The tests are a seeded sample.
With no reference, the faults stand among eight right schedules. `outside.py` has other people's kernels.
"""

import argparse
import itertools
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from layers import LAYERS
from tally import Mutant, Result, Test, print_rates, rounding_of, run

HERE = Path(__file__).resolve().parent
KINDS = ["operator", "kernel", "files", "command", "variants"]
FAULTS = ["none", "last term", "first term", "tail", "off by one", "no barrier", "narrow sum", "formula"]
SCHEDULES = {"WG": [16, 64, 128, 256], "ORDER": [0, 1, 2], "FUSED": [0, 1]}


def make_test(number: int, name: str, kind: str, chance: random.Random, folder: Path) -> Test:
    layer = LAYERS[name]
    sizes, half, fast = chance.choice(layer.sizes), chance.randrange(2), chance.randrange(2)
    element = "half" if half else "float"
    args: list[dict[str, Any]] = [
        {"in": key, "type": element, "shape": shape} for key, shape in layer.inputs.items()
    ]
    reference: dict[str, Any] | None = layer.operator if kind == "operator" else None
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
    } | ({"reference": reference} if reference else {})


def twins_of(test: Test, fault: int, folder: Path) -> list[Test]:
    """The plain kernel with and without the fault, on the test's files, or on dense and on sparse inputs."""
    params, text = test["params"], (HERE / "kernels.cl").read_text()
    layer = next(layer for name, layer in LAYERS.items() if name in params)
    twins = []
    for sparse in [False] if "fill" in test["args"][0] else [False, True]:
        args = [dict(arg) for arg in test["args"]]
        for arg in args[:-1]:
            if "fill" in arg:
                continue
            shape = [params.get(size, size) for size in arg["shape"]]
            values = np.random.default_rng(len(shape) + ord(arg["in"][0])).uniform(-1, 1, shape)
            if sparse:
                values.reshape(-1)[8:-8] = 0
            arg["fill"] = {"file": f"twin-{test['name'].split()[-1]}-{arg['in']}-{sparse}.npy"}
            np.save(folder / arg["fill"]["file"], values.astype("f2" if params["HALF"] else "f4"))
        inputs = [np.load(folder / arg["fill"]["file"]) for arg in args[:-1]]
        expected = layer.compute(*(given.astype(np.float64) for given in inputs)).astype(inputs[0].dtype)
        twins.append(
            {
                "code": f"#define PLAIN\n#define PLAIN_FAULT {fault}\n{text}",
                "params": params,
                "global": ["ROWS"],
                "args": args,
                "reference": {"code": f"#define PLAIN\n{text}", "global": ["ROWS"]},
                "tolerance": rounding_of([expected]),
            }
        )
    return twins


def make_tests(mode: str, count: int, seed: int, folder: Path) -> list[Test]:
    chance = random.Random(seed)
    pairs = [(name, kind) for name in LAYERS for kind in KINDS if kind != "operator" or LAYERS[name].operator]
    chance.shuffle(pairs)
    tests = []
    for number, (name, kind) in enumerate(itertools.islice(itertools.cycle(pairs), count)):
        test = make_test(number, name, kind, chance, folder)
        if mode == "right":
            test["knobs"] = {**SCHEDULES, "FAULT": [0]}
        else:
            chosen = {knob: chance.choice(values) for knob, values in SCHEDULES.items()}
            # A kernel on half tensors may add in half.
            allowed = FAULTS.index("narrow sum") if test["params"]["HALF"] else None
            test["knobs"] = {"FAULT": [fault for fault in range(len(FAULTS)) if fault != allowed]}
            if kind == "variants":
                test["knobs"].update(WG=SCHEDULES["WG"], FUSED=SCHEDULES["FUSED"])
                test["where"] = [
                    f"FAULT == 0 || (WG == {chosen.pop('WG')} && FUSED == {chosen.pop('FUSED')})"
                ]
            test["params"].update(chosen)
        tests.append(test)
    return tests


def mutants_in(tests: list[Test], results: list[Result], folder: Path) -> list[Mutant]:
    failing: dict[tuple[str, int], set[str]] = defaultdict(set)
    for result in results:
        if result["status"] in ("fail", "flaky"):
            failing[result["test"], result["knobs"]["FAULT"]].add(result["device"])
    mutants = []
    for test in tests:
        kind, element = test["name"].split()[:2]
        for fault in test["knobs"]["FAULT"][1:]:
            # A failure counts only where that device passes the kernel without its fault.
            caught = bool(failing[test["name"], fault] - failing[test["name"], 0])
            twins = [] if caught or FAULTS[fault] == "no barrier" else twins_of(test, fault, folder)
            mutants.append(
                Mutant(f"{FAULTS[fault]} in {test['name']}", ("all", kind, element), caught, twins)
            )
    return mutants


def print_right(results: list[Result]) -> bool:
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
        tests = make_tests(options.mode, options.tests, options.seed, folder)
        results = run(options.kcheck, tests, folder, "layers", options.device)
        if options.mode == "faults":
            print_rates(options.kcheck, mutants_in(tests, results, folder), folder)
    return 0 if print_right(results) else 1


if __name__ == "__main__":
    sys.exit(main())
