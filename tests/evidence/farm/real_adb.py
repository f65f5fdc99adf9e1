#!/usr/bin/python3
"""Runs a sweep, a crashing kernel and a program through Debian's adb and its adbd for Linux.

Both run in a network namespace of their own. usage: real_adb.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "support"))
from boards import lab, run_on_boards, unpack_debian
from runner import install

PORT = 6555
CRASH = "kernel void crash(global const float* x, global float* y) { *(global volatile int*)8 = 1; }"


def run_inside(root: Path, folder: Path) -> None:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    guard = folder / "no_vsock.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", Path(__file__).with_name("no_vsock.c"), "-o", guard], check=True
    )
    os.environ["HOME"] = str(folder)
    libraries = f"{root}/usr/lib/x86_64-linux-gnu/android:{root}/usr/lib/x86_64-linux-gnu"
    daemon = [
        *("/lib64/ld-linux-x86-64.so.2", "--library-path", libraries, "--preload", guard),
        root / "usr/lib/android-sdk/platform-tools/adbd",
    ]
    with (
        lab.running(daemon, env=os.environ | {"ADBD_PORT": str(PORT), "BEHIND_ADBD": "yes"}),
        lab.running(["adb", "server", "nodaemon"]),
    ):
        lab.wait_until(lambda: lab.listens(PORT) and lab.listens(5037))
        serial = f"127.0.0.1:{PORT}"
        subprocess.run(["adb", "connect", serial], check=True)
        board = {"name": "phone", "adb": serial, "slots": 2, "folder": str(folder), "programs": str(folder)}
        program = {"name": "program", "command": ["sh", "-c", 'test "$BEHIND_ADBD" = yes']}
        tests = [lab.sweep(1, knobs={"N": [1, 2, 1 << 20]}), lab.sweep(1, "crash", code=CRASH), program]
        results = run_on_boards(folder, [board], tests)
    seen = [result.get("cause", result["status"]) for result in results]
    assert seen == ["pass", "pass", "pass", "crash", "pass"], seen


def main() -> None:
    if len(sys.argv) == 1:
        install("adb", "iproute2")
        root = unpack_debian("adbd", "amd64", "-t", "bookworm-backports", "adbd")
        os.execvp("unshare", ["unshare", "-rn", sys.executable, __file__, str(root)])
    assert len(Path("/proc/net/route").read_text().splitlines()) <= 1, "give no argument"
    with tempfile.TemporaryDirectory() as scratch:
        run_inside(Path(sys.argv[1]), Path(scratch))


if __name__ == "__main__":
    main()
