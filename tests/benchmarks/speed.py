#!/usr/bin/env python3
"""Prints the speed table of docs/speed.md: kcheck beside its peers, as whole processes, taking turns.

It installs the peers itself.
"""

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from runner import ROOT, Command, Environment, caches_in, execute, install, python_with, read_report

HERE = Path(__file__).resolve().parent
PEERS = ["kernel_tuner==1.3.3", "pyopencl==2026.1.5", "pyyaml==6.0.5"]
BLAS_SYMBOL = re.compile(r"gemm|gemv|blas|dscal|ddot")


@dataclass
class Row:
    work: str
    peer: str
    measure: Callable[[], tuple[float, float]]  # Seconds: kcheck's, then the peer's.


class Bench:
    def __init__(self, kcheck: Path, python: str | None, runs: int, scratch: Path) -> None:
        self.kcheck, self.python, self.runs, self.scratch = kcheck, python, runs, scratch

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def debian_pocl(self) -> Environment:
        vendors = self.new_folder()
        (vendors / "pocl.icd").write_text(Path("/etc/OpenCL/vendors/pocl.icd").read_text())
        return {"OCL_ICD_VENDORS": str(vendors)}

    def conda_pocl(self) -> Environment:
        prefix = ROOT / "build/envs/pocl"
        if not prefix.exists():
            execute(["micromamba", "create", "-yq", "-p", prefix, "-c", "conda-forge", "pocl-cpu=7.1"])
        return {
            "OCL_ICD_VENDORS": str(prefix / "etc/OpenCL/vendors"),
            "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        }

    def sweep(
        self, name: str, driver: Environment, device: str = "cpu", warm: bool = False
    ) -> tuple[float, float]:
        self.python = self.python or str(python_with("peers", *PEERS))
        out = self.new_folder()
        commands: list[Command] = [
            [self.kcheck, "run", HERE / f"sweeps/{name}.yaml", "--device", device, "--out", out],
            [self.python, HERE / "sweeps/kernel_tuner_sweep.py", name],
        ]
        kept = driver | caches_in(self.new_folder())
        for command in commands if warm else []:
            execute(command, kept)
        turns = [
            [
                execute(command, kept if warm else driver | caches_in(self.new_folder())).seconds
                for command in commands
            ]
            for _ in range(self.runs * (3 if warm else 1))
        ]
        results = read_report(out)["results"]
        assert {(result["status"], result["numerics"]) for result in results} == {("pass", "checked")}
        return statistics.median(turn[0] for turn in turns), statistics.median(turn[1] for turn in turns)

    def other_script(self, *command: str | Path) -> tuple[float, float]:
        figures = json.loads(execute([sys.executable, *command]).output.splitlines()[-1])
        return figures["kcheck"], figures["peer"]

    def own_share(self) -> tuple[float, float]:
        """Processor time by perf's samples: kcheck's own, and the whole run's."""
        install("linux-perf")
        folder = self.new_folder()
        record: Command = ["perf", "record", "-e", "cpu-clock", "-c", "1000000", "-o", folder / "perf", "--"]
        run: Command = [
            self.kcheck,
            "run",
            ROOT / "cases/ssd.yaml",
            "--device",
            "cpu",
            "--out",
            folder / "out",
        ]
        execute(record + run, self.debian_pocl() | caches_in(folder))
        samples = execute(
            ["perf", "script", "-i", folder / "perf", "-F", "comm,ip,sym,dso"]
        ).output.splitlines()

        def is_own(sample: str) -> bool:
            if sample.split()[0] == "kcheck":
                return not BLAS_SYMBOL.search(sample)
            # The driver copies and compares memory too, so this errs against kcheck.
            return (
                sample.endswith("/kcheck-worker)")
                or re.search(r" __mem(move|cpy|cmp|set)", sample) is not None
            )

        return sum(map(is_own, samples)) / 1000, len(samples) / 1000

    def rows(self, gpu: bool) -> list[Row]:
        tuner = "Kernel Tuner"
        if gpu:
            return [
                Row("GEMM, 48 variants, cold, GPU", tuner, lambda: self.sweep("gemm", {}, "gpu")),
                Row("GEMM, 540 variants, cold, GPU", tuner, lambda: self.sweep("gemm-wide", {}, "gpu")),
            ]

        def on_debian(name: str, warm: bool = False) -> Callable[[], tuple[float, float]]:
            return lambda: self.sweep(name, self.debian_pocl(), warm=warm)

        return [
            Row("GEMM, 48 variants, cold, Debian's pocl", tuner, on_debian("gemm")),
            Row("GEMM, cold, conda-forge's pocl", tuner, lambda: self.sweep("gemm", self.conda_pocl())),
            Row("GEMM, warm caches", tuner, on_debian("gemm", warm=True)),
            *(
                Row(f"{name}, cold", tuner, on_debian(name))
                for name in ("convolution", "reduction", "stencil")
            ),
            Row(
                "reference and comparison, SSD's layers",
                "NumPy, fp64",
                lambda: self.other_script(HERE / "reference_speed.py", self.kcheck.parent),
            ),
            Row("kcheck's own processor time, cold SSD", "the whole run", self.own_share),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kcheck", type=Path, help="from a build with -DKCHECK_TESTS=ON")
    parser.add_argument(
        "--gpu", action="store_true", help="the GPU's rows instead; it must be the only device"
    )
    parser.add_argument("--only", default="", help="only the rows that match this regular expression")
    parser.add_argument("--runs", type=int, default=3, help="each time is the median of so many")
    parser.add_argument("--python", help="one that has Kernel Tuner already")
    options = parser.parse_args()
    print("| work | against | kcheck | the other | ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for row in Bench(options.kcheck.resolve(), options.python, options.runs, Path(scratch)).rows(
            options.gpu
        ):
            if not re.search(options.only, row.work):
                continue
            ours, theirs = row.measure()
            figures = f"{ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f}×"
            print(f"| {row.work} | {row.peer} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
