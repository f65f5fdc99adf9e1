#!/usr/bin/python3
"""Times checked launches on the emulator beside Oclgrind, and the emulator at ten times the size.

Needs a build with -DKCHECK_TESTS=ON, and oclgrind. usage: compare.py BUILD
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

KERNELS = Path(__file__).resolve().parent / "kernels.cl"


@dataclass(frozen=True)
class Case:
    kernel: str
    size: tuple[int, int]
    local: tuple[int, int]
    floats: int = 1

    def times_ten(self) -> "Case":
        return replace(self, size=(10 * self.size[0], self.size[1]))


CASES = [
    Case("convolution", (128, 64), (16, 16)),
    Case("reduction", (32768, 1), (256, 1)),
    Case("scan", (16384, 1), (256, 1)),
    Case("stencil", (256, 256), (16, 16)),
    Case("sort", (4096, 1), (256, 1)),
    Case("image_blur", (128, 128), (16, 16), 4),
    Case("histogram", (32768, 1), (256, 1)),
    Case("bodies", (4096, 1), (64, 1), 4),
]
PRODUCT = Case("product", (256, 256), (16, 16))


@dataclass(frozen=True)
class Run:
    seconds: float  # Of a launch, like processor_seconds.
    processor_seconds: float
    whole_seconds: float
    whole_processor_seconds: float
    peak_bytes: int
    sum: float


def run(build: Path, case: Case, prefix: list[str], options: str, launches: int) -> Run:
    """With several launches, gives the median of all but the first, which compiles."""
    numbers = [*case.size, *case.local, case.floats, launches]
    command = [
        *prefix,
        str(build / "checking_launch"),
        str(KERNELS),
        case.kernel,
        options,
        *map(str, numbers),
    ]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.monotonic()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        whole = time.monotonic() - start
        output.seek(0)
        errors.seek(0)
        if (complaint := errors.read(2000)) or status != 0:
            sys.exit(f"{' '.join(command)}: {complaint}")
        report = json.load(output)
    timed = report["launches"][1:] or report["launches"]
    clock, processor = (statistics.median(times) for times in zip(*timed, strict=True))
    return Run(
        clock, processor, whole, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, report["sum"]
    )


def on_emulator(build: Path, case: Case, launches: int = 12) -> Run:
    return run(build, case, ["env", f"OCL_ICD_VENDORS={build / 'libkcheck-emulator.so'}"], "", launches)


def on_oclgrind(build: Path, case: Case, *, unset: bool) -> Run:
    # Its check for unset values stops on optimised code.
    checks = ["--data-races", "--uninitialized"] if unset else ["--data-races"]
    return run(build, case, ["oclgrind", *checks], "-cl-opt-disable" if unset else "", 1)


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    print("Ratios are by the clock, then by processor time.\n")
    print("| kernel | emulator | Oclgrind, same checks | ratio | races only | ratio | ten times the size |")
    print("|---|---|---|---|---|---|---|")
    ratios: list[list[float]] = []
    for case in CASES:
        ours, larger = on_emulator(build, case), on_emulator(build, case.times_ten())
        cells = [case.kernel, f"{ours.seconds * 1000:.1f} ms"]
        ratios.append([])
        for theirs in (on_oclgrind(build, case, unset=True), on_oclgrind(build, case, unset=False)):
            if not math.isclose(ours.sum, theirs.sum, rel_tol=1e-3):
                sys.exit(f"{case.kernel}: the sums differ: {ours.sum} and {theirs.sum}")
            pair = [theirs.seconds / ours.seconds, theirs.processor_seconds / ours.processor_seconds]
            ratios[-1] += pair
            cells += [f"{theirs.seconds:.1f} s", f"{pair[0]:,.0f}, {pair[1]:,.0f}"]
        growth = larger.processor_seconds / ours.processor_seconds
        cells.append(f"{growth:.1f}x, {ours.peak_bytes / 1e6:.0f} to {larger.peak_bytes / 1e6:.0f} MB")
        print(f"| {' | '.join(cells)} |", flush=True)
    means = [f"{statistics.geometric_mean(column):,.0f}" for column in zip(*ratios, strict=True)]
    print(f"| geometric mean | | | {', '.join(means[:2])} | | {', '.join(means[2:])} | |")

    cold, theirs = on_emulator(build, PRODUCT, 1), on_oclgrind(build, PRODUCT, unset=False)
    print(
        f"\nThe 256^3 product: the emulator's whole process takes {cold.whole_seconds:.2f} s"
        f" ({cold.whole_processor_seconds:.2f} s of processor time), and Oclgrind's launch, races only,"
        f" {theirs.seconds:.1f} s ({theirs.processor_seconds:.1f} s)."
    )


if __name__ == "__main__":
    main()
