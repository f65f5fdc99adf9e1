"""Opens the page that `kcheck report` writes in a real Chromium. usage: page_test.py KCHECK"""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from browser import open_browser
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

MARKUP = "</script><!--<script><img src=x onerror=\"document.title='ran'\"> /*data*/ größe &amp;"
SOURCE = '#define A 1\n#define B 2\n#line 1 "kernel.cl"\nkernel void f() {\n  local float stage[9];\n}'
SAMPLE = json.loads((Path(__file__).parent / "samples/results.json").read_text())


def finding(file: str, line: int, kernel: str, launch: int) -> dict:
    site = {"file": file, "line": line, "text": "y[i] = 1;"}
    return {"cause": "data-race", "status": "risk", "summary": MARKUP, "sites": [site]} | {
        "kernel": kernel,
        "launch": launch,
    }


PROGRAM = {
    "program": True,
    "findings": [finding("b.cl", 3, "norm", 1), finding("a.cl", 20, "sum", 3), finding("a.cl", 4, "add", 9)],
    "launch_count": 9,
    "launch_order": [
        {"kernel": "norm", "first": 1, "count": 1},
        {"kernel": "sum", "first": 2, "count": 3},
        {"kernel": "norm", "first": 5, "count": 1},
    ],
}


def records() -> list[dict]:
    failure, passed, flake = SAMPLE["results"]
    plain = [passed | {"test": f"plain-{i}", "knobs": {}, "numerics": "unchecked"} for i in range(150)]
    sweep = [
        passed | {"knobs": {"ROWS": rows, "LAYOUT": layout}}
        for rows in (2, 16)
        for layout in ("rows", "tiles")
        if (rows, layout) != (16, "tiles")
    ]
    roomy = passed | {
        "device": "cpu",
        "knobs": failure["knobs"],
        "usage": [{"resource": "local-memory", "needed": 131136, "limit": 262272}],
    }
    points = [{"launch": 2 * i, "kernel": MARKUP, "largest": 4.0**i} for i in range(1, 8)]
    plain[7]["magnitudes"] = {"type": "half", "limit": 65504, "launches_per_point": 2, "points": points}
    marked = flake | dict.fromkeys(("case", "test", "device", "message", "log", "driver"), MARKUP)
    marked |= {"knobs": {"K": MARKUP}, "details": [MARKUP], "dump": "dumps/marked"}
    timed = [
        passed
        | {"test": "timed", "knobs": {"TILE": tile}}
        | {"kernel_seconds": {"median": seconds, "low": seconds, "high": seconds, "runs": 15}}
        for tile, seconds in ((1, 0.003), (2, 0.002))
    ]
    plain[9] |= PROGRAM
    return [*plain, *sweep, *timed, roomy, flake, marked, failure]


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for dump, source in (("row-sum-3f9a1c", SOURCE), ("marked", MARKUP)):
            (scratch / "run/dumps" / dump).mkdir(parents=True)
            (scratch / "run/dumps" / dump / "kernel.cl").write_text(source)
        run = SAMPLE | {"results": records(), "groups": [], "notes": [MARKUP], "shards": 2}
        (scratch / "run/results.json").write_text(json.dumps(run))
        done = subprocess.run(
            [KCHECK, "report", "run", "--out", "out"], cwd=scratch, capture_output=True, check=False
        )
        assert done.returncode == 1, done
        cls.page = Path(shutil.copy(scratch / "out/report.html", scratch / "alone.html"))
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        self.browser.get(self.page.as_uri())

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def find(self, selector: str):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
        return self.browser.execute_script(script, selector)

    def rows(self) -> list[str]:
        return [text.removesuffix("cases/sum.yaml") for text in self.texts("#matrix tbody th")]

    def test_opens_on_the_new_failure_with_its_diagnosis_source_and_log(self) -> None:
        self.assertEqual(self.rows()[0], "row-sum")
        self.assertEqual(self.texts("#detail h2"), ["row-sum on board"])
        self.assertIn("(predicted)", self.find(".verdict").text)
        self.assertIn("fix: ROWS 16 → 2", self.find(".advice").text)
        self.assertIn("where ROWS == 2 || LAYOUT == 'rows'", self.find(".advice").text)
        self.assertEqual(self.texts("#source .named"), ["  local float stage[9];"])
        self.assertEqual(self.texts("#log"), ["two\nlines"])
        self.assertTrue(self.find("#incomplete").is_displayed())
        self.assertIn("shard 2/2", self.find("#notes").text)

    def test_search_and_filters_narrow_the_matrix(self) -> None:
        self.assertEqual(len(self.rows()), 100)
        self.find("#shown .more").click()
        self.assertEqual(len(self.rows()), 154)
        self.find("#categories .new").click()
        self.assertEqual(self.rows(), ["row-sum"])
        self.find("#categories .new").click()
        self.find("#search").send_keys("PLAIN-149")
        self.assertEqual(self.texts("#matrix .badge"), ["pass*"])
        Select(self.find("#device")).select_by_value("cpu")
        self.assertEqual(self.find("#detail").text, "No result matches.")
        self.browser.get(self.page.as_uri())
        self.find("#search").send_keys("rows=16 lines")
        self.assertIn("1 of 159 results", self.find("#shown").text)

    def test_the_map_shows_the_sweep_and_its_cells_can_be_linked_to(self) -> None:
        self.assertEqual(self.texts("#map th"), ["2", "16", "rows", "tiles"])
        self.assertEqual(self.texts("#map .badge"), ["pass", "pass", "pass", "new local-memory"])
        Select(self.find("#axis1")).select_by_value("ROWS")
        self.assertEqual(self.texts("#map .badge"), ["pass ×2", "new 1/2 local-memory"])
        self.find("#map .pass").click()
        self.browser.refresh()
        self.assertEqual(self.texts("#detail p .knob"), ["ROWS=2", "LAYOUT=rows"])

    def test_a_cell_shows_its_cause_and_the_map_shows_times(self) -> None:
        self.assertEqual(self.find("#matrix .new small").text, "local-memory")
        self.find("#search").send_keys("timed")
        self.assertEqual(self.texts("#matrix .badge"), ["pass ×2 2 ms"])
        self.assertIn("fastest right schedule of 2: TILE=2", self.find("#fastest").text)
        self.assertEqual(self.texts("#map .badge"), ["3 ms 1.50×", "2 ms 1.00×"])
        self.find("#times").click()
        self.assertEqual(self.texts("#map .badge"), ["pass 3 ms", "pass 2 ms"])

    def test_bars_compare_the_need_with_each_devices_limit(self) -> None:
        self.assertEqual(
            self.texts("#resources td:last-child")[:2], ["131,136 of 262,272", "131,136 of 32,768"]
        )
        self.assertAlmostEqual(self.find(".used").size["width"], self.find(".bar").size["width"] / 2, delta=1)
        self.assertEqual(len(self.texts(".used.over")), 1)

    def test_the_picture_marks_the_wrong_elements(self) -> None:
        Select(self.find("#cause")).select_by_value("wrong-result")
        pixels = self.browser.execute_script(
            "return [...byId('mismatch').getContext('2d').getImageData(0,0,4,2).data]"
        )
        self.assertEqual([i // 4 for i in range(0, 32, 4) if pixels[i] > pixels[i + 1]], [3, 7])

    def test_the_plot_shows_how_near_each_launch_comes_to_the_limit(self) -> None:
        self.find("#search").send_keys("plain-7")
        self.assertEqual(len(self.texts("#magnitudes circle")), 7)
        self.assertEqual(self.texts("#magnitudes .near"), [f"16,384 in launch 14, kernel {MARKUP}"])
        heights = [dot.location["y"] for dot in self.browser.find_elements(By.CSS_SELECTOR, "circle")]
        self.assertEqual(heights, sorted(set(heights), reverse=True))
        self.assertLess(self.find("#magnitudes .edge").location["y"], heights[-1])
        self.assertIn("at most 25% of the limit", self.find("#magnitudes + *").text)

    def test_a_program_has_its_findings_by_place_and_its_launches_in_order(self) -> None:
        self.find("#search").send_keys("a.cl:20")
        self.assertEqual(self.texts("#detail h3")[:2], ["Findings", "Launches"])
        self.assertEqual(self.texts("#faults .place"), ["a.cl:4", "a.cl:20", "b.cl:3"])
        self.assertEqual(
            self.texts("#launches tr"), ["1normdata-race b.cl:3", "2–4sumdata-race a.cl:20", "5norm"]
        )
        self.assertIn("5 of 9 launches", self.find("#detail").text)
        self.find("#launches .badge").click()
        self.assertEqual(self.texts("#faults [open] .place"), ["a.cl:4", "b.cl:3"])
        self.assertEqual(self.texts("img"), [])

    def test_the_legend_is_in_sight_and_the_source_comes_before_the_bars(self) -> None:
        self.assertLess(self.find("#legend").location["y"], self.find("#matrix").location["y"])
        self.assertLess(self.find("#source").location["y"], self.find("#resources").location["y"])

    def test_names_and_logs_stay_text(self) -> None:
        self.find("#search").send_keys("größe")
        self.assertEqual(self.texts("#detail h2"), [f"{MARKUP} on {MARKUP}"])
        self.assertEqual(self.texts("#log, #source, #notes li:first-child"), [MARKUP] * 3)
        self.assertEqual(self.texts("img"), [])


if __name__ == "__main__":
    KCHECK = Path(sys.argv.pop(1)).resolve()
    unittest.main()
