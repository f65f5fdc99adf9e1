"""Runs the CI templates' own kcheck commands on a small project. usage: nightly_test.py KCHECK"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TEMPLATES = Path(__file__).parents[2] / "ci/templates"
CASE = """
tests:
  - name: rectify
    knobs: {STEP: [1, 2, 3]}
    code: |
      kernel void rectify(global const float* x, global float* y) {
        y[get_global_id(0)] = fmax(x[get_global_id(0)], 0.0f) + (STEP == BROKEN);
      }
    params: {BROKEN: %d}
    global: [64]
    args: [{in: x, shape: [64]}, {out: y, shape: [64]}]
    reference: {op: relu}
"""


def commands_of(template: str) -> list[str]:
    return re.findall(r"kcheck (?:run|report) .*", (TEMPLATES / template).read_text())


class NightlyTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.cache = cls.enterClassContext(tempfile.TemporaryDirectory())

    def setUp(self) -> None:
        self.project = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.project / "cases").mkdir()
        (self.project / "kcheck-baseline.yaml").touch()
        self.break_step(3)
        self.program, self.change, night, self.report = commands_of("gitlab-ci.yml")
        self.night = night.replace("--farm farm.yaml", "")

    def break_step(self, step: int) -> None:
        (self.project / "cases/rectify.yaml").write_text(CASE % step)

    def shell(self, command: str, status: int, **variables: str) -> str:
        path = f"{KCHECK.parent}:{os.environ['PATH']}"
        environment = os.environ | variables | {"PATH": path, "XDG_CACHE_HOME": self.cache}
        done = subprocess.run(
            command,
            shell=True,
            cwd=self.project,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def test_both_templates_run_the_same_commands(self) -> None:
        self.assertEqual(commands_of("github-actions.yml"), commands_of("gitlab-ci.yml"))

    def test_only_a_new_failure_fails_a_change(self) -> None:
        self.assertIn("3 new failures", self.shell(self.change, 1))
        update = "kcheck report kcheck-out --out kcheck-out --baseline kcheck-baseline.yaml --update-baseline"
        self.assertIn("3 failures added", self.shell(update, 0))
        self.assertNotIn("FAIL", self.shell(self.change, 0))
        self.break_step(2)
        self.assertIn("3 new failures, 3 fixed, 3 passed", self.shell(self.change, 1))

    def test_a_whole_program_has_its_findings_in_sarif(self) -> None:
        (self.project / "build").mkdir()
        (self.project / "kernels.cl").write_text(
            "\nkernel void f(global int* y) { y[get_global_id(0) + 1] = 0; }\n"
        )
        host = KCHECK.parent / "capture_launcher"
        (self.project / "build/CTestTestfile.cmake").write_text(f"add_test(f {host} ../kernels.cl f)")
        self.shell(self.program, 1)
        [found] = json.loads((self.project / "kcheck-program/findings.sarif").read_text())["runs"][0][
            "results"
        ]
        self.assertEqual(
            found["locations"][0]["physicalLocation"],
            {"artifactLocation": {"uri": "kernels.cl"}, "region": {"startLine": 2}},
        )

    def test_a_night_is_merged_and_a_missing_shard_is_noticed(self) -> None:
        for device in ("cpu", "mali-t860"):
            self.shell(self.night, 1, DEVICE=device, SHARD="1")
            self.shell(self.night, 0, DEVICE=device, SHARD="2")
        self.assertIn("2 new failures, 4 passed", self.shell(self.report, 1))
        merged = json.loads((self.project / "nightly/results.json").read_text())
        self.assertEqual([group["where"] for group in merged["groups"]], ["STEP <= 2"] * 2)
        dumps = [
            self.project / "nightly" / result["dump"] for result in merged["results"] if "dump" in result
        ]
        self.assertEqual([(dump / "repro.c").exists() for dump in dumps], [True, True])

        self.shell(self.report + " --update-baseline", 0)
        baseline = self.project / "kcheck-baseline.yaml"
        baseline.write_text(baseline.read_text().replace('    - "', '    - "older ', 1))
        self.assertIn("the driver of cpu changed from older", self.shell(self.report, 0))
        shutil.rmtree(self.project / "shards/cpu-2")
        self.assertIn("shard 2/2", self.shell(self.report, 3))

    def test_a_baseline_that_is_not_there_is_refused_before_anything_runs(self) -> None:
        self.assertRegex(self.shell("kcheck run cases --baseline none.yaml", 2), "^none.yaml:1: ")
        self.assertFalse((self.project / "kcheck-out").exists())


if __name__ == "__main__":
    KCHECK = Path(sys.argv.pop(1)).resolve()
    unittest.main()
