"""Tell rows of annotation from sequences."""

import re

from rawmsa_plugin.msa.reading.letters import BLANKS

_CONSENSUS_NAME = re.compile(rb"(?:(.*)_)?consensus", re.IGNORECASE)
_STATES_BY_PREFIX = {b"ss_": re.compile(rb"[-.~HGIEBTSCLhec0-9]*"), b"sa_": re.compile(rb"[-.~A-Fbe0-9]*")}
_HHSUITE_NAMES = re.compile(rb"aa_(pred|conf|dssp|cons)")


def is_named_consensus(name: bytes) -> bool:
    """Whether a name says that its row is a consensus, as a designed protein's name may too."""
    return bool(_CONSENSUS_NAME.fullmatch(name))


def is_annotation(name: bytes, row: bytes, subjects: frozenset[bytes] = frozenset()) -> bool:
    """Whether a row holds states, digits or a computed consensus. Its name must say so, and its content agree.

    HH-suite names a consensus after the alignment or its query, which are the `subjects`. Programs also write one's
    uncertain columns in lower case, or as symbols.
    """
    row = row.translate(None, BLANKS)
    states = _STATES_BY_PREFIX.get(name[:3])
    if states and states.fullmatch(row):
        return True
    consensus = _CONSENSUS_NAME.fullmatch(name)
    if consensus:
        is_mixed = not row.isupper() and not row.islower()
        return consensus[1] in subjects or is_mixed or bool(re.search(rb"[^-.*A-Za-z]|x", row))
    return bool(_HHSUITE_NAMES.fullmatch(name))
