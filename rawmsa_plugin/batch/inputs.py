"""Turn the folders and lists that a user names into files, and say what is passed over."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin._util.streams import naming, open_text, uncompressed_name
from rawmsa_plugin.batch.reporter import say
from rawmsa_plugin.msa.reading import STANDARD_INPUT, SUFFIXES
from rawmsa_plugin.msa.reading.folders import chain_folders, is_colabfold_output

_NAMED_SKIPS = 5
_SYSTEM_FILES = (".rawmsa", ".DS_Store", "._", ".snakemake_timestamp")


def expand(
    inputs: Iterable[str], suffixes: tuple[str, ...] = SUFFIXES, is_ours: Callable[[Path], bool] = lambda path: False
) -> Iterator[str]:
    """Replace each folder by its files with these suffixes. Only what `is_ours` is passed over in silence.

    A folder with the searches of one target counts as one alignment.
    """
    takes_alignments = suffixes == SUFFIXES

    def is_one_target(folder: Path) -> bool:
        return takes_alignments and os.access(folder, os.R_OK) and bool(chain_folders(folder))

    for each in inputs:
        folder = Path(each)
        if each == STANDARD_INPUT or not folder.is_dir() or is_one_target(folder):
            yield each
            continue
        taken: list[Path] = []
        skipped: list[Path] = []
        for path in sorted(folder.iterdir()):
            if not path.name.startswith(_SYSTEM_FILES) and not is_ours(path):
                fits = uncompressed_name(path).lower().endswith(suffixes) and not path.name.startswith(".")
                if is_one_target(path) if path.is_dir() else fits:
                    taken.append(path)
                else:
                    skipped.append(path)
        if takes_alignments and is_colabfold_output(folder):
            taken, skipped = [path for path in taken if path.suffix == ".a3m"], []
        if not taken:
            raise InputError(f"{folder}: no file there ends in {', '.join(suffixes)}; name the files themselves")
        if skipped:
            names = ", ".join(path.name + "/" * path.is_dir() for path in skipped[:_NAMED_SKIPS])
            more = f" and {len(skipped) - _NAMED_SKIPS} more" if len(skipped) > _NAMED_SKIPS else ""
            say(f"{folder}: skipped {names}{more}, by their names; to use one, name it")
        yield from map(str, taken)


def stored_predictions(inputs: Iterable[Path]) -> list[str]:
    """Replace each folder by the predictions stored in it. Its other files are what we wrote beside them."""

    def is_other_output(path: Path) -> bool:
        return path.suffix.lower() != ".npz" or path.name.endswith(".trrosetta.npz")

    return list(expand(map(str, inputs), (".npz",), is_other_output))


def read_list(path: Path) -> list[str]:
    """Read one path a line, perhaps in quotes. A line that starts with ``#`` is a comment, unless it names a file."""
    with naming(path), open_text(path, errors="surrogateescape") as text:
        lines = [line.strip().strip('"') for line in text]
    return [line for line in lines if line and (not line.startswith("#") or os.path.exists(line))]  # noqa: PTH110
