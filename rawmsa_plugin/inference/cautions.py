"""What the user should know about one prediction."""

import re
from collections.abc import Iterator, Mapping

from rawmsa_hooks import Alignment
from rawmsa_hooks.scales import Floats

SHALLOW = 10
"""Under this effective depth, the user is told that the prediction is weak."""
_LOOSE_RUN = re.compile(rb"\x01{10,}")
_NAMED_STRETCHES = 10


def about_depth(alignment: Alignment, depth: float) -> Iterator[str]:
    """Say so if the effective `depth` is too low."""
    if depth < SHALLOW:
        cause = (
            "one sequence alone" if alignment.depth == 1 else f"effective depth {depth:.1f} from {alignment.depth} rows"
        )
        yield f"the alignment is too shallow ({cause}): expect weak predictions, above all for contacts"


def about_loose_stretches(heads: Mapping[str, Floats]) -> Iterator[str]:
    """Name each stretch of ten or more residues that is predicted as having no fixed structure."""
    if "loose" not in heads:
        return
    spans = [f"{run.start() + 1}-{run.end()}" for run in _LOOSE_RUN.finditer((heads["loose"][:, 1] > 0.5).tobytes())]
    if spans:
        more = f" and {len(spans) - _NAMED_STRETCHES} more stretches" * (len(spans) > _NAMED_STRETCHES)
        yield (
            f"residues {', '.join(spans[:_NAMED_STRETCHES])}{more} look like a tag, a signal peptide, a linker or "
            "disorder, and are predicted as exposed coil without contacts"
        )
