"""What the user should know about one prediction."""

from collections.abc import Iterator, Sequence

from rawmsa_hooks import Alignment
from rawmsa_hooks.scales import Floats
from rawmsa_plugin.inference.unstructured import stretches

SHALLOW = 10
"""Under this effective depth, the user is told that the prediction is weak."""
_FEW_PAIRED = 30
_LONG_UNSTRUCTURED, _LONG_WITHOUT_HITS = 10, 30
_NAMED_STRETCHES = 10


def about_depth(alignment: Alignment, depth: float) -> Iterator[str]:
    """Say so if the effective `depth` is too low."""
    if depth < SHALLOW:
        cause = (
            "one sequence alone" if alignment.depth == 1 else f"effective depth {depth:.1f} from {alignment.depth} rows"
        )
        yield f"the alignment is too shallow ({cause}): expect weak predictions, above all for contacts"


def about_pairing(paired_rows: int, depth: float) -> Iterator[str]:
    """Say so if few rows were paired."""
    if depth < _FEW_PAIRED:
        yield (
            f"only {paired_rows} rows were paired (effective depth {depth:.1f}): expect a weak interface, "
            "and take the lack of one as no evidence against binding"
        )


def about_unstructured(share: Floats) -> Iterator[str]:
    """Name each long stretch that is predicted as having no fixed structure."""
    found = stretches(share > 0.5, _LONG_UNSTRUCTURED)
    if found:
        yield (
            f"residues {_listed(found)} look like a tag, a signal peptide, a linker or disorder, "
            "and are predicted as exposed coil without contacts"
        )


def about_missing_hits(alignment: Alignment, unstructured: Floats) -> Iterator[str]:
    """Name each long stretch that no hit covers, unless it is mostly unstructured. The depth says nothing of those."""
    if alignment.depth == 1:
        return
    uncovered = stretches(alignment.coverage == 1, _LONG_WITHOUT_HITS)
    found = [span for span in uncovered if (unstructured[span] <= 0.5).sum() >= _LONG_WITHOUT_HITS]
    if found:
        count = sum(span.stop - span.start for span in found)
        yield (
            f"{count} of {alignment.length} residues have no hits ({_listed(found)}), so they are predicted from one "
            "sequence: expect weak predictions there, above all for contacts"
        )


def _listed(spans: Sequence[slice]) -> str:
    named = ", ".join(f"{span.start + 1}-{span.stop}" for span in spans[:_NAMED_STRETCHES])
    return named + (f" and {len(spans) - _NAMED_STRETCHES} more stretches" if len(spans) > _NAMED_STRETCHES else "")
