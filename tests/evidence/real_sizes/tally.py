"""Runs mutants, tells those that no check could tell from the original, and counts what was caught."""

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[2] / "support"))
from runner import run_case, write_case

Test = dict[str, Any]
Result = dict[str, Any]

# A mutant that moves no element by more than this share of itself and of the median is within rounding:
# 4 ulps of a half, 64 of a float.
WITHIN_ROUNDING = {"float16": 2.0**-8, "float32": 2.0**-17}


@dataclass
class Mutant:
    name: str
    rows: tuple[str, ...]
    caught: bool
    # Tests that hold it against the original at `rounding_of`. Where all pass, it is left out.
    twins: list[Test]


def run(kcheck: Path, tests: list[Test], folder: Path, name: str, devices: list[str]) -> list[Result]:
    if not tests:
        return []
    case = write_case(folder / f"{name}.yaml", tests)
    return run_case(
        kcheck, case, folder / name, "--probes=0", *(f"--device={each}" for each in devices)
    ).results


def rounding_of(outputs: list[np.ndarray[Any, Any]]) -> dict[str, float]:
    """The tolerance that stands for WITHIN_ROUNDING. Integers have none."""
    share = min(WITHIN_ROUNDING.get(output.dtype.name, 0.0) for output in outputs)
    sizes = [np.abs(output[np.isfinite(output) & (output != 0)].astype(np.float64)) for output in outputs]
    median = min(float(np.median(each)) if each.size else 0.0 for each in sizes)
    # Below its least normal number, a half's ulp stays the same.
    least = 2.0**-14 if outputs[0].dtype == np.float16 else 0.0
    return {"rel": share, "abs": share * max(median, least)}


def print_rates(kcheck: Path, mutants: list[Mutant], folder: Path) -> None:
    missed = [mutant for mutant in mutants if not mutant.caught]
    twins = [
        {**twin, "name": f"{i} {k}"} for i, each in enumerate(missed) for k, twin in enumerate(each.twins)
    ]
    results = run(kcheck, twins, folder, "twins", ["emulator"])
    moved = {int(result["test"].split()[0]) for result in results if result["status"] != "pass"}
    slight: Counter[str] = Counter()
    for i, mutant in enumerate(missed):
        is_slight = bool(mutant.twins) and i not in moved
        slight.update(mutant.rows if is_slight else ())
        print(f"{'within rounding' if is_slight else 'MISSED'}: {mutant.name}", file=sys.stderr)
    made = Counter(row for mutant in mutants for row in mutant.rows)
    caught = Counter(row for mutant in mutants for row in mutant.rows if mutant.caught)
    for row in sorted(made):
        counted = made[row] - slight[row]
        rate = caught[row] / max(counted, 1)
        print(
            f"{row}: {caught[row]} of {counted} caught ({rate:.1%}); {slight[row]} more are within rounding"
        )
