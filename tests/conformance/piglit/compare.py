#!/usr/bin/python3
"""Compares kcheck's verdict on each of piglit's OpenCL program files with that of piglit's own runner.

Installs Debian's piglit and python3-numpy where they are missing. piglit's verdicts are kept in --work.
"""

import argparse
import importlib.util
import os
import sys
from collections import Counter
from pathlib import Path

from own_runner import label, piglit_root, piglit_verdict, program_files

sys.path.append(str(Path(__file__).resolve().parents[2] / "support"))
from runner import ANY_STATUS, VERDICTS, install, run_case

if importlib.util.find_spec("numpy") is None:
    install("python3-numpy")
    importlib.invalidate_caches()

from convert import CONTROL, NotConvertedError, convert

WANTED_SHARE = 500 / 665


def kcheck_verdict(kcheck: Path, file: Path, folder: Path, tally: Counter[str]) -> tuple[str, str]:
    """The verdict in piglit's words, and the reason where it is not a pass."""
    try:
        case = convert(file, folder)
    except NotConvertedError as error:
        return "not converted", str(error)
    ran = run_case(kcheck, case, folder / "out", "--device", "cpu", "-j", "1", allow=ANY_STATUS)
    if ran.status not in VERDICTS:
        return "refused", ran.errors.strip()
    records = ran.results
    tests = [record for record in records if record["test"] != CONTROL]
    tally["kernel tests"] += len(tests)
    for control in records:
        if control["test"] == CONTROL and control["status"] != "skip":
            tally["controls caught" if control["status"] == "fail" else "controls missed"] += 1
    if all(test["status"] == "skip" for test in tests):
        return "skip", tests[0]["message"]
    for test in tests:
        as_expected = test.get("standing") == "known" or (
            test["status"] in ("pass", "built") and "standing" not in test
        )
        if not as_expected:
            return "fail", f"{test['test']}: {test.get('cause', test['status'])}: {test.get('message', '')}"
    return "pass", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kcheck", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/piglit"))
    parser.add_argument("--first", type=int, help="only this many files, a fair sample")
    parser.add_argument("--only", nargs="*", default=[""], help="only files whose path holds one of these")
    options = parser.parse_args()
    root, work = piglit_root(), options.work.resolve()
    # Both runners use one cache of the driver's builds, which halves the time.
    os.environ.update(POCL_CACHE_DIR=str(work / "pocl"), XDG_CACHE_HOME=str(work / "cache"))
    files = [file for file in program_files(root) if any(part in str(file) for part in options.only)][
        : options.first
    ]

    tally: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for file in files:
        theirs = piglit_verdict(root, file, work)
        ours, reason = kcheck_verdict(
            options.kcheck.resolve(), file, work / "cases" / label(root, file), tally
        )
        pairs[theirs, ours] += 1
        if theirs != ours:
            print(f"{file.relative_to(root)}: piglit {theirs}, kcheck {ours}: {reason}", flush=True)
    print("\n| piglit | kcheck | files |\n|---|---|---|")
    for (theirs, ours), count in pairs.most_common():
        print(f"| {theirs} | {ours} | {count} |")
    same = sum(count for (theirs, ours), count in pairs.items() if theirs == ours)
    print(
        f"\n{same} of {len(files)} the same;", ", ".join(f"{count} {name}" for name, count in tally.items())
    )
    return 0 if files and same >= WANTED_SHARE * len(files) and not tally["controls missed"] else 1


if __name__ == "__main__":
    sys.exit(main())
