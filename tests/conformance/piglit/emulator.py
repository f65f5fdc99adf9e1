#!/usr/bin/python3
"""Runs piglit's OpenCL program files with piglit's own runner, on pocl and on the emulator.

Installs Debian's piglit where it is missing. pocl's verdicts and both drivers' logs are kept in --work.
"""

import argparse
import os
import shutil
import sys
from collections import Counter
from pathlib import Path

from own_runner import piglit_root, piglit_verdict, program_files

WANTED_SHARE = 0.98


def verdict_on(driver: Path, root: Path, file: Path, work: Path) -> str:
    os.environ["OCL_ICD_VENDORS"] = str(driver)
    return piglit_verdict(root, file, work)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libkcheck-emulator.so")
    parser.add_argument("--work", type=Path, default=Path("build/piglit"))
    parser.add_argument("--first", type=int, help="only this many files, a fair sample")
    options = parser.parse_args()
    root, work = piglit_root(), options.work.resolve()
    shutil.rmtree(work / "emulator", ignore_errors=True)

    pairs: Counter[tuple[str, str]] = Counter()
    for file in program_files(root)[: options.first]:
        theirs = verdict_on(Path("/etc/OpenCL/vendors/pocl.icd"), root, file, work)
        ours = verdict_on(options.library.resolve(), root, file, work / "emulator")
        pairs[theirs, ours] += 1
        if theirs != ours:
            print(f"{file.relative_to(root)}: pocl {theirs}, emulator {ours}", flush=True)
    print("\n| pocl | emulator | files |\n|---|---|---|")
    for (theirs, ours), count in pairs.most_common():
        print(f"| {theirs} | {ours} | {count} |")
    passed_by_pocl = sum(count for (theirs, _), count in pairs.items() if theirs == "pass")
    print(f"\nThe emulator passes {pairs['pass', 'pass']} of the {passed_by_pocl} files that pocl passes.")
    return 0 if passed_by_pocl and pairs["pass", "pass"] >= WANTED_SHARE * passed_by_pocl else 1


if __name__ == "__main__":
    sys.exit(main())
