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
from rawmsa_plugin.reports.page import SIGNATURE, index_page, prediction_page


def write_pages(sources: Sequence[str], folder: Path, content_of: Callable[[str], Content], reporter: Reporter) -> None:
    """Write a page for each stored prediction, and list them in ``index.html`` after those of earlier batches."""
    index = folder / "index.html"
    refuse_foreign(index, SIGNATURE)

    def write_page(job: Job) -> tuple[str, tuple[str, dict[str, str]]]:
        page, content = f"pages/{job.name}.html", content_of(job.sources[0])
        refuse_foreign(folder / page, SIGNATURE)
        write_whole(folder / page, prediction_page(content))
        return page, (job.name, {"Query": content.prediction.name} | content.facts())

    written = dict(reporter.each(claim_names(folder, "page-names", sources, [".html"]), write_page, "page"))
    if written:
        with ledger(folder, "pages") as pages:
            pages.update(written)
            write_whole(index, index_page({page: entry for page, entry in pages.items() if (folder / page).exists()}))


def write_page_beside(prediction: Prediction, model: Path | None, folder: Path, name: str) -> str:
    """Write NAME.html among a prediction's other files, and return that name."""
    page = folder / f"{name}.html"
    refuse_foreign(page, SIGNATURE)
    write_whole(page, prediction_page(gather(prediction)))
    return page.name
