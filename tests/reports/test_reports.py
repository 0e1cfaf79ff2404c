import html
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from rawmsa_hooks import Prediction
from rawmsa_plugin import save_prediction
from rawmsa_plugin.reports.figure import plot

NAME = "</script><script>document.title='run'</script> $\\x{ & ${body}"
HOVER = """
const box = document.getElementById("map").getBoundingClientRect(), cell = (box.width - 48) / 147;
const place = { clientX: box.left + 36 + 78.5 * cell, clientY: box.top + 1 + 67.5 * cell };
document.getElementById("map").dispatchEvent(new PointerEvent("pointermove", place));
"""


@pytest.fixture
def browse(tmp_path):
    """Open a page in Chromium, run a script in it, and return the document."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")

    def document(page, script):
        page.write_text(page.read_text("utf-8") + f"<script>{{{script}}}</script>", "utf-8")
        flags = "headless disable-gpu disable-quic no-first-run dump-dom"
        flags += " disable-background-networking disable-component-update disable-sync"
        command = [
            chromium,
            *(f"--{flag}" for flag in flags.split()),
            f"--user-data-dir={tmp_path / 'profile'}",
            "--window-size=1280,1200",
        ]
        command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
        return subprocess.run([*command, page.as_uri()], capture_output=True, text=True, check=True, timeout=120).stdout

    return document


def test_the_page_shows_values_on_hover_and_keeps_a_name_as_text(rawmsa, browse, prediction, example, tmp_path):
    save_prediction(replace(prediction, name=NAME), tmp_path / "x.npz")
    rawmsa("report", tmp_path / "x.npz", "-o", page := tmp_path / "x.html", "--reference", example.pdb)
    assert not re.search(r"https?:|\bsrc=", re.sub(r'"[A-Za-z0-9+/=]{99,}"', "", page.read_text("utf-8")))
    document = browse(page, HOVER)
    assert html.unescape(re.search("<title>(.*)</title>", document)[1]) == NAME
    tip = re.search(r'id="tip"[^>]*>([^<]*)', document)[1]
    assert re.fullmatch(r"G68 . F79\ncontact (99|100)%\ndistance [56]\.\d Å\nreference 6\.\d Å", tip)


def test_the_index_sorts_by_number(rawmsa, browse, tmp_path):
    for name, length in (("index", 100), ("b#c", 20), ("a", 9)):
        save_prediction(
            Prediction(sequence="M" * length),
            tmp_path / f"{name}.npz",
        )
    (tmp_path / "bad.npz").write_text("?")
    assert rawmsa("report", tmp_path, "-o", tmp_path / "site").status == 1
    document = browse(
        tmp_path / "site" / "index.html", 'const th = document.querySelectorAll("th")[2]; th.click(); th.click();'
    )
    assert re.findall('href="pages/(.*?)"', document) == ["index.html", "b%23c.html", "a.html"]
    assert (tmp_path / "site" / "pages" / "b#c.html").exists()


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_figures(rawmsa, stored, example, tmp_path, suffix, start):
    rawmsa("report", stored, "-o", tmp_path / f"x.{suffix}", "--reference", example.pdb)
    assert (tmp_path / f"x.{suffix}").read_bytes().startswith(start)


def test_a_notebook_shows_a_figure_without_contacts(prediction):
    figure = plot(replace(prediction, name=NAME, contacts=None))
    assert len(figure.axes) == 3
    assert figure._repr_png_().startswith(b"\x89PNG")
