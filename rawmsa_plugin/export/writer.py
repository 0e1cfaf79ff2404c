"""Write a prediction in any registered format."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rawmsa_hooks import (
    Alignment,
    ExportFormat,
    ExportRequest,
    Host,
    InputError,
    Prediction,
    Restraints,
    Selection,
    Target,
)
from rawmsa_hooks.features import FEATURES
from rawmsa_plugin._util.files import is_stream, write_together
from rawmsa_plugin._util.guard import PathLike, protecting
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin.export.common import is_complex
from rawmsa_plugin.measurements.gathering import Given, with_known
from rawmsa_plugin.msa.reading.query import first_difference
from rawmsa_plugin.restraints.coarsening import on_atoms
from rawmsa_plugin.restraints.placing import restrict
from rawmsa_plugin.restraints.selection import contact_atom

logger = logging.getLogger(__name__)


def write(
    prediction: Prediction,
    path: PathLike,
    format: str,
    *,
    restraints: Given = None,
    selection: Selection | None = None,
    structure: PathLike | None = None,
    chain: str | None = None,
    alignment: Alignment | Target | None = None,
    provider: str = "restraints",
    host: Host | None = None,
) -> list[Path]:
    """Write one format to `path`, and return the paths written: a format may have companions.

    Parameters
    ----------
    format
        A name that ``rawmsa providers`` lists.
    restraints
        Files of known distances, or `Restraints`, to write beside those that steered the prediction.
    selection
        Which contacts to write.
    structure, chain
        A PDB, mmCIF or GRO file whose numbering and atoms the restraints must follow, and the chain to use in it.
        For a complex, name the chains in order, parted by commas.
    alignment
        The prediction's alignment, or a complex's `Target`, for the formats that hold them.
    provider
        The restraint provider.
    host
        A host with providers or formats of your own registered.

    Examples
    --------
    >>> prediction = predict("examples/data/csde.a3m", only="ss")
    >>> [path.name for path in write(prediction, "out/csde.ss2", "ss2")]
    ['csde.ss2']
    """
    host = host or default_host()
    (chosen,) = find_formats(host, [format])
    request = ExportRequest(prediction=with_known(prediction, restraints), selection=selection or Selection())
    if alignment is not None and alignment.sequence != prediction.sequence:
        difference = first_difference(prediction.sequence, alignment.sequence)
        raise InputError(f"the prediction and the alignment's query differ {difference}")
    if alignment is not None:
        request = with_alignments(request, alignment if isinstance(alignment, Target) else Target(chains=(alignment,)))
    if structure is not None:
        if not chosen.renumbers:
            raise InputError(f"format {format!r} always counts along the query, so it takes no structure")
        from rawmsa_plugin.structures.reading import read_structure

        found = read_structure(structure, prediction.sequence, chain, prediction.chain_lengths)
        request = replace(request, sites=found.sites, chains=found.chains)
    elif chain is not None:
        raise InputError("a chain can be named only in a structure")
    contents, cautions = render(host, request, {Path(path): chosen}, provider)
    with protecting([structure]):
        write_together(contents)
    for caution in cautions:
        logger.warning("%s", caution)
    return list(contents)


def with_alignments(request: ExportRequest, target: Target) -> ExportRequest:
    """The request with a target's alignments."""
    if target.chain_lengths != request.prediction.chain_lengths:
        raise InputError("the prediction and the alignment are cut into different chains")
    return replace(request, target=target, alignment=target.chains[0] if len(target.chains) == 1 else None)


def find_formats(host: Host, names: Sequence[str]) -> list[ExportFormat]:
    """Look formats up by name."""
    formats = host.formats()
    for name in names:
        if name not in formats:
            raise InputError(f"{name!r} is not a format; choose from {', '.join(sorted(formats))}")
    return [formats[name] for name in names]


