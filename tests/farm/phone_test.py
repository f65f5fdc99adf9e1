"""`--device adb` with no farm file, and `kcheck ndk`. The phone is this machine, behind a fake adb."""

import json
import os
import signal
import subprocess
import unittest

from farm_case import KCHECK, FarmCase
from lab import PATIENCE, wait_until

SCENARIOS = str(KCHECK.parent / "capture_scenarios")
RUN = ["run", "--device", "adb", "--out", "out", "--"]


class PhoneTest(FarmCase):
    def setUp(self) -> None:
        super().setUp()
        self.phone = self.folder / "phone"
        self.phone.mkdir()
        (self.folder / "tools").mkdir()
        self.environment["PATH"] = f"{self.folder / 'tools'}:{self.environment['PATH']}"
        self.put_tool("adb", f'[ "$*" = "shell -T sh" ] && cd {self.phone} && XDG_CACHE_HOME=$PWD exec sh')

    def put_tool(self, name: str, script: str) -> None:
        (self.folder / "tools" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / "tools" / name).chmod(0o700)

    def verdict(self) -> tuple[str, str]:
        (result,) = self.results()
        return result["status"], result.get("message")

    def test_a_program_is_judged_by_its_launches_and_keeps_its_output(self) -> None:
        script = r'"$0" simple >/dev/null; printf "a\001kcheck-"; sleep 1.1; printf "b\n\000c"'
        words = [KCHECK, *RUN, "sh", "-c", script, SCENARIOS]
        ended = subprocess.run(words, cwd=self.folder, env=self.environment, capture_output=True, check=True)
        self.assertEqual(ended.stdout, b"a\x01kcheck-b\n\x00c")
        self.assertEqual(self.verdict(), ("pass", "1 launch of 1 kernel"))
        self.kcheck(1, *RUN, "sh", "-c", '"$0" refused; exit 1', SCENARIOS)
        self.assertEqual(self.verdict(), ("fail", "a launch failed, and the program exited with status 1"))
        self.assertEqual(list(self.phone.glob("**/recording.*")), [])

    def test_it_is_either_side_of_a_comparison(self) -> None:
        for first, other in ("adb", "emulator"), ("emulator", "adb"):
            self.kcheck(0, "run", "-d", first, "--against", other, "--out", "out", "--", SCENARIOS, "simple")
            self.assertEqual(self.verdict(), ("pass", f"1 launch of 1 kernel; all agree with {other}"))

    def test_a_program_that_launches_nothing_does_not_pass(self) -> None:
        self.kcheck(3, *RUN, "true")
        self.assertEqual(self.verdict(), ("skip", "it ran, but no launch was seen, so nothing was checked"))
        self.assertIn("cannot start ./nowhere", self.kcheck(3, *RUN, "./nowhere"))

    def test_ctrl_c_stops_the_program_and_does_not_run_it_again(self) -> None:
        with self.start(*RUN, "sh", "-c", "echo once >>ran; sleep 1000") as process:
            wait_until((self.phone / "ran").exists)
            os.kill(process.pid, signal.SIGINT)
            printed = process.communicate(timeout=PATIENCE)[0]
        self.assertEqual(process.returncode, 130, printed)
        self.assertEqual((self.phone / "ran").read_text(), "once\n")

    def test_a_library_path_from_env_comes_after_the_recorders(self) -> None:
        words = ["env", "LD_LIBRARY_PATH=mine", "sh", "-c", 'echo "$LD_LIBRARY_PATH"; "$0" simple', SCENARIOS]
        printed = self.kcheck(
            0, "capture", "-d", "adb", "--stand-in", "libOpenCL.so.1", "-o", "model", "--", *words
        )
        self.assertRegex(printed, r"/library-1:mine\n")
        self.assertIn("next: kcheck run model/case.yaml --device adb", printed)
        self.kcheck(0, "run", "model/case.yaml", "--device", "adb", "--out", "out")
        self.assert_all_pass(1)

    def test_every_file_of_the_recording_comes_back(self) -> None:
        # What travels is seen in the stand-in's copy of its output.
        self.put_tool("adb", f"cd {self.phone} && XDG_CACHE_HOME=$PWD sh | tee -a sent")
        script = 'mkdir "$KCHECK_RECORDING/new"; printf 12345 >"$KCHECK_RECORDING/new/a b"; "$0" simple'
        self.kcheck(0, *RUN, "sh", "-c", script, SCENARIOS)
        self.assertIn(b"5 ./new/a b\n12345", (self.phone / "sent").read_bytes())
        self.assertEqual(self.verdict(), ("pass", "1 launch of 1 kernel"))

    def test_its_profile_is_saved(self) -> None:
        self.kcheck(0, "devices", "--device", "adb", "--save", "phone.yaml")
        saved, asked = (
            json.loads(self.kcheck(0, "devices", "-d", name, "--json")) for name in ("phone.yaml", "adb")
        )
        for key in ("max_work_group_size", "local_mem_size", "driver_version"):
            self.assertEqual(saved[key], asked[key])

    def test_it_is_no_part_of_the_farm_and_a_listing_leaves_it_alone(self) -> None:
        self.put_tool("adb", f"touch {self.phone}/asked")
        self.near_board("only")
        self.assertIn("only", self.kcheck(0, "devices", "--farm", "farm.yaml"))
        self.kcheck(0, "devices", "--farm", "farm.yaml", "--device", "farm")
        self.assertFalse((self.phone / "asked").exists())

    def test_several_phones_are_refused(self) -> None:
        self.put_tool("adb", "echo 'adb: more than one device/emulator' >&2; exit 1")
        self.assertIn("choose one with ANDROID_SERIAL", self.kcheck(3, "devices", "--device", "adb"))

    def test_the_command_that_is_named_makes_the_missing_files(self) -> None:
        """The stand-in for CMake gives this machine's own."""
        self.environment |= {
            "XDG_CACHE_HOME": str(self.folder / "cache"),
            "ANDROID_NDK_HOME": str(self.folder / "ndk"),
        }
        self.near_board("only", arch="android-x86_64")
        asking = ["devices", "--farm", "farm.yaml", "--device", "only"]
        self.assertIn("`kcheck ndk --abi x86_64` builds it", self.kcheck(3, *asking))
        self.assertIn("is no Android NDK", self.kcheck(2, "ndk"))
        self.assertIn("did you mean 'arm64-v8a'", self.kcheck(2, "ndk", "--abi", "arm64-v8"))
        (self.folder / "ndk/build/cmake").mkdir(parents=True)
        (self.folder / "ndk/build/cmake/android.toolchain.cmake").touch()
        self.put_tool("cmake", "echo 'no such compiler'; exit 1")
        self.assertIn("no such compiler", self.kcheck(3, "ndk"))
        files = " ".join(
            str(KCHECK.parent / name) for name in ("kcheck-worker", "kcheck-record", "libkcheck-standin.so")
        )
        building = f'mkdir "$2/files"; cp {files} "$2/files"'
        self.put_tool("cmake", f'if [ "$1" = -S ]; then test -f "$2/CMakeLists.txt"; else {building}; fi')
        self.kcheck(0, "ndk", "--abi", "x86_64")
        self.assertIn("max_work_group_size", self.kcheck(0, *asking))


if __name__ == "__main__":
    unittest.main()
