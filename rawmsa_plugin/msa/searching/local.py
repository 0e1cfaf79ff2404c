"""What the engines that search a database on this machine share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rawmsa_hooks import Alignment, InputError, Target
from rawmsa_plugin._util.streams import naming, open_text
from rawmsa_plugin.msa.organisms import pairing_by_organism

_GLIMPSE = 4096


@dataclass(frozen=True, kw_only=True)
class LocalSearch:
    """So many rounds, each with the profile of the hits that the one before found under `evalue`."""

    database: Path
    rounds: int
    evalue: float
    threads: int

    @property
    def fingerprint(self) -> str:
        status = self.database.stat()
        return repr(
            (
                type(self).__name__,
                str(self.database.resolve()),
                status.st_size,
                status.st_mtime_ns,
                self.rounds,
                self.evalue,
            )
        )

    def pair(self, chains: Sequence[Alignment]) -> Target:
        return Target(chains=tuple(chains), pairing=pairing_by_organism(chains))


def is_mmseqs_database(path: Path) -> bool:
    """Whether `mmseqs createdb` or `mmseqs databases` made this."""
    return Path(f"{path}.dbtype").is_file()


def require_fasta(path: Path) -> None:
    """Refuse what does not start as a FASTA file does."""
    with naming(path), open_text(path) as text:
        if not text.read(_GLIMPSE).lstrip().startswith(">"):
            raise InputError("not a FASTA file of proteins, nor a database of MMseqs2")
