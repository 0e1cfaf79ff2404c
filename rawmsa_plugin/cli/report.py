"""rawmsa report PREDICTION.npz... -o PAGE.html, FIGURE.png or DIR"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from rawmsa_hooks import InputError, Prediction
from rawmsa_plugin._util.files import is_stream, replacing, write_whole
from rawmsa_plugin._util.guard import protecting
from rawmsa_plugin.batch.inputs import stored_predictions
from rawmsa_plugin.batch.pages import write_pages
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.cli import options
from rawmsa_plugin.predicting.plan import named_models
from rawmsa_plugin.providers.files import feature_from_file
from rawmsa_plugin.reports.content import Content, gather
from rawmsa_plugin.reports.page import prediction_page
from rawmsa_plugin.reports.shown import model_beside
from rawmsa_plugin.storage.npz import load_prediction

_PAGES = (".html", ".htm")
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
    parser.add_argument(
        "--structure", metavar="FILE", type=Path, help="the model to show (default: the one that we folded beside it)"
    )
    parser.add_argument("--reference", metavar="FILE", type=Path, help="a known structure to compare with")
    parser.add_argument("--chain", metavar="ID", help="the chain of that structure (default: the best match)")
    parser.add_argument(
        "--model",
        metavar="FEATURE=FILE",
        type=options.names,
        action="extend",
        default=[],
        help="show another program's result: ss=FILE for an .ss2 file, or contacts=FILE",
    )
    options.add_selection_options(parser)


def run(arguments: argparse.Namespace) -> int:
    paths, output, suffix = stored_predictions(arguments.predictions), arguments.output, arguments.output.suffix.lower()
    view = arguments.reference, arguments.chain, options.selection(arguments)
    reporter = Reporter()
    stand_ins = {feature: Path(name) for feature, name in named_models(arguments.model)}

    def load(path: str) -> Prediction:
        stored = load_prediction(path)
        features: dict[str, Any] = {
            feature: feature_from_file(feature, file, stored.sequence) for feature, file in stand_ins.items()
        }
        return replace(stored, **features)

    def content_of(path: str) -> Content:
        prediction = load(path)
        return gather(prediction, *view, model=arguments.structure or model_beside(Path(path), prediction))

    with protecting([*paths, *stand_ins.values()]):
        if suffix not in (*_PAGES, *_FIGURES) and not is_stream(output):
            write_pages(paths, output, content_of, reporter)
        elif len(paths) > 1:
            raise InputError(
                f"{output} can show one prediction, and there are {len(paths)}; give a folder as the output"
            )
        elif suffix in _FIGURES:
            from rawmsa_plugin.reports.figure import plot

            with replacing(output) as partial:
                plot(load(paths[0]), *view).savefig(partial)
        else:
            write_whole(output, prediction_page(content_of(paths[0])))
    return reporter.exit_status
