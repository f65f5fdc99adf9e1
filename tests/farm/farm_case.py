"""What the farm's tests share. $KCHECK is the program under test."""

import contextlib
import json
import os
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lab import PATIENCE, Board, Launch, Sshd, running, sshd_in

KCHECK = Path(os.environ["KCHECK"]).resolve()
ROOT = Path(__file__).resolve().parents[2]
RUN = ["run", "case.yaml", "--farm", "farm.yaml", "--out", "out"]


def once(action: Callable[[Launch], object]) -> Callable[[Launch], object]:
    left = [action]
    return lambda launch: left and left.pop()(launch)


class FarmCase(unittest.TestCase):
    sshd: Sshd

    @classmethod
    def setUpClass(cls) -> None:
        cls.sshd = cls.enterClassContext(sshd_in(Path(cls.enterClassContext(tempfile.TemporaryDirectory()))))

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.boards: list[Board] = []
        self.environment = os.environ | {"XDG_CACHE_HOME": str(self.sshd.folder / "host"), "KCHECK_FARM": ""}

    def board(self, name: str, **settings: Any) -> Board:
        """A setting of None is left out of the farm file."""
        board = self.enterContext(Board(self.folder / name, self.sshd, KCHECK.parent))
        board.settings |= settings
        self.boards.append(board)
        return board

    def near_board(self, name: str, **settings: Any) -> Board:
        """Behind a prefix, where the link does not matter: each login costs time."""
        return self.board(name, **{"ssh": None, "prefix": ["env"]} | settings)

    def write_farm(self) -> None:
        boards = [{k: v for k, v in board.settings.items() if v is not None} for board in self.boards]
        (self.folder / "farm.yaml").write_text(json.dumps({"boards": boards}))

    def write_case(self, *tests: dict[str, Any]) -> None:
        (self.folder / "case.yaml").write_text(json.dumps({"tests": tests}))

    def start(self, *words: str) -> contextlib.AbstractContextManager["subprocess.Popen[str]"]:
        if self.boards:
            self.write_farm()
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return running([KCHECK, *words], cwd=self.folder, env=self.environment, **streams)

    def kcheck(self, status: int, *words: str) -> str:
        with self.start(*words) as process:
            printed = process.communicate(timeout=PATIENCE)[0]
        self.assertEqual(process.returncode, status, printed)
        return printed

    def run_case(self, status: int, *words: str, device: str = "rk") -> str:
        return self.kcheck(status, *RUN, "--device", device, *words)

    def results(self) -> list[dict[str, Any]]:
        """Also checks that each is there once, and is the journal's last word on its variant."""
        results = json.loads((self.folder / "out/results.json").read_text())["results"]
        journal = map(json.loads, (self.folder / "out/results.jsonl").read_text().splitlines())
        latest = [
            {str((r["test"], r["device"], r.get("knobs"))): (r["status"], r.get("dump")) for r in records}
            for records in (results, journal)
        ]
        self.assertEqual(latest[0], latest[1])
        self.assertEqual(len(latest[0]), len(results))
        return list(results)

    def assert_all_pass(self, count: int) -> None:
        seen = [(result["status"], result["evidence"], result["numerics"]) for result in self.results()]
        self.assertEqual(seen, [("pass", "observed", "checked")] * count)

    def move_to_namespace(self, board: Board, mounts: str) -> Path:
        """Reaches the board by a prefix, in a view of the files of its own. Returns that view's root."""
        script = f"{mounts} && echo ready && exec cat"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holder = self.enterContext(running(["unshare", "-rm", "sh", "-c", script], cwd=board.folder, **pipes))
        if not holder.stdout.readline():
            self.skipTest("this machine allows no user namespaces")
        enter = ["nsenter", "-t", str(holder.pid), "-U", "-m", "--preserve-credentials"]
        board.settings |= {"ssh": None, "prefix": enter}
        return Path(f"/proc/{holder.pid}/root")
