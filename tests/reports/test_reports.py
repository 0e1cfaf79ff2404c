"""The pages, driven in Chromium as a user would; and the figures."""

import json
import re
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from rawmsa_hooks import Atom, DistanceRestraint, Prediction, Restraints
from rawmsa_plugin import check, fold_ensemble, load_prediction, predict, save_prediction, write_models
from rawmsa_plugin.reports.content import gather
from rawmsa_plugin.reports.figure import plot
from rawmsa_plugin.reports.shown import model_beside

NAME = "</script><script>document.title='run'</script> $\\x{ & ${body}"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def browse(browser):
    """Open a file offline. An error of its scripts, or a request for anything but a file, fails the test."""
    page, problems = browser.new_page(viewport={"width": 1280, "height": 1000}, offline=True), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url))

    def opened(path):
        page.goto(path.as_uri())
        if path.name != "index.html":
            page.wait_for_selector("body[data-ready]")
        return page

    yield opened
    page.close()
    assert not problems


@pytest.fixture(scope="module")
def folded(prediction, tmp_path_factory):
    """A stored prediction with its model beside it, and two known distances, of which the second is false."""
    folder = tmp_path_factory.mktemp("folded")
    bounds = ((67, 78, 9), (20, 60, 5))
    links = (
        DistanceRestraint(first=Atom(i, "CA"), second=Atom(j, "CA"), lower=0, upper=most, weight=0.9, source=NAME)
        for i, j, most in bounds
    )
    save_prediction(
        replace(prediction, name=NAME, known=Restraints(sequence=prediction.sequence, distances=tuple(links))),
        folder / "x.npz",
    )
    write_models(fold_ensemble(prediction, 1), folder / "x.pdb")
    return folder / "x.npz"


@pytest.fixture
def page(rawmsa, browse, folded, example, tmp_path):
    assert rawmsa("report", folded, "-o", tmp_path / "x.htm", "--reference", example.pdb).status == 0
    return browse(tmp_path / "x.htm")


def on_map(page, i, j):
    cell = (page.locator("#map").bounding_box()["width"] - 52) / 147
    return {"x": 38 + (j + 0.5) * cell, "y": 1 + (i + 0.5) * cell}


def test_values_show_on_hover_and_a_name_stays_text(page):
    assert page.title() == NAME
    page.hover("#map", position=on_map(page, 67, 78))
    expected = r"G68 . F79\ncontact (99|100)%\ndistance [56]\.\d Å\nreference 6\.\d Å\nexpected error \d Å"
    assert re.fullmatch(expected, page.inner_text("#tip"))
    page.locator("#sequence .ten span").nth(90).hover()
    assert all(
        each in page.inner_text("#tip") for each in ("Reference structure: helix", "Disorder", "Model confidence")
    )
    assert [row.split()[-1] for row in page.locator("#known span").all_inner_texts()] == [
        "met",
        "met",
        "missed",
        "missed",
    ]


def test_a_click_selects_in_every_view(page):
    plain = page.locator("#viewer").screenshot()
    page.click("#map", position=on_map(page, 67, 78))
    assert page.locator("#sequence .selected").all_inner_texts() == ["G", "F"]
    assert page.locator("#viewer").screenshot() != plain
    page.click("#known tbody tr:last-child")
    assert page.inner_text("#selection").startswith("R21")
    for step in range(-60, 60, 6):  # somewhere along this line is the ribbon
        page.click("#viewer", position={"x": 280 + step, "y": 220})
    assert page.locator("#sequence .selected").count() == 1


def test_the_model_takes_the_colours_of_any_track_and_shows_restraints(page):
    pictures = [page.locator("#viewer").screenshot()]
    for change in (lambda: page.select_option("#colouring", "Accessibility"), lambda: page.check("#show-links")):
        change()
        pictures.append(page.locator("#viewer").screenshot())
    assert len(set(pictures)) == 3


def test_the_tracks_zoom_and_move(page):
    def residue_at_the_left():
        page.hover("#tracks", position={"x": 152, "y": 20})
        return int(page.inner_text("#tip").split()[0][1:])

    assert residue_at_the_left() == 1
    page.click("[data-zoom=tracks] button[aria-label='Zoom in']")
    assert residue_at_the_left() == 37
    page.drag_and_drop("#tracks", "#tracks", source_position={"x": 600, "y": 20}, target_position={"x": 300, "y": 20})
    assert 55 < residue_at_the_left() < 62


def test_the_downloads(page, folded):
    def download(label):
        with page.expect_download() as waiting:
            page.get_by_role("button", name=label, exact=True).click()
        return waiting.value.path().read_bytes()

    assert download("Model") == folded.with_suffix(".pdb").read_bytes()
    assert json.loads(download("Expected error")) == json.loads(folded.with_suffix(".pae.json").read_bytes())
    assert len(download("Residue table").splitlines()) == 148
    assert b"given" in download("Restraint table")
    assert download("Picture of the map").startswith(b"\x89PNG")


def test_a_batch_shares_one_viewer(rawmsa, browse, folded, tmp_path):
    rawmsa("report", folded.parent, "-o", tmp_path)
    page = tmp_path / "pages" / "x.html"
    assert page.stat().st_size < 400_000
    assert "Redistribution and use" in page.with_name("rawmsa-3Dmol.js").read_text("utf-8")
    assert browse(page).locator("#viewer canvas").count() == 1


@pytest.mark.parametrize("suffix", [".pdb", ".cif"])
def test_only_a_predictions_own_model_is_shown(short, tmp_path, suffix):
    own, other = predict(short), predict(short, max_rows=3)
    write_models(fold_ensemble(own, 1, backbone=True), path := tmp_path / f"x{suffix}")
    assert [model_beside(tmp_path / "x.npz", each) for each in (own, other)] == [path, None]
    assert 0 < gather(own, model=path).model.confidence.min() < 100


def test_a_page_without_contacts(rawmsa, browse, prediction, tmp_path):
    save_prediction(replace(prediction, contacts=None), tmp_path / "x.npz")
    rawmsa("report", tmp_path / "x.npz", "-o", tmp_path / "x.html")
    assert browse(tmp_path / "x.html").locator("canvas").count() == 1


def test_the_report_counts_as_check_does(stored, example):
    prediction = load_prediction(stored)
    (found,) = check(prediction, example.pdb)
    assert (
        gather(prediction, example.pdb).facts()["Met in the reference"]
        == f"{found.satisfied} of {len(found.distances)}"
    )


def test_a_capped_depth_is_a_lower_bound(prediction):
    run = replace(prediction.provenance[0], rows_read=9000, rows_kept=2048, effective_depth=2048.0)
    capped = Prediction(sequence=prediction.sequence, ss=replace(prediction.ss, provenance=(run,)))
    assert gather(capped).facts()["Effective depth"] == "2048 or more"


def test_the_index_sorts_by_number(rawmsa, browse, tmp_path):
    for name, length in (("index", 100), ("b#c", 20), ("a", 9)):
        save_prediction(
            Prediction(sequence="M" * length),
            tmp_path / f"{name}.npz",
        )
    (tmp_path / "bad.npz").write_text("?")
    assert rawmsa("report", tmp_path, "-o", tmp_path / "site").status == 1
    page = browse(tmp_path / "site" / "index.html")
    page.locator("th").nth(2).dblclick()
    document = page.content()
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
