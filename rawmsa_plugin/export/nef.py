"""The NMR Exchange Format (Gutmanas et al., 2015), version 1.1, written with pynmrstar."""

import uuid
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from rawmsa_hooks import Atom, ExportFormat, ExportRequest
from rawmsa_hooks.chains import chain_spans
from rawmsa_plugin.export.common import PAIR_NEEDS
from rawmsa_plugin.structures.sites import NAME_OF

_RESIDUE_TAGS = ("chain_code", "sequence_code", "residue_name")
_LIMIT_TAGS = ("weight", "target_value", "lower_limit", "upper_limit")
_SHIFT_TAGS = (*_RESIDUE_TAGS, "atom_name", "value")


def _frame(category: str, tags: dict[str, str], loop: Any = None, name: str = "") -> Any:
    import pynmrstar

    frame = pynmrstar.Saveframe.from_scratch(category + name, category)
    frame.add_tags([["sf_category", category], ["sf_framecode", category + name], *map(list, tags.items())])
    if loop is not None:
        frame.add_loop(loop)
    return frame


def _loop(category: str, tags: Sequence[str], rows: Iterable[Sequence[object]]) -> Any:
    import pynmrstar

    loop = pynmrstar.Loop.from_scratch(category)
    loop.add_tag(list(tags))
    loop.data = [[str(value) for value in row] for row in rows]
    return loop


def _residue(request: ExportRequest, residue: int) -> list[object]:
    site = request.site(residue)
    return [site.chain, site.number, NAME_OF.get(site.letter, "UNK")]


def _restraint_list(request: ExportRequest, kind: str, rows: Sequence[tuple[int, Sequence[Atom], list[str]]]) -> Any:
    """Each row is a restraint's number, its atoms, and the values of `_LIMIT_TAGS`."""
    sides = range(1, len(rows[0][1]) + 1)
    atom_tags = [f"{tag}_{side}" for side in sides for tag in (*_RESIDUE_TAGS, "atom_name")]
    cells = (
        [index, number, *(cell for atom in atoms for cell in (*_residue(request, atom.residue), atom.name)), *limits]
        for index, (number, atoms, limits) in enumerate(rows, 1)
    )
    loop = _loop(f"nef_{kind}_restraint", ["index", "restraint_id", *atom_tags, *_LIMIT_TAGS], cells)
    return _frame(f"nef_{kind}_restraint_list", {"potential_type": "square-well-parabolic"}, loop, "_rawmsa")


def _header() -> Any:
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S")
    tags = {"format_name": "nmr_exchange_format", "format_version": "1.1"}
    tags |= {"program_name": "rawmsa-plugin", "program_version": version("rawmsa-plugin"), "creation_date": now}
    return _frame("nef_nmr_meta_data", tags | {"uuid": f"rawmsa-plugin-{now}-{uuid.uuid4().int % 10**10}"})


def _molecular_system(request: ExportRequest) -> Any:
    rows = []
    for span in chain_spans(request.prediction.chain_lengths):
        for residue in range(span.start, span.stop):
            linking = {span.start: "start", span.stop - 1: "end"}.get(residue, "middle")
            rows.append([residue + 1, *_residue(request, residue), linking])
    return _frame("nef_molecular_system", {}, _loop("nef_sequence", ["index", *_RESIDUE_TAGS, "linking"], rows))


def _render(request: ExportRequest) -> str:
    import pynmrstar

    restraints, entry = request.require_restraints(), pynmrstar.Entry.from_scratch("nef_rawmsa")
    no_shifts = _frame("nef_chemical_shift_list", {}, _loop("nef_chemical_shift", _SHIFT_TAGS, []), "_none")
    for frame in (_header(), _molecular_system(request), no_shifts):  # the format requires all three
        entry.add_saveframe(frame)
    distances = [
        (number, pair, [f"{each.weight:.3g}", ".", f"{each.lower:.2f}", f"{each.upper:.2f}"])
        for number, each in enumerate(restraints.distances, 1)
        for pair in each.pairs
    ]
    dihedrals = [
        (
            number,
            each.atoms,
            [f"{each.weight:.3g}", *(f"{each.angle + side * each.tolerance:.1f}" for side in (0, -1, 1))],
        )
        for number, each in enumerate(restraints.torsions, 1)
    ]
    if distances:
        entry.add_saveframe(_restraint_list(request, "distance", distances))
    if dihedrals:
        entry.add_saveframe(_restraint_list(request, "dihedral", dihedrals))
    return entry.format(skip_empty_loops=False, show_comments=False)


FORMATS = (
    ExportFormat(
        name="nef",
        suffix=".nef",
        description="NMR Exchange Format: distance and dihedral restraints",
        needs=PAIR_NEEDS,
        render=_render,
        ambiguous=True,
        complexes=True,
    ),
)
