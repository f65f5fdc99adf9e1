#!/usr/bin/env python3
"""Times the reference, its bounds and the comparison for SSD's layers, against NumPy in fp64.

Both run in one thread, on the same inputs, and must give the same ranges. A time is the sum over the layers
of the median processor time.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from runner import ROOT, execute, python_with

CASE = ROOT / "cases/ssd.yaml"
RUNS = 3


def output_of(*command: str | Path) -> str:
    return execute(command, {"OPENBLAS_NUM_THREADS": "1"}).output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="configured with -DKCHECK_TESTS=ON")
    program = parser.parse_args().build / "reference_benchmark"
    python = python_with("reference", "numpy==2.2.6", "PyYAML==6.0.2")
    options = ["--benchmark_format=json", "--benchmark_min_time=0", f"--benchmark_repetitions={RUNS}"]
    with tempfile.TemporaryDirectory() as folder:
        timed = json.loads(output_of(program, *options, CASE, folder))["benchmarks"]
        script = Path(__file__).parent / "reference/with_numpy.py"
        theirs = json.loads(output_of(python, script, CASE, folder, str(RUNS)))
    ours = dict.fromkeys(theirs, 0.0)
    for row in timed:
        if row.get("aggregate_name") == "median":
            ours[row["run_name"].split("/")[1]] += row["cpu_time"] / 1e9
    print("| layer | kcheck, ms | NumPy, ms |\n|---|---|---|")
    for name, seconds in ours.items():
        print(f"| {name} | {1000 * seconds:.1f} | {1000 * theirs[name]:.1f} |")
    print(json.dumps({"kcheck": sum(ours.values()), "peer": sum(theirs.values())}))


if __name__ == "__main__":
    main()
