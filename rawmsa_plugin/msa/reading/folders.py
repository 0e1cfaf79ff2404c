"""The folders in which AlphaFold 2 and ColabFold leave the searches of one target."""

import os
from pathlib import Path

from rawmsa_plugin._util.streams import uncompressed_name
from rawmsa_plugin.msa.reading.server_reply import PAIRED_FILE, UNPAIRED_FILES

_ALPHAFOLD_FILES = (
    *("uniref90_hits.sto", "bfd_uniref_hits.a3m", "bfd_uniclust_hits.a3m", "small_bfd_hits.sto", "mgnify_hits.sto"),
    *("uniref90_hits.a3m", "mgnify_hits.a3m"),  # as OpenFold names them
)
FOR_PAIRING = "uniprot_hits.sto"
CHAIN_MAP = "chain_id_map.json"
_SEARCHES = (*_ALPHAFOLD_FILES, FOR_PAIRING, *UNPAIRED_FILES, PAIRED_FILE)


def searches_in(folder: Path) -> dict[str, Path]:
    """The results of searches that lie directly in a folder, by their uncompressed names, the best database first."""
    present = {uncompressed_name(path): path for path in folder.iterdir()}
    return {name: present[name] for name in _SEARCHES if name in present}


def chain_folders(folder: Path) -> list[Path]:
    """The folder of each different chain, or none if this folder does not hold the searches of one target."""
    inner = folder / "msas" if (folder / "msas").is_dir() else folder
    if (inner / CHAIN_MAP).is_file():
        return [each for each in sorted(inner.iterdir()) if each.is_dir() and searches_in(each)]
    found = searches_in(inner)
    alignments = [each for each in inner.iterdir() if uncompressed_name(each).endswith((".a3m", ".sto"))]
    strangers = [each for each in alignments if each not in found.values() and not each.name.startswith("pdb_hits")]
    return [inner] if found and not strangers else []


def is_colabfold_output(folder: Path) -> bool:
    """Whether colabfold_batch wrote this folder. Each NAME.a3m there holds all of that target's searches."""
    return (folder / "config.json").is_file() and (folder / "cite.bibtex").is_file()


def folder_name(folder: Path) -> str:
    """The target's name. AlphaFold 2 calls the inner folder ``msas`` for every target."""
    whole = Path(os.path.abspath(folder))  # noqa: PTH100, since links keep their names
    return whole.parent.name if whole.name == "msas" else whole.name
