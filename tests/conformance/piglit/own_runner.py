"""Runs piglit's own cl-program-tester on its program files, and keeps its verdicts."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "support"))
from runner import install

DEADLINE_S = 1800


def piglit_root() -> Path:
    if not any(Path("/usr/lib").glob("*/piglit")):
        install("piglit")
    return next(Path("/usr/lib").glob("*/piglit"))


def program_files(root: Path) -> list[Path]:
    """In a fixed shuffled order, so that any first part is a fair sample."""
    files = sorted([*root.rglob("*.cl"), *root.rglob("*.program_test")])
    random.Random(1).shuffle(files)
    return files


def label(root: Path, file: Path) -> str:
    return str(file.relative_to(root)).replace("/", "@")


def piglit_verdict(root: Path, file: Path, work: Path) -> str:
    """pass, fail, skip, warn, crash or timeout."""
    saved = work / "piglit" / f"{label(root, file)}.json"
    if not saved.exists():
        try:
            done = subprocess.run(
                [root / "bin/cl-program-tester", file],
                cwd=root,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=DEADLINE_S,
                check=False,
            )
            log = done.stdout + done.stderr
            results = re.findall(r'PIGLIT: {"result": "(\w+)"', log)
            verdict = results[-1] if results else "crash"
        except subprocess.TimeoutExpired:
            verdict, log = "timeout", ""
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps({"verdict": verdict, "log": log[-20000:]}))
    return str(json.loads(saved.read_text())["verdict"])
