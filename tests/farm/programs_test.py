"""`command:` tests and `kcheck capture` run on the board, and never on the host in its name."""

import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from farm_case import KCHECK, FarmCase
from lab import PATIENCE, Board, sweep, wait_until

HOSTILE = "it's $(touch pwned) `touch pwned` \"; touch pwned; \\n * ü"
SCENARIO = [str(KCHECK.parent / "capture_scenarios"), "simple"]
CAPTURE = ["capture", "--farm", "farm.yaml", "--device", "only", "--out", "model", "--"]


def program(name: str, script: str, *words: str, **more: object) -> dict[str, object]:
    return {"name": name, "command": ["sh", "-c", script, "sh", *words]} | more


class ProgramsTest(FarmCase):
    def board_with_programs(self, name: str = "programs", **settings: object) -> tuple[Board, Path]:
        board = self.board("only", **settings)
        programs = board.folder / name
        programs.mkdir()
        board.settings["programs"] = str(programs)
        return board, programs

    def check_endings(self) -> None:
        self.write_case(
            program("passes", 'test "$ON_BOARD" = yes'),
            program("fails", "echo reason >&2; exit 255"),
            program("dies", "kill -s SEGV $$"),
            program("hangs", "sleep 1000 & sleep 1000", timeout=0.5),
            {"name": "absent", "command": ["./on-the-host"]},
        )
        (self.folder / "on-the-host").symlink_to("/bin/true")
        self.run_case(1)
        results = self.results()
        self.assertEqual(
            [(result["status"], result.get("message")) for result in results],
            [
                ("pass", None),
                ("fail", "the program exited with status 255 at start-up"),
                ("fail", "the program died of SIGSEGV at start-up"),
                ("fail", "the program did not finish in time at start-up"),
                ("skip", "board only lacks ./on-the-host"),
            ],
        )
        self.assertEqual(results[1]["log"].strip(), "reason")

    def assert_replays(self) -> None:
        printed = self.kcheck(
            0, "run", "model/case.yaml", "--farm", "farm.yaml", "--device", "only", "-o", "out"
        )
        self.assertIn("twice", printed)
        self.assert_all_pass(1)
        self.assertEqual(list(self.folder.glob("**/recording.*")), [])

    def test_a_programs_status_is_not_taken_for_that_of_ssh(self) -> None:
        self.board_with_programs()
        self.write_case(program("passes", 'test "$ON_BOARD" = yes'), program("fails", "exit 255"))
        self.run_case(1)
        self.assertEqual([result["status"] for result in self.results()], ["pass", "fail"])

    def test_a_failed_program_says_how_far_it_got(self) -> None:
        self.board_with_programs()
        self.write_case(
            program("late", '"$1" simple; exit 1', SCENARIO[0]),
            program("refused", '"$1" refused; exit 1', SCENARIO[0]),
        )
        self.run_case(1)
        late, refused = self.results()
        self.assertEqual(late["message"], "the program exited with status 1 after launching kernels")
        self.assertEqual(refused["message"], "a launch failed, and the program exited with status 1")
        self.assertEqual(list(self.folder.glob("**/recording.*")), [])

    def test_each_ending_with_busybox_and_with_androids_tools(self) -> None:
        for tools, shell in (("busybox", ["busybox", "sh"]), ("toybox", ["mksh"])):
            with self.subTest(tools):
                self.setUp()
                board, programs = self.board_with_programs(ssh=None)
                listing = subprocess.check_output(
                    [tools, "--list"] if tools == "busybox" else [tools], text=True
                )
                for name in {*listing.split(), "sh"}:
                    (programs / name).symlink_to(shutil.which(shell[0] if name == "sh" else tools))
                # pocl needs ld, and Debian builds toybox without dd.
                path = f"PATH={programs}:/usr/bin"
                board.settings["prefix"] = ["env", path, "ON_BOARD=yes"]
                self.check_endings()
                self.kcheck(0, *CAPTURE, *SCENARIO)
                self.assert_replays()

    def test_a_program_is_skipped_where_the_board_has_no_folder_for_it(self) -> None:
        self.near_board("only")
        self.write_case(program("marks", "touch ran"))
        self.assertIn("gives board only no `programs:` folder", self.run_case(3))
        self.assertEqual([result["status"] for result in self.results()], ["skip"])
        self.assertFalse((self.folder / "ran").exists())

    def test_hostile_text_stays_text(self) -> None:
        board, programs = self.board_with_programs(
            HOSTILE, folder="~/" + HOSTILE, wrapper=["env", f"W={HOSTILE}"]
        )
        board.environment["E"] = f"{HOSTILE}\n}}\ntouch pwned"
        echo = 'printf "%s|" "$1" "$K" "$E" >seen'
        self.write_case(
            program(HOSTILE, echo, HOSTILE, knobs={"K": [HOSTILE]}), sweep(1) | {"name": "-" + HOSTILE}
        )
        self.run_case(0)
        self.assertEqual((programs / "seen").read_text(), f"{HOSTILE}|{HOSTILE}|{board.environment['E']}|")
        self.kcheck(3, *CAPTURE, "sh", "-c", 'printf %s "$W$0" >seen', HOSTILE)
        self.assertEqual((programs / "seen").read_text(), HOSTILE * 2)
        self.assertTrue((self.sshd.folder / HOSTILE).is_dir())
        self.assertEqual([*self.folder.glob("**/pwned"), *self.sshd.folder.glob("**/pwned")], [])

    def test_capture_runs_on_the_board(self) -> None:
        _, programs = self.board_with_programs()
        (programs / "only-there").symlink_to(SCENARIO[0])
        printed = self.kcheck(7, *CAPTURE, "sh", "-c", './only-there simple; echo "board: $ON_BOARD"; exit 7')
        self.assertIn("board: yes", printed)
        self.assertIn("next: kcheck run model/case.yaml --farm farm.yaml --device only", printed)
        self.assert_replays()
        self.assertIn("cannot start ./nowhere", self.kcheck(3, *CAPTURE, "./nowhere"))

    def test_capture_does_not_fall_back_to_the_host(self) -> None:
        self.board("only", reset=None).afflict("off")
        self.assertIn("only: cannot be reached", self.kcheck(3, *CAPTURE, "touch", "ran"))
        unknown = self.kcheck(2, "capture", "--device", "only", "--out", "model", "--", "touch", "ran")
        self.assertIn("give --farm", unknown)
        self.assertFalse((self.folder / "ran").exists())

    def interrupted_capture(self, status: int, interrupt) -> str:
        board, programs = self.board_with_programs()
        with self.start(*CAPTURE, "sh", "-c", '"$@"; touch launched; sleep 1000', "sh", *SCENARIO) as process:
            wait_until((programs / "launched").exists)
            interrupt(board, process)
            printed = process.communicate(timeout=PATIENCE)[0]
        self.assertEqual(process.returncode, status, printed)
        self.assert_replays()
        return printed

    def test_ctrl_c_stops_the_program_and_keeps_the_capture(self) -> None:
        self.interrupted_capture(
            128 + signal.SIGKILL, lambda _, process: os.kill(process.pid, signal.SIGTERM)
        )

    def test_a_capture_outlives_the_board(self) -> None:
        def take_down(board: Board, _: object) -> None:
            board.afflict("gpu")
            board.cut_link()

        self.assertRegex(
            self.interrupted_capture(3, take_down), "was lost while the program ran: .*healthy again"
        )


if __name__ == "__main__":
    unittest.main()
