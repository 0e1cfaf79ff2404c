"""rawmsa report PREDICTION.npz... -o PAGE.html, FIGURE.png or DIR"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from rawmsa_hooks import InputError
from rawmsa_plugin._util.files import replacing, write_whole
from rawmsa_plugin._util.messages import describe
from rawmsa_plugin.batch.jobs import make_jobs
from rawmsa_plugin.cli import options
from rawmsa_plugin.reports.content import Content, gather
from rawmsa_plugin.reports.page import index_page, prediction_page
from rawmsa_plugin.storage.npz import load_prediction

_FIGURES = (".png", ".svg", ".pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "predictions", metavar="PREDICTION", type=Path, nargs="+", help=".npz files, or folders of them"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="PATH",
        type=Path,
        required=True,
        help="an .html, .png, .svg or .pdf file; or a folder, for pages and an index",
    )
    parser.add_argument("--reference", metavar="FILE", type=Path, help="a structure or a model to mark contacts by")
    parser.add_argument("--chain", metavar="ID", help="the chain of that structure (default: the best match)")
    options.add_selection_options(parser)


def run(arguments: argparse.Namespace) -> int:
    paths = [file for path in arguments.predictions for file in (_stored_in(path) if path.is_dir() else [path])]
    output, suffix = arguments.output, arguments.output.suffix.lower()
    view = arguments.reference, arguments.chain, options.selection(arguments)
    if suffix not in (".html", *_FIGURES):
        return _write_batch(paths, output, lambda path: gather(load_prediction(path), *view))
    if len(paths) > 1:
        raise InputError(f"{output} can show one prediction, and there are {len(paths)}; give a folder as the output")
    if suffix in _FIGURES:
        from rawmsa_plugin.reports.figure import plot

        with replacing(output) as partial:
            plot(load_prediction(paths[0]), *view).savefig(partial)
    else:
        write_whole(output, prediction_page(gather(load_prediction(paths[0]), *view)))
    return 0


def _stored_in(folder: Path) -> list[Path]:
    if not (paths := sorted(path for path in folder.glob("[!.]*.npz") if not path.name.endswith(".trrosetta.npz"))):
        raise InputError(f"{folder}: there is no .npz file")
    return paths


def _write_batch(paths: list[Path], folder: Path, content_of: Callable[[str], Content]) -> int:
    pages, jobs = {}, make_jobs(map(str, paths), [".html"])
    for job in tqdm(jobs, unit="page", disable=None):
        try:
            content = content_of(job.sources[0])
        except (InputError, OSError) as error:
            tqdm.write(f"rawmsa: error: {describe(error)}", sys.stderr)
            continue
        write_whole(folder / (page := f"pages/{job.name}.html"), prediction_page(content))
        pages[page] = job.name, {"Query": content.prediction.name} | content.facts()
    if pages:
        write_whole(folder / "index.html", index_page(pages))
    return int(len(pages) < len(jobs))
