#!/usr/bin/python3
"""Cross-builds the board's files, and runs them on Debian's own pocl for each architecture, under qemu.

usage: emulated.py [aarch64] [armhf]
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[2] / "support"))
from boards import BUILD, lab, run_on_boards, unpack_debian
from runner import ROOT, execute, install

# Debian's name, the GNU triplet and the emulator.
MACHINES = {
    "aarch64": ("arm64", "aarch64-linux-gnu", ["qemu-aarch64", "-cpu", "cortex-a53"]),
    "armhf": ("armhf", "arm-linux-gnueabihf", ["qemu-arm", "-cpu", "cortex-a15"]),
}
MATMUL = {"name": "matmul", "op": "matmul", "inputs": [[24, 40], [40, 32]]}
WRONG = lab.sweep(1, "wrong", knobs={"N": [64]}, reference={"op": "abs"})
HUGE = lab.sweep(1, "huge", knobs={"N": [(1 << 30) + 64]})


def emulated_board(arch: str, folder: Path) -> dict[str, Any]:
    debian, triplet, qemu = MACHINES[arch]
    root = unpack_debian(debian, debian, "pocl-opencl-icd", "ocl-icd-libopencl1")
    libraries = [f"{root}/usr/lib/{triplet}", f"{root}/lib/{triplet}"]
    wrapper = [*qemu, "-L", str(root), "-E", "LD_LIBRARY_PATH=" + ":".join(libraries)]
    # pocl starts a linker for each kernel, and that has to be emulated too.
    linker = [*wrapper, f"{root}/usr/bin/{triplet}-ld.bfd", f"--sysroot={root}"]
    linker.append(f"-L{root}/usr/lib/gcc/{triplet}/12")
    (folder / "ld").write_text(f'#!/bin/sh\nexec {shlex.join(linker)} "$@"\n')
    (folder / "ld").chmod(0o700)
    return {
        "name": arch,
        "prefix": ["env"],
        "arch": arch,
        "wrapper": wrapper,
        "folder": str(folder),
        "silence": 600,
        "environment": {
            "COMPILER_PATH": str(folder),
            "POCL_CACHE_DIR": str(folder / "pocl"),
            "OCL_ICD_VENDORS": f"{root}/etc/OpenCL/vendors/pocl.icd",
        },
    }


def check_run(board: dict[str, Any], folder: Path) -> None:
    tests = [MATMUL, WRONG, *([HUGE] if board["arch"] == "armhf" else [])]
    results = run_on_boards(folder, [board], tests, "--probes", "0", "--build-timeout", "600")
    for result in results:
        print(f"  {result['test']} on {result['driver']}: {result['status']} {result.get('message', '')}")
    assert [result["status"] for result in results] == ["pass", "fail", "error"][: len(tests)]
    assert results[0]["numerics"] == "checked" and results[1]["cause"] == "wrong-result"
    assert all("32-bit" in result["message"] for result in results[2:])


def check_capture(board: dict[str, Any], folder: Path) -> None:
    """Through the layer and through the stand-in; each capture is replayed on this machine."""
    debian, triplet, _ = MACHINES[board["arch"]]
    zig = os.environ.get("ZIG") or next(BUILD.glob("envs/zig/lib/*/site-packages/ziglang/zig"))
    build = [zig, "cc", "-target", f"{triplet}.2.36", "-I", BUILD / "cross" / board["arch"] / "include"]
    loader = BUILD / "debian" / debian / "usr/lib" / triplet / "libOpenCL.so.1"
    source = ROOT / "tests/capture/programs/scenarios.c"
    subprocess.run([*map(str, build), source, loader, "-o", folder / "program"], check=True)
    # The emulator is started again for the program, and must leave it the recorder's library path.
    program = [*board["wrapper"][:-2], folder / "program", "simple"]
    for way in ([], ["--stand-in", "libOpenCL.so.1"]):
        capture = [BUILD / "kcheck", "capture", "--farm", "farm.yaml", "--device", "farm", "--out", "model"]
        print(execute([*map(str, capture), *way, "--", *program], folder=folder).errors, end="")
        print(execute([BUILD / "kcheck", "run", "model/case.yaml", "-d", "cpu"], folder=folder).output)


def main() -> None:
    install("qemu-user")
    for arch in sys.argv[1:] or MACHINES:
        subprocess.run([ROOT / "ci/cross-build", arch], check=True)
        with tempfile.TemporaryDirectory() as scratch:
            board = emulated_board(arch, Path(scratch))
            check_run(board, Path(scratch))
            check_capture(board, Path(scratch))


if __name__ == "__main__":
    main()
