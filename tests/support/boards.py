"""What the farm's benchmarks share. They use build/kcheck, and the tests' simulated boards."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build"
sys.path.insert(0, str(ROOT / "tests/farm"))
import lab as lab  # noqa: E402


def install(*packages: str) -> None:
    subprocess.run([ROOT / "ci/install-packages", *packages], check=True)


def unpack_debian(name: str, architecture: str, *packages: str) -> Path:
    folder = BUILD / "debian" / name
    subprocess.run([Path(__file__).with_name("unpack-debian"), architecture, folder, *packages], check=True)
    return folder


def run_on_boards(
    folder: Path, boards: list[dict[str, Any]], case: Path | list[dict[str, Any]], *words: str
) -> list[dict[str, Any]]:
    """Runs a case file, or a list of tests, and gives the results."""
    (folder / "farm.yaml").write_text(json.dumps({"boards": boards}))
    if not isinstance(case, Path):
        (folder / "case.yaml").write_text(json.dumps({"tests": case}))
        case = folder / "case.yaml"
    command = [BUILD / "kcheck", "run", case, "--farm", "farm.yaml", "--device", "farm", "--out", "out"]
    done = subprocess.run([*map(str, command), *words], cwd=folder, capture_output=True, text=True)
    print(done.stderr + "\n".join(done.stdout.splitlines()[-1:]), flush=True)
    run = json.loads((folder / "out/results.json").read_text())
    print("".join(f"  {note}\n" for note in run.get("notes", [])), end="")
    return list(run["results"])
