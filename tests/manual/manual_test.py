"""Runs the manual's examples, and checks its options, links and lists.

A block whose first line is a comment with a file's name is that file. In a `console` block, each line after a
`$ command` must be in that command's output. The command must exit with 1 where one of those lines reports a
failure, and else with 0, unless it ends with a comment such as `# exits 3`.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
INDEX = ROOT / "tests/README.md"
KCHECK = Path(sys.argv.pop(1))
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def shell(command, folder):
    environment = os.environ | {"PATH": f"{KCHECK.parent}:{os.environ['PATH']}"}
    return subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def exit_status(command, shown):
    if stated := re.search(r"# exits (\d+)$", command):
        return int(stated[1])
    return int(any(line.startswith(("FAIL", "FLAKY")) for line in shown))


class Manual(unittest.TestCase):
    def run_session(self, session, folder):
        for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
            command, *expected = step.splitlines()
            with self.subTest(command):
                done = shell(command, folder)
                self.assertEqual(done.returncode, exit_status(command, expected), done)
                for line in expected:
                    self.assertIn(line, done.stdout + done.stderr)

    def test_examples_give_what_they_show(self):
        sessions = 0
        for page in PAGES:
            with tempfile.TemporaryDirectory() as folder:
                (Path(folder) / "cases").symlink_to(ROOT / "cases")
                for language, text in BLOCK.findall(page.read_text()):
                    if named := re.match(r"(?:#|//) ([\w-]+\.\w+)\n", text):
                        (Path(folder) / named[1]).write_text(text)
                    if language == "console":
                        self.run_session(text, folder)
                        sessions += 1
        self.assertGreater(sessions, 5)

    def test_every_option_exists(self):
        for page in PAGES:
            for command, rest in re.findall(r"kcheck (\w+)([^`\n|]* --\w[^`\n|]*)", page.read_text()):
                if command == "COMMAND":
                    continue
                known = shell(f"kcheck {command} --help", ROOT).stdout
                for option in re.findall(r" (--\w[\w-]*)", rest.split(" -- ")[0]):
                    self.assertRegex(known, rf"{option}\b", f"{page.name}: kcheck {command}{rest}")

    def test_every_link_leads_somewhere(self):
        for page in [*PAGES, INDEX, ROOT / "CHANGELOG.md"]:
            for path, anchor in re.findall(
                r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())
            ):
                target = page.parent / path if path else page
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_readme_leads_to_every_page(self):
        readme = PAGES[0].read_text()
        self.assertEqual([page.name for page in PAGES[1:] if f"(docs/{page.name}" not in readme], [])

    def test_every_cause_and_profile_is_listed(self):
        causes = re.findall(r'^ +{k\w+, "([\w-]+)"', (ROOT / "core/cause.h").read_text(), re.MULTILINE)
        profiles = [file.stem for file in ROOT.glob("devices/profiles/*.yaml")]
        for names, pages in ((causes, ["results.md"]), (profiles, ["devices.md", "registers.md"])):
            text = "".join((ROOT / "docs" / page).read_text() for page in pages)
            self.assertTrue(names)
            self.assertEqual([name for name in names if f"`{name}`" not in text], [])


if __name__ == "__main__":
    unittest.main(verbosity=2)
