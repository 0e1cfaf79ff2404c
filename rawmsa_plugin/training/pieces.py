"""A run's files cut into small pieces, for a machine from which only small files can be fetched."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin._util.files import write_whole

FOLDER, LIST = "pieces", "list.json"
PIECE_BYTES = 15 << 20


def cut_into_pieces(folder: Path, names: Iterable[str]) -> None:
    """Write pieces/NAME.0, NAME.1 and so on for each of these files that exists, and list their checksums."""
    listed = {}
    for name in names:
        if (folder / name).exists():
            content = (folder / name).read_bytes()
            starts = range(0, len(content), PIECE_BYTES)
            for number, start in enumerate(starts):
                write_whole(folder / FOLDER / f"{name}.{number}", content[start : start + PIECE_BYTES])
            listed[name] = len(starts), hashlib.sha256(content).hexdigest()
    write_whole(folder / FOLDER / LIST, json.dumps(listed))


def join_pieces(folder: Path) -> None:
    """Rebuild each listed file that the folder lacks and has all pieces of."""
    listing = folder / FOLDER / LIST
    for name, (count, checksum) in json.loads(listing.read_bytes()).items() if listing.exists() else ():
        whole, pieces = (
            folder / Path(name).name,
            [folder / FOLDER / f"{Path(name).name}.{each}" for each in range(count)],
        )
        if not whole.exists() and all(each.exists() for each in pieces):
            content = b"".join(each.read_bytes() for each in pieces)
            if hashlib.sha256(content).hexdigest() != checksum:
                raise InputError(f"the pieces of {whole} are from different saves; fetch them and {LIST} again")
            write_whole(whole, content)
