"""A receipt proves that a job's files are whole, and come from the same input, options and weights."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin.batch.jobs import Job
from rawmsa_plugin.batch.ledger import HIDDEN_FOLDER
from rawmsa_plugin.batch.outcomes import Outcome
from rawmsa_plugin.msa.reading import files_of


class Receipt:
    """One job's receipt, in the hidden folder ``.rawmsa`` of the output."""

    def __init__(self, job: Job, folder: Path, options: str, step: str) -> None:
        self.folder = folder
        self.path = folder / HIDDEN_FOLDER / ("folded" if step == "fold" else "") / f"{job.name}.json"
        self.key = [options]
        for path in (path for source in job.sources for path in files_of(Path(source))):
            with path.open("rb") as file:
                self.key.append(hashlib.file_digest(file, "sha256").hexdigest())

    def outcomes(self) -> list[Outcome] | None:
        """The earlier outcomes, if they still hold."""
        try:
            stored = json.loads(self.path.read_bytes())
            outcomes = [replace(Outcome(**each), status="kept") for each in stored["outcomes"]]
            return outcomes if (stored["key"], stored["files"]) == (self.key, self._stamps(outcomes)) else None
        except (OSError, ValueError, KeyError, TypeError):  # without a readable receipt, the work is done again
            return None

    def sign(self, outcomes: Sequence[Outcome]) -> None:
        """Record the files as they are now."""
        content = {"key": self.key, "files": self._stamps(outcomes), "outcomes": [asdict(each) for each in outcomes]}
        write_whole(self.path, json.dumps(content))

    def _stamps(self, outcomes: Sequence[Outcome]) -> list[list[int]]:
        stats = ((self.folder / name).stat() for outcome in outcomes for name in outcome.files)
        return [[stat.st_size, stat.st_mtime_ns] for stat in stats]


def files_written(folder: Path) -> set[str]:
    """The names of the files that earlier batches wrote in a folder."""
    names: set[str] = set()
    for path in (folder / HIDDEN_FOLDER).rglob("*.json"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            names.update(name for outcome in json.loads(path.read_bytes())["outcomes"] for name in outcome["files"])
    return names