def check_needs(format: ExportFormat, at_hand: Sequence[str]) -> None:
    """Refuse a format that needs a feature, an alignment or a structure that is not `at_hand`."""
    for need in format.needs:
        if need == "complex" and need not in at_hand:
            raise InputError(f"format {format.name!r} is for contacts between chains, and this is one chain")
        if need not in (*at_hand, "restraints"):
            cure = "predict with that feature" if need in FEATURES else f"give one to `rawmsa restraints --{need}`"
            raise InputError(f"format {format.name!r} needs the {need}; {cure}")


def render(
    host: Host, request: ExportRequest, formats: Mapping[Path, ExportFormat], provider: str = "restraints"
) -> tuple[dict[Path, str | bytes], list[str]]:
    """Return the content of each file, companions included, and what the user should be told."""
    given = {"alignment": request.target or request.alignment, "structure": request.sites}
    at_hand = [*request.prediction.features(), *(name for name, value in given.items() if value is not None)]
    whole_complex = is_complex(request)
    if whole_complex:
        at_hand.append("complex")
    for each in formats.values():
        check_needs(each, at_hand)
        if whole_complex and not each.complexes:
            raise InputError(f"format {each.name!r} cannot name chains; write it for each chain, as from x.chain1.npz")
    cautions: list[str | None] = []
    if any("restraints" in each.needs for each in formats.values()):
        request = _with_restraints(host, request, provider, cautions)
    contents: dict[Path, str | bytes] = {}
    for path, each in formats.items():
        stem = None if is_stream(path) else path.with_name(path.name.removesuffix(each.suffix) or path.name)
        companions = {}
        for companion in find_formats(host, each.companions) if each.companions and stem else ():
            if set(companion.needs) <= set(at_hand) and (companion.complexes or not whole_complex):
                companions[companion.name] = Path(f"{stem}{companion.suffix}")
                contents[companions[companion.name]] = companion.render(request)
        own = replace(request, path=path, stem=stem, companions=companions)
        if own.restraints and each.reach:
            own = replace(own, restraints=_between_residues(own.restraints, each.reach, each.name, cautions))
        if own.restraints and "restraints" in each.needs and not each.ambiguous:
            own = replace(own, restraints=_unambiguous(own.restraints, each.name, cautions))
        contents[path] = each.render(own)
        if each.extra_files and stem:
            contents |= {Path(f"{stem}{suffix}"): content for suffix, content in each.extra_files(own).items()}
        cautions.append(each.caution(own) if callable(each.caution) else each.caution)
    return contents, [caution for caution in dict.fromkeys(cautions) if caution]


def _with_restraints(host: Host, request: ExportRequest, provider: str, cautions: list[str | None]) -> ExportRequest:
    restraints = host.restraints(request.prediction, request.selection, provider)
    count = len(restraints.distances)
    if count == 0 and request.prediction.contacts is not None:
        cautions.append("no contact is likely enough to be selected, so there is no distance restraint")
    if request.sites is not None:
        restraints = restrict(restraints, request.sites)
        lost = count - len(restraints.distances)
        if lost:
            cautions.append(
                f"{lost} of {count} distance restraints are left out, because the structure lacks their atoms"
            )
    return replace(request, restraints=restraints)


def _unambiguous(restraints: Restraints, format: str, cautions: list[str | None]) -> Restraints:
    plain = tuple(each for each in restraints.distances if not each.alternatives)
    lost = len(restraints.distances) - len(plain)
    if lost:
        cautions.append(f"{lost} ambiguous restraints are left out, because format {format!r} cannot hold them")
    return replace(restraints, distances=plain)


def _between_residues(restraints: Restraints, reach: float, format: str, cautions: list[str | None]) -> Restraints:
    available = [frozenset({"CA", contact_atom(restraints.sequence, i).name}) for i in range(len(restraints.sequence))]
    coarse = on_atoms(restraints, available).distances
    kept = tuple(each for each in coarse if each.upper <= reach and each.first.residue != each.second.residue)
    lost = len(restraints.distances) - len(kept)
    if lost:
        cautions.append(f"{lost} restraints are left out: format {format!r} holds two residues within {reach:g} A")
    return replace(restraints, distances=kept)
