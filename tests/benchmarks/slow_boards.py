#!/usr/bin/python3
"""Times one sweep on 1 and on 16 simulated boards behind ssh, on which each variant takes some seconds.

Needs the build of ci/test. usage: slow_boards.py [VARIANTS SECONDS]
"""

import contextlib
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from boards import BUILD, lab, run_on_boards

BOARDS = 16
VARIANTS, SECONDS_FOR_VARIANT = map(int, sys.argv[1:] or (320, 2))
LEAST_SPEED_UP = 12


def dawdle(launch: Any) -> None:
    """A variant is launched several times, and the first pays for all."""
    if [each.items for each in launch.board.launches].count(launch.items) == 1:
        time.sleep(SECONDS_FOR_VARIANT)


def seconds_on(count: int, variants: int, sshd: Any) -> float:
    """The whole command: with new boards, so with the copying of the worker."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        boards = [stack.enter_context(lab.Board(folder / f"b{i}", sshd, BUILD)) for i in range(count)]
        for board in boards:
            board.on_launch = dawdle
        start = time.monotonic()
        results = run_on_boards(folder, [board.settings for board in boards], [lab.sweep(variants)])
        seconds = time.monotonic() - start
    assert [result["status"] for result in results] == ["pass"] * variants
    return seconds


def main() -> int:
    with tempfile.TemporaryDirectory() as home, lab.sshd_in(Path(home)) as sshd:
        seconds_on(1, 1, sshd)  # Fills pocl's cache, or this machine's cores would be what is measured.
        many, one = seconds_on(BOARDS, VARIANTS, sshd), seconds_on(1, VARIANTS, sshd)
    print(f"{VARIANTS} variants: {one:.1f} s on 1 board, {many:.1f} s on {BOARDS}: {one / many:.1f}x")
    return 0 if one / many >= LEAST_SPEED_UP else 1


if __name__ == "__main__":
    sys.exit(main())
