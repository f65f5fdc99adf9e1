"""Farm files, and the ways to a board: ssh, adb, a prefix and labgrid."""

import http.server
import json
import os
import shutil
import stat
import subprocess
import threading
import unittest
from pathlib import Path

from farm_case import KCHECK, ROOT, RUN, FarmCase, once
from lab import PATIENCE, Board, free_port, listens, running, serving, sweep, wait_until

BAD_FILES = {
    "boards:\n- name: a\n  shh: a": "3: unknown key 'shh'; did you mean 'ssh'?",
    "boards:\n- {name: a, ssh: a, adb: a}": "2: a board needs exactly one of 'ssh', 'adb' and 'prefix'",
    "boards:\n- {name: a, ssh: a}\n- {name: A, ssh: b}": "3: two boards are named 'A'",
    "boards:\n- {name: a, ssh: a}\n- {name: b, ssh: b, tags: [a]}": "2: 'a' names a board, and also a kind",
    "boards:\n- {name: gpu, ssh: a}": "2: 'gpu' already means something to --device",
    "boards:\n- {name: a;b, ssh: a}": "2: 'name' must be a name of letters",
    "boards:\n- name: a\n  ssh: -oProxyCommand=x": "3: the board's address must come last",
    "boards:\n- name: a\n  ssh: a\n  reset: power off": "4: 'reset' must be a list of words",
    'boards:\n- {name: a, ssh: a, folder: "a\\nb"}': "2: 'folder' must be a path on one line",
    "boards:\n- {name: a, ssh: a, environment: {a-b: 1}}": "2: 'a-b' is no name for a variable",
    "defaults:\n  slots: 0\nboards:\n- {name: a, ssh: a}": "2: 'slots' must be from 1 to 32",
    "boards: []": "1: a farm has from 1 to 256 boards",
}


