#!/usr/bin/python3
"""Merges 100,000 made-up results from 10 shards against a baseline, and times the page in Chromium.
Then it compares the processor time of merging a tenth of them, as many sweeps and as one.

Needs the packages in ci/packages/test.txt. usage: large_report.py KCHECK [RESULTS]
"""

import itertools
import json
import random
import sys
import tempfile
import time
from pathlib import Path

REPORT_TESTS = Path(__file__).parents[1] / "reports"
sys.path.insert(0, str(REPORT_TESTS))
sys.path.insert(0, str(REPORT_TESTS.with_name("support")))
from browser import open_browser  # noqa: E402
from runner import Command, execute, read_report  # noqa: E402

SHARDS = 10
DEVICES = 5
MOST_BYTES = 10**9
ACTIONS = {
    "search": "byId('search').value = 'layer-7 tile=4'; showMatrix()",
    "clear the search": "byId('search').value = ''; showMatrix()",
    "filter": "document.querySelector('#categories .badge').click()",
    "open a result": "document.querySelectorAll('#matrix .badge')[1].click()",
}


def write_shards(folder: Path, count: int, one_sweep: bool = False) -> list[Path]:
    """One result in ten fails, each with a log of its own of 2 KB; each sweep has a dump."""
    sample = json.loads((REPORT_TESTS / "samples/results.json").read_text())
    failure, passed, _ = sample["results"]
    variants = list(itertools.product((1, 2, 4, 8, 16), (16, 32, 64, 128, 256), (1, 2, 4, 8)))
    noise = random.Random(1)
    shards = [folder / f"shard-{shard + 1}" for shard in range(SHARDS)]
    for shard, out in enumerate(shards):
        out.mkdir(parents=True)
        results = []
        for i in range(shard, count, SHARDS):
            sweep, variant = divmod(i, len(variants))
            rows, group, tile = variants[variant]
            record = passed | {
                "usage": [{"resource": "local-memory", "needed": rows * group * 4, "limit": 32768}]
            }
            if rows == 16 and tile >= 4:
                record = failure | {"log": noise.randbytes(1024).hex(), "dump": f"dumps/{sweep}"}
                (out / record["dump"]).mkdir(parents=True, exist_ok=True)
                (out / record["dump"] / "kernel.cl").write_text(f"// {sweep}\n" + "float x;\n" * 300)
            names = {"test": f"layer-{sweep // DEVICES}", "device": f"board-{sweep % DEVICES}"}
            knobs = {"ROWS": rows, "WG": group, "TILE": tile}
            if one_sweep:
                names, knobs = {"test": "sweep", "device": "board"}, {"SIZE": i}
            results.append(record | names | {"knobs": knobs, "fingerprint": noise.randbytes(16).hex()})
        run = sample | {"shard": shard + 1, "shards": SHARDS, "results": results, "groups": []}
        (out / "results.json").write_text(json.dumps(run))
    return shards


def report(label: str, command: Command) -> int:
    """Returns the peak of memory, in bytes."""
    ran = execute(command, allow=(0, 1))
    print(f"{label}: {ran.seconds:.1f} s, {ran.largest_bytes / 1e6:.0f} MB at most")
    return ran.largest_bytes


def show_growth(kcheck: str, folder: Path, count: int, one_sweep: bool) -> None:
    seconds = []
    for size in (count // 10, count):
        shards = write_shards(folder / str(size), size, one_sweep)
        outs = [folder / f"out-{size}-{run}" for run in range(3)]
        runs = [execute([kcheck, "report", *shards, "--out", out], allow=(0, 1)) for out in outs]
        seconds.append(min(ran.processor_seconds for ran in runs))
    few, many = seconds
    print(f"{folder.name}: a tenth takes {few:.2f} s and all {many:.2f} s, {many / few:.1f} times as long")


def time_page(page: Path) -> None:
    browser = open_browser()
    try:
        start = time.monotonic()
        browser.get(page.as_uri())
        print(f"report.html, {page.stat().st_size / 1e6:.0f} MB, opens in {time.monotonic() - start:.2f} s")
        for name, action in ACTIONS.items():
            script = f"const t = Date.now(); {action}; document.body.offsetTop; return Date.now() - t"
            print(f"{name}: {browser.execute_script(script):.0f} ms")
        assert not browser.get_log("browser")
    finally:
        browser.quit()


def main() -> int:
    kcheck, count = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 100_000
    with tempfile.TemporaryDirectory() as scratch:
        out, baseline = Path(scratch) / "out", ["--baseline", f"{scratch}/baseline.yaml"]
        command: Command = [kcheck, "report", *write_shards(Path(scratch), count), "--out", out]
        peak = max(
            report("merge and update a baseline", [*command, *baseline, "--update-baseline"]),
            report("merge against the baseline", [*command, *baseline]),
            report("merge", command),
        )
        assert len(read_report(out)["results"]) == count
        time_page(out / "report.html")
        show_growth(kcheck, Path(scratch) / "many sweeps", count, False)
        show_growth(kcheck, Path(scratch) / "one sweep", count, True)
    return 0 if peak < MOST_BYTES else 1


if __name__ == "__main__":
    sys.exit(main())
