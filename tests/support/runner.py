"""How the scripts of benchmarks/, evidence/ and conformance/ run kcheck and its peers, and what that cost."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

Command = list[str | Path]
Environment = dict[str, str]
Test = dict[str, Any]
Result = dict[str, Any]

# The exit statuses with which `kcheck run` has written its results.
VERDICTS = (0, 1, 3)
# For a script that counts a refusal or a crash like any other outcome.
ANY_STATUS = range(-64, 256)


@dataclass
class Ran:
    status: int
    output: str
    errors: str
    seconds: float
    processor_seconds: float
    largest_bytes: int  # The peak memory of its largest process.
    total_bytes: int  # That of all its processes together, with `watch_memory`.
    report: dict[str, Any] = field(default_factory=dict)  # results.json, after `run_case`.

    @property
    def results(self) -> list[Result]:
        return list(self.report.get("results", []))


def resident_bytes(pid: str) -> int:
    with contextlib.suppress(OSError):
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(resident_bytes, children))
    return 0


def execute(
    command: Sequence[str | Path],
    environment: Mapping[str, str] | None = None,
    *,
    folder: str | Path | None = None,
    allow: Container[int] = (0,),
    watch_memory: bool = False,
) -> Ran:
    """Runs a command with these further variables. A status that is not allowed ends the script."""
    with (
        tempfile.TemporaryFile("w+", errors="replace") as output,
        tempfile.TemporaryFile("w+", errors="replace") as errors,
    ):
        start, total = time.monotonic(), 0
        variables = {**os.environ, **(environment or {})}
        child = subprocess.Popen(command, cwd=folder, env=variables, stdout=output, stderr=errors)
        while watch_memory and not os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            total = max(total, resident_bytes(str(child.pid)))
            time.sleep(0.01)
        _, ending, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - start
        child.returncode = status = os.waitstatus_to_exitcode(ending)
        output.seek(0)
        errors.seek(0)
        processor = usage.ru_utime + usage.ru_stime
        ran = Ran(status, output.read(), errors.read(), seconds, processor, usage.ru_maxrss * 1024, total)
    if status not in allow:
        words = shlex.join(map(str, command))
        sys.exit(f"{words} ended with {status}:\n{ran.output[-4000:]}{ran.errors[-4000:]}")
    return ran


def write_case(path: Path, tests: list[Test]) -> Path:
    path.write_text(json.dumps({"tests": tests}))
    return path


def read_report(out: Path) -> dict[str, Any]:
    return dict(json.loads((out / "results.json").read_text()))


def run_case(
    kcheck: str | Path,
    case: Path,
    out: Path,
    *options: str | Path,
    environment: Mapping[str, str] | None = None,
    allow: Container[int] = VERDICTS,
    watch_memory: bool = False,
) -> Ran:
    """`kcheck run` of a case file or a model, with the results that it wrote."""
    command = [kcheck, "run", case, "--out", out, *options]
    ran = execute(command, environment, allow=allow, watch_memory=watch_memory)
    if ran.status in VERDICTS:
        ran.report = read_report(out)
    return ran


def caches_in(folder: Path) -> Environment:
    """With a new folder, a run is cold. The drivers have caches of their own."""
    return {"XDG_CACHE_HOME": str(folder), "POCL_CACHE_DIR": f"{folder}/pocl", "CUDA_CACHE_DISABLE": "1"}


def install(*packages: str) -> None:
    subprocess.run([ROOT / "ci/install-packages", *packages], check=True)


def python_with(name: str, *packages: str) -> Path:
    """The Python of build/envs/NAME, which has these packages from PyPI."""
    folder = subprocess.check_output([ROOT / "ci/python-env", name, *packages], text=True).strip()
    return Path(folder, "python")