class ReachingTest(FarmCase):
    def put_first_on_path(self, folder: Path) -> None:
        self.environment["PATH"] = f"{folder}:{self.environment['PATH']}"

    def test_a_bad_farm_file_is_named_with_its_line(self) -> None:
        for text, message in BAD_FILES.items():
            with self.subTest(text):
                (self.folder / "farm.yaml").write_text(text)
                printed = self.kcheck(2, "devices", "--farm", "farm.yaml")
                self.assertTrue(printed.startswith("farm.yaml:" + message), printed)

    def test_an_unknown_or_changed_host_key_stops_the_run_and_resets_nothing(self) -> None:
        board = self.board("only", reset=["touch", "was-reset"])
        board.settings["ssh"][:0] = ["-o", f"UserKnownHostsFile={self.folder}/known"]
        self.write_case(sweep(1))
        for known in ("", "lab " + (self.sshd.folder / "key.pub").read_text()):
            (self.folder / "known").write_text(known)
            self.assertIn("Host key verification failed", self.run_case(3))
            self.assertEqual((self.folder / "known").read_text(), known)
        self.assertEqual([*board.folder.glob("kcheck-*"), *self.folder.glob("was-reset")], [])

    def test_the_worker_is_copied_once_into_a_private_folder(self) -> None:
        (self.sshd.folder / ".bashrc").write_text("echo Welcome; echo Welcome >&2")
        self.addCleanup((self.sshd.folder / ".bashrc").unlink)
        board = self.board("only")
        self.write_case(sweep(1))
        self.run_case(0)
        (worker,) = board.folder.glob("kcheck-board-*/*/*")
        self.assertEqual(stat.S_IMODE(worker.parents[1].stat().st_mode), 0o700)
        first = worker.stat()
        self.run_case(0)
        self.assertEqual(worker.stat().st_mtime_ns, first.st_mtime_ns)
        os.truncate(worker, 1000)
        self.run_case(0)
        self.assertEqual(worker.stat().st_size, first.st_size)

    def test_an_installed_tree_finds_the_worker_for_another_machine(self) -> None:
        self.near_board("only", arch="vax", reset=["touch", "was-reset"])
        companions = self.folder / "tree/libexec/kcheck"
        (companions / "boards/vax").mkdir(parents=True)
        (self.folder / "tree/bin").mkdir()
        self.write_farm()
        command = [
            shutil.copy(KCHECK, self.folder / "tree/bin"),
            "devices",
            "--farm",
            "farm.yaml",
            "-d",
            "only",
        ]

        def look() -> str:
            done = subprocess.run(
                command, cwd=self.folder, env=self.environment, capture_output=True, text=True
            )
            return done.stdout + done.stderr

        self.assertIn(f"there is no kcheck-worker for vax at {companions}/boards/vax", look())
        (companions / "boards/vax/kcheck-worker").write_bytes(b"\x7fELF" + bytes(60))
        self.assertIn("the worker does not run here", look())
        self.assertFalse((self.folder / "was-reset").exists())
        shutil.copy(KCHECK.parent / "kcheck-worker", companions / "boards/vax")
        self.assertIn("max_work_group_size", look())

    def test_boards_are_listed_and_only_like_ones_share_a_name(self) -> None:
        self.near_board("a", slots=2, tags=["night"])
        self.near_board("odd").environment["OCL_ICD_VENDORS"] = str(KCHECK.parent / "libstand-in-driver.so")
        dead = self.board("dead", kind="pi")
        dead.afflict("off")
        listing = self.kcheck(0, "devices", "--farm", "farm.yaml")
        self.assertRegex(listing, r"\n  a .*Portable Computing Language.*\n +2 slots; kind rk; tags night\n")
        self.assertRegex(listing, r"\n  dead +cannot be reached")
        self.assertTrue(dead.has("off"))

        dead.settings["reset"] = None
        self.write_case(sweep(1))
        self.assertIn("no board of pi is usable", self.run_case(3, device="farm"))
        self.assertEqual([result["device"] for result in self.results()], ["rk", "rk/odd"])
        self.assert_all_pass(2)

    def test_adb_is_asked_for_a_raw_shell_on_that_serial(self) -> None:
        """A stand-in for adb; tests/evidence/farm/real_adb.py has a real adbd."""
        (self.folder / "adb").write_text('#!/bin/sh\n[ "$*" = "-s 0123:AB shell -T sh" ] && exec sh')
        (self.folder / "adb").chmod(0o700)
        self.put_first_on_path(self.folder)
        self.board("phone", ssh=None, adb="0123:AB")
        self.write_case(sweep(2))
        self.run_case(0)
        self.assert_all_pass(2)

    def start_labgrid(self, board: Board) -> None:
        """A coordinator with one place, and an exporter whose power switch cures the board."""
        tools = Path(
            subprocess.check_output([ROOT / "ci/python-env", "labgrid", "labgrid==26.0.1"], text=True).strip()
        )
        (self.folder / "labgrid-client").symlink_to(tools / "labgrid-client")
        self.put_first_on_path(self.folder)
        self.environment["no_proxy"] = "127.0.0.1"

        class Switch(http.server.BaseHTTPRequestHandler):
            def do_PUT(self) -> None:
                if self.rfile.read(1) == b"0":
                    shutil.rmtree(board.ailments)
                self.send_response_only(200)
                self.end_headers()

        switch = http.server.HTTPServer(("127.0.0.1", 0), Switch)
        self.enterContext(serving(switch))
        power = {"model": "rest", "host": f"http://127.0.0.1:{switch.server_port}/{{index}}", "index": 1}
        (self.folder / "resources.yaml").write_text(json.dumps({"rack": {"NetworkPowerPort": power}}))
        place = {"matches": [{"exporter": "*", "group": "rack", "cls": "*"}], "aliases": ["rock"]}
        (self.folder / "places.yaml").write_text(json.dumps({"shelf-1": place}))

        port = free_port()
        self.coordinator = f"127.0.0.1:{port}"
        quiet = {
            "cwd": self.folder,
            "env": self.environment,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.STDOUT,
        }
        self.enterContext(running([tools / "labgrid-coordinator", "-l", self.coordinator], **quiet))
        wait_until(lambda: listens(port))
        self.enterContext(
            running([tools / "labgrid-exporter", "-c", self.coordinator, "resources.yaml"], **quiet)
        )
        wait_until(lambda: "NetworkPowerPort" in self.labgrid("resources"))
        board.settings |= {"reset": None, "labgrid": {"place": "rock", "coordinator": self.coordinator}}

    def labgrid(self, *words: str) -> str:
        command = ["labgrid-client", "-x", self.coordinator, *words]
        return subprocess.check_output(command, env=self.environment, text=True)

    def test_labgrid_lends_a_place_to_one_run_and_gets_it_back_from_a_killed_one(self) -> None:
        board = self.near_board("only")
        self.start_labgrid(board)
        self.write_case(sweep(1))
        reached, released = threading.Event(), threading.Event()
        self.addCleanup(released.set)
        board.on_launch = once(lambda _: (reached.set(), released.wait(PATIENCE)))
        with self.start(*RUN, "--device", "rk"):
            self.assertTrue(reached.wait(PATIENCE))
            board.settings["labgrid"]["wait"] = 0
            refused = self.kcheck(3, "devices", "--farm", "farm.yaml", "--device", "rk")
            self.assertIn("the labgrid place shelf-1 was not free", refused)
            self.assertIn("shelf-1", self.labgrid("who"))

        board.settings["labgrid"]["wait"] = PATIENCE
        board.on_launch = once(lambda _: board.afflict("gpu"))
        self.assertIn("reset; healthy again", self.run_case(0))
        self.assert_all_pass(1)
        self.assertEqual(self.labgrid("reservations"), "")


if __name__ == "__main__":
    unittest.main()
