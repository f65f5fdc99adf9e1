#!/usr/bin/python3
"""How many public reports of failing kernels does kcheck foresee? usage: score.py KCHECK

Each file in cases/ restates one report: MENDED=0 has the fault and MENDED=1 is its mended twin. A report is
foreseen where the fault is a failure or a risk with one of the file's causes. The causes are model-labelled.
"""

import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

sys.path.append(str(Path(__file__).resolve().parents[2] / "support"))
from runner import ANY_STATUS, run_case

CASES = Path(__file__).resolve().parent / "cases"


@dataclass
class Verdict:
    status: str = "no result"
    cause: str = ""

    def __str__(self) -> str:
        return f"{self.status} {self.cause}".strip()


def run(kcheck: str, case: Path, mended: int) -> Verdict:
    with tempfile.TemporaryDirectory() as out:
        options = ["--set", f"MENDED={mended}", "--probes", "0"]
        ran = run_case(kcheck, case, Path(out), *options, allow=ANY_STATUS)
    if not ran.results:
        print(ran.errors, end="", file=sys.stderr)
        return Verdict()
    return Verdict(ran.results[-1]["status"], ran.results[-1].get("cause") or "")


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    cases = sorted(CASES.glob("*.yaml"))
    foreseen = bad_twins = 0
    for case in cases:
        report = yaml.safe_load(case.read_text())["x-report"]
        fault, twin = (run(sys.argv[1], case, mended) for mended in (0, 1))
        hit = fault.status in ("fail", "risk") and fault.cause in report["causes"]
        foreseen += hit
        bad_twins += twin.status not in ("pass", "built")
        mark = "foreseen" if hit else "MISSED"
        print(f"{mark:9}{case.stem:30}{fault!s:24}twin: {twin!s:18}{report['address']}")
    print(f"{foreseen} of {len(cases)} foreseen; {bad_twins} twins did not pass")
    return 0


if __name__ == "__main__":
    sys.exit(main())
