#!/usr/bin/env python3
"""Times a confirmed fix against a sweep of the same 1,280 variants, as whole processes with cold caches.

The sweep runs with diagnosis off. Its results are the brute force that each fix is checked against.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from runner import Result, Test, caches_in, run_case, write_case

KNOBS = {
    "ROWS": [1, 2, 4, 8, 16],
    "COLS": [128, 256, 512, 1024],
    "WG": [16, 32, 64, 128],
    "UNROLL": [1, 2, 4, 8],
    "PAD": [0, 1, 2, 3],
}
FAILING = {"ROWS": 16, "COLS": 1024, "WG": 64, "UNROLL": 4, "PAD": 1}
CODE = """
kernel void row_sum(global const float* x, global float* y) {
  local float stage[ROWS][COLS + PAD];
  const int lane = get_local_id(0), first = get_group_id(0) * ROWS;
  float sum = 0.0f;
  for (int base = 0; base < WIDTH; base += COLS) {
    for (int t = lane; t < ROWS * COLS; t += WG)
      stage[t / COLS][t % COLS] = x[(first + t / COLS) * WIDTH + base + t % COLS];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < ROWS)
      for (int c = 0; c < COLS; c += UNROLL)
        for (int u = 0; u < min(UNROLL, MOST_UNROLLED); ++u) sum += stage[lane][c + u];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane < ROWS) y[first + lane] = sum;
}
"""
# The device, and the unrolling past which the kernel drops terms.
FAILURES = {
    "wrong result, one knob": ("cpu", 2),
    "local memory, one knob": ("mali-t860", 8),
    "local memory, two knobs": ("powervr-g6230", 8),
}


def timed_run(kcheck: Path, device: str, test: Test, *options: str) -> tuple[float, list[Result]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        case, cold = write_case(folder / "case.yaml", [test]), caches_in(folder / "cache")
        ran = run_case(
            kcheck, case, folder / "out", "--device", device, *options, environment=cold, allow=[1]
        )
    return ran.seconds, ran.results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kcheck", type=Path)
    parser.add_argument("--only", default="", help="only the failures whose names hold this")
    parser.add_argument("--no-sweep", action="store_true", help="only count the probes")
    options = parser.parse_args()
    kcheck, last = options.kcheck.resolve(), {}
    print("| failure | fixes | probes | to the fix | sweep | gain |\n|---|---|---|---|---|---|")
    for name, (device, most_unrolled) in FAILURES.items():
        if options.only not in name:
            continue
        test = {
            "name": "row-sum",
            "params": {"HEIGHT": 64, "WIDTH": 4096, "MOST_UNROLLED": most_unrolled},
            "knobs": KNOBS,
            "code": CODE,
            "global": ["HEIGHT / ROWS * WG"],
            "local": ["WG"],
            "args": [{"in": "x", "shape": ["HEIGHT", "WIDTH"]}, {"out": "y", "shape": ["HEIGHT"]}],
            "reference": {"op": "reduce_sum", "axis": 1},
        }
        seconds, (result,) = timed_run(kcheck, device, test | {"schedule": FAILING})
        diagnosis = result["diagnosis"]
        assert diagnosis["complete"] and diagnosis["fixes"], diagnosis
        print(
            f"| {name} | {json.dumps(diagnosis['fixes'])} | {diagnosis['probes']} | {seconds:.1f} s |",
            end=" ",
        )
        if options.no_sweep:
            print("not run | |")
            continue
        sweep_seconds, sweep = timed_run(kcheck, device, test, "--probes", "0")
        working = [result["knobs"] for result in sweep if result["status"] in ("pass", "risk")]
        fewest = min(len(knobs.items() - FAILING.items()) for knobs in working)
        assert all(FAILING | fix in working and len(fix) == fewest for fix in diagnosis["fixes"])
        print(f"{sweep_seconds:.0f} s | {sweep_seconds / seconds:.0f}× |", flush=True)
        last = {"kcheck": seconds, "peer": sweep_seconds}
    print(json.dumps(last))
    return 0


if __name__ == "__main__":
    sys.exit(main())
