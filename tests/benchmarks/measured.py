#!/usr/bin/python3
"""measured.py COMMAND...: prints, as JSON, its seconds and the peak memory of all its processes."""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path


def resident_bytes(pid: str) -> int:
    with contextlib.suppress(OSError):
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(resident_bytes, children))
    return 0


def main() -> int:
    start, peak = time.monotonic(), 0
    process = subprocess.Popen(sys.argv[1:], stdout=sys.stderr)
    while process.poll() is None:
        peak = max(peak, resident_bytes(str(process.pid)))
        time.sleep(0.01)
    print(json.dumps({"seconds": time.monotonic() - start, "bytes": peak}))
    return process.returncode


if __name__ == "__main__":
    sys.exit(main())
