"""What the scripts that try farms share. They use build/kcheck, and the tests' simulated boards."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from runner import ROOT, Result, Test, run_case, write_case

BUILD = ROOT / "build"
sys.path.insert(0, str(ROOT / "tests/farm"))
import lab as lab  # noqa: E402


def unpack_debian(name: str, architecture: str, *packages: str) -> Path:
    folder = BUILD / "debian" / name
    subprocess.run([ROOT / "ci/unpack-debian", architecture, folder, *packages], check=True)
    return folder


def run_on_boards(folder: Path, boards: list[dict[str, Any]], tests: list[Test], *words: str) -> list[Result]:
    farm, case = folder / "farm.yaml", write_case(folder / "case.yaml", tests)
    farm.write_text(json.dumps({"boards": boards}))
    ran = run_case(BUILD / "kcheck", case, folder / "out", "--farm", farm, "--device", "farm", *words)
    print(ran.errors + "\n".join(ran.output.splitlines()[-1:]), flush=True)
    print("".join(f"  {note}\n" for note in ran.report.get("notes", [])), end="")
    return ran.results
