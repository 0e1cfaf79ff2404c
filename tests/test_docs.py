"""Run the manual: each page's `sh` and `python` blocks in order, in an empty folder beside the examples."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(sh|python)\n(.*?)```", re.DOTALL)
RUN_BY_CI = ("pip ", "pytest")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_the_commands_work(page, rawmsa, tmp_path, monkeypatch):
    for name in ("examples", "tests"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    variables = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(block, variables)
            continue
        for line in block.replace(" && ", "\n").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "rawmsa":
                done = rawmsa(*arguments)
                assert done.status == 0, done.err
            elif not line.startswith(RUN_BY_CI):
                subprocess.run([sys.executable if program == "python" else program, *arguments], check=True)


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "examples" / "README.md", ROOT / "weights" / "README.md"], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()
