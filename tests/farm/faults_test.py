"""Boards fail in every way; a kernel is blamed only for its own faults, and no result is lost or doubled."""

import contextlib
import itertools
import os
import shutil
import signal
import threading
import unittest

from farm_case import KCHECK, RUN, FarmCase, once
from lab import PATIENCE, Launch, sweep, wait_until


def sizes_run(launches: list[Launch]) -> set[int]:
    return {launch.items for launch in launches}


def is_alive(process: int) -> bool:
    with contextlib.suppress(OSError), open(f"/proc/{process}/stat") as stat:
        return stat.read().split()[2] != "Z"
    return False


class FaultsTest(FarmCase):
    def test_work_moves_on_from_a_cut_link_and_a_killed_worker(self) -> None:
        cut, killed = self.board("cut"), self.board("killed")
        cut.on_launch = once(lambda _: cut.cut_link())
        killed.on_launch = once(lambda launch: os.kill(launch.worker, signal.SIGKILL))
        self.write_case(sweep(6))
        printed = self.run_case(0)
        self.assert_all_pass(6)
        self.assertIn("board cut lost a job of case.yaml: rectify: the link to the worker closed", printed)
        self.assertIn("board killed lost a job of case.yaml: rectify: the worker was killed", printed)
        self.assertNotIn("reset", printed)
        self.assertIn(cut.launches[0].items, sizes_run(killed.launches))
        self.assertIn(killed.launches[0].items, sizes_run(cut.launches))

    def test_a_board_that_freezes_is_reset(self) -> None:
        frozen, _ = self.board("frozen", silence=3), self.near_board("well")
        frozen.on_launch = once(lambda _: frozen.afflict("frozen"))
        self.write_case(sweep(4))
        self.assertRegex(
            self.run_case(0), "board frozen: cannot be reached: no answer .*; reset; healthy again"
        )
        self.assert_all_pass(4)

    def test_losing_the_last_board_is_an_error_that_resume_makes_good(self) -> None:
        board = self.board("only", reset=None, boot_timeout=0)
        board.on_launch = lambda launch: launch.items == 2 and board.afflict("off")
        self.write_case(sweep(3))
        self.assertIn("set aside", self.run_case(3))
        self.assertEqual([result["status"] for result in self.results()], ["pass", "error", "error"])

        shutil.rmtree(board.ailments)
        board.on_launch, board.launches = lambda _: None, []
        self.run_case(0, "--resume")
        self.assert_all_pass(3)
        self.assertEqual(sizes_run(board.launches), {2, 3})

    def test_a_broken_gpu_is_not_blamed_on_the_kernel(self) -> None:
        broken, _ = self.near_board("broken", reset=None, slots=2), self.near_board("well")
        broken.on_launch = lambda _: broken.afflict("gpu")
        self.write_case(sweep(6))
        self.assertRegex(self.run_case(0), "board broken: failed its health check: .*; set aside")
        self.assert_all_pass(6)

    def test_a_board_is_timed_with_its_other_slots_empty_and_a_failure_then_is_a_flake(self) -> None:
        board = self.near_board("only", slots=2)
        self.write_case(sweep(3))
        self.run_case(0)
        board.launches.clear()
        board.on_launch = lambda launch: setattr(launch, "refused", launch.items == 3)
        self.assertIn("FLAKY  rectify N=3 on rk", self.run_case(1, "--resume", "--time"))
        seen = [(result["status"], "kernel_seconds" in result) for result in self.results()]
        self.assertEqual(seen, [("pass", True), ("pass", True), ("flaky", False)])
        # A repetition has four launches at least, and no other variant's may come between them.
        passed = (launch.items for launch in board.launches if not launch.refused)
        self.assertGreaterEqual(min(len(list(series)) for _, series in itertools.groupby(passed)), 4)

    def test_a_failure_is_confirmed_on_another_board(self) -> None:
        self.near_board("bad").on_launch = lambda launch: setattr(launch, "refused", True)
        self.near_board("well")
        self.write_case(sweep(1))
        printed = self.run_case(1, "--probes", "0")
        self.assertIn("board bad failed a job of case.yaml: rectify that a like board passed", printed)
        self.assertEqual([result["status"] for result in self.results()], ["flaky"])

    def test_a_full_disk_is_an_error(self) -> None:
        board = self.board("full", reset=None)
        disk = board.folder / "disk"
        disk.mkdir()
        root = self.move_to_namespace(board, "mount -t tmpfs -o size=32m none disk")
        board.settings["folder"] = board.environment["POCL_CACHE_DIR"] = str(disk)

        def fill(_: Launch) -> None:
            with contextlib.suppress(OSError):
                (root / disk.relative_to("/") / "filler").write_bytes(bytes(32 << 20))

        board.on_launch = once(fill)
        self.write_case(sweep(1), sweep(1, "later"))
        self.assertIn("board full: the disk is full", self.run_case(3))
        self.assertEqual([result["status"] for result in self.results()], ["error", "error"])

    def test_a_kernel_that_hangs_keeps_the_new_gpu_lines_of_the_kernel_log(self) -> None:
        board = self.near_board("only")

        def log(_: Launch) -> None:
            with board.kernel_log.open("a") as lines:
                lines.write(f"[{len(board.launches)}.0] mali: job timeout\n[9.0] eth0: link up\n")

        board.on_launch = log
        code = "kernel void spin(global const volatile float* x, global float* y) { while (x[0] < 1e9f); }"
        self.write_case(sweep(1, code=code, timeout=0.3))
        self.run_case(1)
        (result,) = self.results()
        self.assertEqual((result["status"], result["cause"]), ("fail", "timeout"))
        self.assertIn("mali: job timeout", result["log"])
        self.assertNotRegex(result["log"], "eth0|before the run")

    def test_a_kernel_that_takes_boards_down_twice_is_the_failure(self) -> None:
        def take_down(launch: Launch) -> None:
            if (launch.kernel, launch.items) == ("fatal", 2):
                launch.board.afflict("gpu")

        for name in ("a", "b", "c"):
            self.near_board(name).on_launch = take_down
        self.write_case(sweep(2, "fatal", schedule={"N": 2}), sweep(4))
        self.run_case(1)
        fatal, *others = self.results()
        self.assertEqual((fatal["status"], fatal["message"]), ("fail", "it took a board down twice"))
        self.assertEqual(fatal["diagnosis"]["fixes"], [{"N": 1}])
        self.assertEqual([result["status"] for result in others], ["pass"] * 4)
        launches = [(launch.kernel, launch.items) for board in self.boards for launch in board.launches]
        self.assertEqual(launches.count(("fatal", 2)), 2)
        for file in (self.folder / "out" / fatal["dump"]).glob("*.*"):
            self.assertNotIn(str(self.folder).encode(), file.read_bytes())

    def test_a_board_that_restarts_by_itself_went_down(self) -> None:
        board = self.board("only", reset=None)
        boot = board.folder / "boot_id"
        boot.write_text("first")
        self.move_to_namespace(board, "mount --bind boot_id /proc/sys/kernel/random/boot_id")

        def restart(launch: Launch) -> None:
            boot.write_text(str(len(board.launches)))
            os.kill(launch.worker, signal.SIGTERM)

        board.on_launch = restart
        self.write_case(sweep(1))
        self.assertIn("board only: restarted by itself", self.run_case(1))
        self.assertEqual([result["message"] for result in self.results()], ["it took a board down twice"])
        self.assertEqual(len(board.launches), 2)

    def test_a_killed_run_leaves_no_worker_and_resumes(self) -> None:
        board = self.board("only")
        reached, released = threading.Event(), threading.Event()
        board.on_launch = lambda launch: launch.items == 4 and (reached.set(), released.wait(PATIENCE))
        self.write_case(sweep(6))
        with self.start(*RUN, "--device", "rk") as process:
            self.assertTrue(reached.wait(PATIENCE))
            process.kill()
        wait_until(lambda: not is_alive(board.launches[-1].worker))
        released.set()

        board.launches = []
        self.assertIn("3 results came from the run that this one resumes", self.run_case(0, "--resume"))
        self.assert_all_pass(6)
        self.assertEqual(sizes_run(board.launches), {4, 5, 6})

        board.launches = []
        board.environment["OCL_ICD_VENDORS"] = str(KCHECK.parent / "libstand-in-driver.so")
        self.run_case(0, "--resume")
        self.assert_all_pass(6)
        self.assertEqual(sizes_run(board.launches), {1, 2, 3, 4, 5, 6})

    def test_a_job_too_large_for_the_board_says_so(self) -> None:
        board = self.board("small")
        (board.folder / "meminfo").write_text("MemTotal: 8192 kB\n")
        self.move_to_namespace(board, "mount --bind meminfo /proc/meminfo")
        self.write_case(sweep(1, knobs={"N": [4, 1 << 20]}))
        self.run_case(3)
        small, large = self.results()
        self.assertEqual((small["status"], large["status"]), ("pass", "error"))
        self.assertRegex(
            large["message"], r"takes \d+ MiB or more on the board, where a worker can have 8 MiB"
        )
        self.assertEqual(sizes_run(board.launches), {4})


if __name__ == "__main__":
    unittest.main()
