"""A folder of report pages with an index, which several batches may share."""

from collections.abc import Callable, Sequence
from pathlib import Path

from rawmsa_hooks import Prediction
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin._util.guard import refuse_foreign
from rawmsa_plugin.batch.jobs import Job
from rawmsa_plugin.batch.ledger import claim_names, ledger
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.reports.content import Content, gather
from rawmsa_plugin.reports.page import SIGNATURE, VIEWER_FILE, has_viewer, index_page, prediction_page, viewer_script


def write_pages(sources: Sequence[str], folder: Path, content_of: Callable[[str], Content], reporter: Reporter) -> None:
    """Write a page for each stored prediction, and list them in ``index.html`` after those of earlier batches."""
    index = folder / "index.html"
    refuse_foreign(index, SIGNATURE)

    def write_page(job: Job) -> tuple[str, tuple[str, dict[str, str]]]:
        page, content = f"pages/{job.name}.html", content_of(job.sources[0])
        _write(folder / page, content, shares_viewer=True)
        return page, (job.name, {"Query": content.prediction.name} | content.facts())

    written = dict(
        reporter.each(claim_names(folder, "page-names", sources, [".html"], by_chain=False), write_page, "page")
    )
    if written:
        with ledger(folder, "pages") as pages:
            pages.update(written)
            write_whole(index, index_page({page: entry for page, entry in pages.items() if (folder / page).exists()}))


def write_page_beside(prediction: Prediction, model: Path | None, page: Path, shares_viewer: bool) -> None:
    """Write the page of a prediction and its model among their other files."""
    _write(page, gather(prediction, model=model), shares_viewer)


def _write(page: Path, content: Content, shares_viewer: bool) -> None:
    refuse_foreign(page, SIGNATURE)
    viewer = page.with_name(VIEWER_FILE)
    if (
        shares_viewer
        and has_viewer(content)
        and not (viewer.exists() and viewer.read_bytes() == viewer_script().encode())
    ):
        write_whole(viewer, viewer_script())
    write_whole(page, prediction_page(content, shares_viewer))
