#!/usr/bin/python3
"""Counts the seeded faults that a run catches in other people's kernels, from folders of `kcheck capture`.

A mutant is one changed token in a captured kernel or in a function that it calls, after preprocessing. Half
are held against the capture's outputs, and half against two right variants. Those that do not build are
dropped, and so are launches whose original does not pass checked. It needs the `zstd` program.
"""

import argparse
import io
import random
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from tally import Mutant, Test, print_rates, rounding_of, run

CHANGES = [
    (r"(?<=[\w)\]] )\+(?= )|(?<=[\w)\]])\+(?=[\w(])", "-"),
    (r"(?<=[\w)\]] )-(?= )|(?<=[\w)\]])-(?=[\w(])", "+"),
    (r"(?<=[)\]] )\*(?= [\w(])|(?<=[\d)\]])\*(?=[\w(])", "+"),
    (r"(?<![<-])<(?![<=])", "<="),
    (r"(?<![<-])<(?![<=])", "+ 1 <"),
    (r"\+=", "="),
    (r"(?<![\w.])\d+\.\d+f\b", r"(\g<0> * 1.01f + 0.001f)"),
    (r"\bbarrier\([^;]*\)", "(void)0"),
]


def preprocessed(test: Test, folder: Path) -> str:
    macros = [word for word in shlex.split(test.get("options", "").replace("-D ", "-D")) if word[:2] == "-D"]
    command = ["cpp", "-P", "-undef", "-x", "c", "-D__OPENCL_VERSION__=120", "-Dcl_khr_fp16", *macros]
    return subprocess.run([*command, folder / test["source"]], capture_output=True, text=True).stdout


def stored_array(file: str) -> np.ndarray[Any, Any]:
    """A capture packs some of its files. With -f, zstd passes the others through."""
    unpacked = subprocess.run(["zstd", "-dcf", file], capture_output=True, check=True).stdout
    return np.asarray(np.load(io.BytesIO(unpacked)))


def bodies(source: str) -> dict[str, tuple[int, int]]:
    """Where each function's body starts and ends."""
    found, depth, start, name = {}, 0, 0, ""
    for brace in re.finditer(r"[{}]", source):
        depth += 1 if brace[0] == "{" else -1
        if brace[0] == "{" and depth == 1:
            head = re.search(r"(\w+)\s*\([^()]*\)\s*$", source[max(0, brace.start() - 4000) : brace.start()])
            start, name = brace.start(), head[1] if head else ""
        elif depth == 0 and name:
            found[name] = (start, brace.end())
    return found


def mutate(source: str, kernel: str, chance: random.Random) -> tuple[str, str] | None:
    spans = bodies(source)
    reached = [kernel] if kernel in spans else []
    for name in reached:
        called = re.findall(r"(\w+)\s*\(", source[slice(*spans[name])])
        reached.extend(dict.fromkeys(each for each in called if each in spans and each not in reached))
    sites = [
        (found, replacement)
        for name in reached
        for pattern, replacement in CHANGES
        for found in re.compile(pattern).finditer(source, *spans[name])
    ]
    if not sites:
        return None
    found, replacement = chance.choice(sites)
    changed = source[: found.start()] + found.expand(replacement)
    return changed + source[found.end() :], " ".join(changed[-50:].split())


def launches_in(folder: Path) -> list[Test]:
    """Each with its source in `code`, and paths that hold anywhere."""
    text = re.sub(r"\bdata/(?=\w+-)", f"{folder}/data/", (folder / "case.yaml").read_text())
    tests = []
    for test in yaml.safe_load(text)["tests"]:
        if "files" not in test.get("reference", {}) or "tolerance" in test:
            continue
        test.update(code=preprocessed(test, folder), params=test.pop("schedule", {}), timeout=30)
        options = re.findall(r"-cl-\S+", test.get("options", ""))
        test.update(name=f"{folder.name} {test['name']}", options=" ".join(options))
        tests.append({key: value for key, value in test.items() if key not in ("source", "knobs")})
    return tests


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mutants", type=int, help="for each capture")
    parser.add_argument("kcheck", type=Path)
    parser.add_argument("captures", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--device", action="append", default=[])
    parser.add_argument("--work", type=Path, help="keeps the cases and their results here")
    options = parser.parse_args()
    chance = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.work or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        tests, twins = [], {}
        for capture in options.captures:
            launches = launches_in(capture.resolve())
            launches = chance.sample(launches, min(len(launches), options.mutants // 2))
            results = run(options.kcheck, launches, folder, "originals", options.device)
            unsound = {r["test"] for r in results if (r["status"], r["numerics"]) != ("pass", "checked")}
            launches = [launch for launch in launches if launch["name"] not in unsound]
            print(f"{capture.name}: {len(launches)} launches; left out: {sorted(unsound)}", flush=True)
            for number in range(options.mutants):
                launch = launches[number % len(launches)]
                if (mutation := mutate(launch["code"], launch["kernel"], chance)) is None:
                    continue
                test = {**launch, "code": mutation[0]}
                outputs = [stored_array(file) for file in launch["reference"]["files"].values()]
                twin = {**test, "tolerance": rounding_of(outputs)}
                kind = chance.choice(["capture", "variants"])
                test.update(name=f"{kind} {launch['name']} {number}", knobs={"FAULT": [2]})
                if kind == "variants":
                    del test["reference"]
                    either = f"#if FAULT == 2\n{mutation[0]}\n#else\n{launch['code']}\n#endif\n"
                    test.update(code=either, knobs={"FAULT": [0, 1, 2]})
                tests.append(test)
                twins[test["name"]] = (twin, mutation[1])
        results = run(options.kcheck, tests, folder, "mutants", options.device)
        mutants = []
        for name, (twin, change) in twins.items():
            own = [result for result in results if result["test"] == name and result["knobs"]["FAULT"] == 2]
            if all(result.get("cause") != "build-error" for result in own):
                caught = any(result["status"] in ("fail", "flaky") for result in own)
                mutants.append(Mutant(f"{name}: {change}", ("all", *name.split()[:2]), caught, [twin]))
        print_rates(options.kcheck, mutants, folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
