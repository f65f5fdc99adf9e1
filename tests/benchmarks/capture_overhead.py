#!/usr/bin/python3
"""What capture costs a program that repeats a kernel of about 1 ms, and its memory over 100,000 launches.

Needs a build with -DKCHECK_TESTS=ON. usage: capture_overhead.py BUILD [LAUNCHES]
"""

import statistics
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from runner import Command, Ran, execute

MOST_SLOWDOWN = 1.2
MOST_GROWTH_KIB = 1024
RUNS = 3


def measure(command: Command, scratch: Path, turns: int) -> Ran:
    return execute(command, {"XDG_CACHE_HOME": str(scratch), "TURNS": str(turns)})


def main(build: Path, launches: int, scratch: Path) -> bool:
    def program(count: int) -> Command:
        return [build / "capture_scenarios", "repeat", str(count)]

    def captured(count: int, *options: str) -> Command:
        return [build / "kcheck", "capture", "--out", scratch / "case", *options, "--", *program(count)]

    # These fill the driver's cache. Capture adds a build option, so its entry is another.
    for command in (program(1), captured(1)):
        measure(command, scratch, 1)
    turns = 1000
    for _ in range(3):
        seconds = measure(program(500), scratch, turns).seconds - measure(program(1), scratch, turns).seconds
        turns = max(1, round(turns * 0.5 / max(seconds, 0.01)))

    ways = {
        "plain": program(launches),
        "layer": captured(launches),
        "stand-in": captured(launches, "--stand-in", "libOpenCL.so.1"),
    }
    rounds = [
        {way: measure(command, scratch, turns).seconds for way, command in ways.items()} for _ in range(RUNS)
    ]
    times = {way: statistics.median(one[way] for one in rounds) for way in ways}
    print(f"{launches:,} launches of {times['plain'] / launches * 1000:.2f} ms; median of {RUNS}")
    for way, seconds in times.items():
        print(f"  {way:9} {seconds:6.2f} s  {seconds / times['plain']:.3f}x")
    met = max(times.values()) <= MOST_SLOWDOWN * times["plain"]

    print("peak memory of the program, after 1,000 and after 100,000 launches")
    for label, sign in (("equal launches", 1), ("with a step counter", -1)):
        few, many = (
            measure(
                [build / "kcheck-record", scratch / f"r{count}", "--", *program(count)], scratch, 1
            ).largest_bytes
            // 1024
            for count in (sign * 1000, sign * 100_000)
        )
        print(f"  {label:20} {few:,} KiB, {many:,} KiB")
        met = met and many - few <= MOST_GROWTH_KIB
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        count = int(sys.argv[2]) if len(sys.argv) > 2 else 5000
        sys.exit(0 if main(Path(sys.argv[1]).resolve(), count, Path(folder)) else 1)
