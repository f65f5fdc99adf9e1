"""Measures `kcheck run --time` against Kernel Tuner, and against seeded slowdowns.

Run it with a Python that has kernel_tuner, pyopencl and pyyaml. It exits 1 where a figure misses its target.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
import yaml

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from runner import Command, caches_in, execute, run_case

SWEEPS = Path(__file__).resolve().parent / "sweeps"
TRIALS = 20
# The slowed kernel goes through this much more of its depth, and throws that work away.
SLOWED_SIZE, WASTED_DEPTH = 640, 128
SLOWED_KNOBS = {"WG_X": [8, 16], "WG_Y": [8], "TILE_X": [1, 2], "TILE_Y": [2, 4], "TILE_K": [16]}
DEPTH_LOOP = "for (int depth = 0; depth < n; depth += TILE_K) {"
WASTEFUL_LOOP = """for (int step = -wasted; step < n; step += TILE_K) {
    const int depth = step < 0 ? step + n : step;
    for (int y = 0; y < TILE_Y; ++y)
      for (int x = 0; x < TILE_X; ++x) sums[y][x] = step == 0 ? 0.0f : sums[y][x];"""

Knobs = dict[str, int]
Record = dict[str, Any]


def spelt(knobs: Knobs) -> str:
    return " ".join(f"{name}={value}" for name, value in knobs.items())


def paces(run: Record) -> str:
    found = [result["pace"] for result in run["results"]]
    return f"{found.count('slower')} slower, {found.count('too-noisy')} too noisy, of {len(found)}"


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch, self.start = options, scratch, time.monotonic()
        self.met = True
        kind = cl.device_type.GPU if options.device == "gpu" else cl.device_type.CPU
        self.platform, self.number, self.device = next(
            (i, j, device)
            for i, platform in enumerate(cl.get_platforms())
            for j, device in enumerate(platform.get_devices())
            if device.type & kind
        )
        self.test = yaml.safe_load((SWEEPS / "gemm-wide.yaml").read_text())["tests"][0]
        self.test["source"] = str(SWEEPS / "gemm.cl")
        if options.tiny:
            self.test["knobs"] = SLOWED_KNOBS | {"WG_X": [8], "TILE_X": [1]}

    def report(self, figure: str, met: bool) -> None:
        self.met = self.met and met
        print(f"{'met   ' if met else 'MISSED'} {figure}", flush=True)

    def cold(self) -> dict[str, str]:
        return caches_in(Path(tempfile.mkdtemp(dir=self.scratch)))

    def write_case(self, name: str, test: Record) -> Path:
        path = self.scratch / f"{name}.yaml"
        path.write_text(yaml.safe_dump({"tests": [test]}, sort_keys=False))
        return path

    def kcheck(self, case: Path, environment: dict[str, str], *more: str) -> Record:
        """The run's results.json, with its `seconds`. A case's first run makes its baseline."""
        out, baseline = self.scratch / "out", case.with_suffix(".baseline")
        words = ["--device", self.options.device, "--time", "--baseline", baseline, *more]
        words += [] if baseline.exists() else ["--update-baseline"]
        ran = run_case(self.options.kcheck, case, out, *words, environment=environment, allow=(0, 1))
        run = ran.report
        for result in run["results"]:
            assert (result["status"], result["numerics"]) == ("pass", "checked"), result
            assert "kernel_seconds" in result, run["notes"]
        assert ran.status == any(result.get("pace") == "slower" for result in run["results"])
        return run | {"seconds": ran.seconds}

    def time_again(self, schedules: list[Knobs]) -> list[float]:
        """By neither tool: medians of launches that take turns in one context."""
        n = self.test["params"]["N"]
        context = cl.Context([self.device])
        queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
        values = np.random.default_rng(1).uniform(-1, 1, (n, n)).astype(np.float32)
        buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values) for _ in range(3)]
        source = (SWEEPS / "gemm.cl").read_text()
        options = [[f"-D{name}={value}" for name, value in knobs.items()] for knobs in schedules]
        kernels = [cl.Program(context, source).build(words).gemm for words in options]
        times: list[list[float]] = [[] for _ in schedules]
        for _ in range(2 if self.options.tiny else 20):
            for kernel, knobs, seen in zip(kernels, schedules, times, strict=True):
                sizes = (n // knobs["TILE_X"], n // knobs["TILE_Y"]), (knobs["WG_X"], knobs["WG_Y"])
                for _ in range(10 if self.options.tiny else 100):
                    event = kernel(queue, *sizes, *buffers, np.int32(n))
                    event.wait()
                    seen.append((event.profile.end - event.profile.start) * 1e-9)
        return [statistics.median(seen) for seen in times]

    def against_kernel_tuner(self) -> None:
        case = self.write_case("sweep", self.test)
        runs = [self.kcheck(case, self.cold()) for _ in range(1 if self.options.tiny else 3)]
        walls = ", ".join(f"{run['seconds']:.2f} s" for run in runs)
        print(f"       kcheck, cold, {len(runs[0]['results'])} variants: {walls}")
        words = [case, "--device", self.options.device, "--out", self.scratch / "out"]
        untimed = execute([self.options.kcheck, "run", *words], self.cold())
        print(f"       the same without --time: {untimed.seconds:.2f} s")
        for run in runs[1:]:
            print(f"       the sweep unchanged, against its first run: {paces(run)}", flush=True)
        tuner: Command = [
            sys.executable,
            SWEEPS / "kernel_tuner_sweep.py",
            case,
            str(self.platform),
            str(self.number),
        ]
        tuned = execute(tuner, self.cold())
        their_choice = json.loads(tuned.output.splitlines()[-1])
        theirs, ours = tuned.seconds, statistics.median(run["seconds"] for run in runs)
        figure = f"checking and timing: {ours:.2f} s, Kernel Tuner {theirs:.2f} s, {theirs / ours:.1f}×"
        self.report(figure, theirs >= 5 * ours)

        choices = [run["fastest"][0]["knobs"] for run in runs]
        their_time, *our_times = self.time_again([their_choice, *choices])
        print(f"       Kernel Tuner chose {spelt(their_choice)}: {their_time * 1e6:.2f} µs")
        for knobs, seconds in zip(choices, our_times, strict=True):
            figure = f"kcheck chose {spelt(knobs)}: {seconds * 1e6:.2f} µs, {seconds / their_time - 1:+.1%}"
            self.report(figure, seconds <= 1.05 * their_time)

    def run_slowed(self, slowed: Knobs | None) -> Record:
        """Only a scalar argument differs from one run to the next, so all runs build the same code."""
        size, wasted = (
            (SLOWED_SIZE // 4, WASTED_DEPTH // 4) if self.options.tiny else (SLOWED_SIZE, WASTED_DEPTH)
        )
        source = (SWEEPS / "gemm.cl").read_text()
        assert DEPTH_LOOP in source
        code = source.replace(DEPTH_LOOP, WASTEFUL_LOOP).replace("int n)", "int n, int wasted)")
        is_slowed = " && ".join(f"{name} == {value}" for name, value in slowed.items()) if slowed else "0"
        args = [*self.test["args"], {"scalar": "wasted", "type": "int", "value": f"({is_slowed}) * {wasted}"}]
        test = self.test | {"code": code, "params": {"N": size}, "knobs": self.slowed_knobs(), "args": args}
        del test["source"]
        warm = {"XDG_CACHE_HOME": str(self.scratch / "cache")}
        return self.kcheck(self.write_case("slowed", test), warm, "--jobs", "2")

    def slowed_knobs(self) -> Any:
        return self.test["knobs"] if self.options.tiny else SLOWED_KNOBS

    def against_slowdowns(self) -> None:
        variants = [result["knobs"] for result in self.run_slowed(None)["results"]]
        wanted, choose = 2 if self.options.tiny else TRIALS, random.Random(1).choice
        ratios: list[float] = []
        found = alarms = noisy = 0
        while len(ratios) < wanted and time.monotonic() - self.start < self.options.seconds:
            slowed = choose(variants)
            results = self.run_slowed(slowed)["results"]
            seeded = next(result for result in results if result["knobs"] == slowed)
            ratios.append(seeded["kernel_seconds"]["median"] / seeded["baseline_seconds"]["median"])
            found += [result for result in results if result["pace"] == "slower"] == [seeded]
            unchanged = self.run_slowed(None)["results"]
            alarms += any(result["pace"] == "slower" for result in unchanged)
            noisy += any(result["pace"] == "too-noisy" for result in unchanged)
            for result in [seeded] * (seeded["pace"] != "slower") + [
                r for r in unchanged if r["pace"] != "kept"
            ]:
                print(
                    "      ", result["pace"], result["kernel_seconds"], "against", result["baseline_seconds"]
                )
        trials = len(ratios)
        measured = f"{min(ratios, default=1) - 1:.1%} to {max(ratios, default=1) - 1:.1%} slower"
        figure = f"20% more work in one of {len(variants)} variants ({measured}): found, alone, {found} times"
        self.report(f"{figure} in {trials}", trials == wanted and found >= wanted - 1)
        figure = f"unchanged: {alarms} of {trials} runs raised an alarm; {noisy} called a time too noisy"
        self.report(figure, trials == wanted and alarms == 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kcheck", type=Path)
    parser.add_argument("--device", choices=("gpu", "cpu"), default="gpu")
    parser.add_argument("--only", choices=("tuner", "slowdowns"))
    parser.add_argument("--tiny", action="store_true", help="2 variants and 2 trials, to try the script")
    parser.add_argument("--seconds", type=float, default=335, help="start no trial after this long")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        print(f"{bench.device.name}, driver {bench.device.driver_version}, {os.cpu_count()} cores")
        if options.only != "slowdowns":
            bench.against_kernel_tuner()
        if options.only != "tuner":
            bench.against_slowdowns()
    print(f"all of it took {time.monotonic() - bench.start:.0f} s")
    return 0 if bench.met else 1


if __name__ == "__main__":
    sys.exit(main())
