"""rawmsa evaluate DATASET..."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin._util.files import write_together
from rawmsa_plugin._util.guard import protecting, refuse_foreign
from rawmsa_plugin._util.tables import table_text
from rawmsa_plugin.cli import options
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.predicting.plan import model_files
from rawmsa_plugin.predicting.predictor import Predictor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("datasets", metavar="DATASET", type=Path, nargs="+", help="Parquet files")
    parser.add_argument("--split", metavar="A,B", type=options.names, help="only the chains of these splits")
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, help="also write scores.json and proteins.tsv there"
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    options.add_model_options(parser)
    options.add_compute_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from rawmsa_plugin.evaluation.evaluating import evaluate

    folder, predictor = arguments.output, Predictor(options.choices(arguments))
    if folder:
        with protecting(model_files(predictor.host, arguments.model)):
            refuse_foreign(folder / "scores.json", r'\{\s*"providers"')
            refuse_foreign(folder / "proteins.tsv", "id\tlength\teffective_depth")
    limit_threads(arguments.threads)
    summary = evaluate(predictor, tqdm(read_chains(arguments.datasets, arguments.split), unit="chain", disable=None))
    as_json = json.dumps(summary, indent=2)
    print(as_json if arguments.json else "\n".join(_lines(summary)))
    if folder:
        columns = list(dict.fromkeys(name for row in summary["by_protein"] for name in row))
        table = table_text(columns, (map(row.get, columns) for row in summary["by_protein"]))
        write_together({folder / "scores.json": as_json + "\n", folder / "proteins.tsv": table})


def _lines(summary: dict[str, Any]) -> Iterator[str]:
    groups = {"all": summary["all"]} | {f"depth {name}": group for name, group in summary["by_effective_depth"].items()}

    def line(label: str, cells: Any) -> str:
        return (f"{label:34}" + "".join(f"{'-' if cell is None else cell!s:22}" for cell in cells)).rstrip()

    yield line("percent (95% interval)", groups)
    yield line("proteins", (group["proteins"] for group in groups.values()))
    for name in summary["all"]["scores"]:
        scores = (group["scores"].get(name) for group in groups.values())
        yield line(name, (each and "{mean:.1f} ({low:.1f}-{high:.1f})".format(**each) for each in scores))
    yield "\ncalibration"
    for name in summary["all"]["calibration"]:
        for key in ("error", "error_from_0.1", "true_from_0.9") if "contacts" in name else ("error",):
            yield line(f"{name} {key}", (group["calibration"].get(name, {}).get(key) for group in groups.values()))
    for name, value in summary["reliability_rank_correlation"].items():
        yield line(f"expected {name}, rank correlation", [value])
