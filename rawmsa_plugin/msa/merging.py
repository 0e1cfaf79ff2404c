"""Join several alignments of one query, and add paired rows to the chains of a complex."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks import Alignment, InputError, Target
from rawmsa_hooks.alignment import GAP
from rawmsa_hooks.target import UNPAIRED
from rawmsa_plugin.msa.tokens import same_protein


def merged(alignments: Sequence[Alignment]) -> Alignment:
    """The rows of each in turn. A row that an earlier alignment has is left out."""
    whole = alignments[0]
    for other in alignments[1:]:
        whole, _ = _extended(whole, other)
    return whole


def pairing_by_row(paired: Sequence[Alignment]) -> NDArray[np.intp]:
    """The pairing of equally deep alignments whose rows belong together by their places. A row of gaps is absent."""
    if len({each.depth for each in paired}) > 1:
        raise InputError("the chains have different numbers of paired rows")
    present = np.stack([(each.letters[1:] != GAP).any(1) for each in paired], 1)
    return np.where(present, np.arange(1, len(present) + 1)[:, None], UNPAIRED)[present.sum(1) >= 2]


def with_paired_rows(chains: Sequence[Alignment], paired: Sequence[Alignment], pairing: NDArray[np.intp]) -> Target:
    """The complex of these chains, with the rows of `paired` added. `pairing` counts the rows of `paired`."""
    extended, places = zip(*map(_extended, chains, paired), strict=True)
    lines = pairing.reshape(-1, len(chains))
    columns = [np.where(rows == UNPAIRED, UNPAIRED, own[rows]) for own, rows in zip(places, lines.T, strict=True)]
    return Target(chains=extended, pairing=np.stack(columns, 1))


def _extended(first: Alignment, second: Alignment) -> tuple[Alignment, NDArray[np.intp]]:
    """The first with the new rows of the second, and the place there of each row of the second."""
    if not same_protein(first.sequence, second.sequence):
        raise InputError(f"the alignments of {first.name!r} have different queries, so they cannot be merged")
    known = {row.tobytes(): place for place, row in reversed(list(enumerate(first.letters)))}
    known[b"-" * first.length] = UNPAIRED
    places = [0]
    added: list[int] = []
    for number, row in enumerate(second.letters[1:], 1):
        if row.tobytes() not in known:
            known[row.tobytes()] = first.depth + len(added)
            added.append(number)
        places.append(known[row.tobytes()])
    own = {name: getattr(second, name) for name in ("titles", "a3m_rows")}
    written: dict[str, Any] = {
        name: (*getattr(first, name), *(values[row] for row in added if values)) for name, values in own.items()
    }
    letters, dropped = np.vstack([first.letters, second.letters[added]]), first.rows_dropped + second.rows_dropped
    return replace(first, letters=letters, rows_dropped=dropped, **written), np.array(places)
