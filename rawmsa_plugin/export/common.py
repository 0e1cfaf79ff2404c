"""What several formats share: lines, names, and the one energy that every engine gets."""

import re
from collections.abc import Iterable, Sequence

from rawmsa_hooks import Atom, DistanceRestraint, ExportRequest, InputError, Site
from rawmsa_hooks.chains import separation
from rawmsa_hooks.scales import LONG_RANGE
from rawmsa_plugin.msa.tokens import LETTERS
from rawmsa_plugin.restraints.belief import contradicted

PAIR_NEEDS = ("contacts", "restraints")
INTERFACE_NEEDS = (*PAIR_NEEDS, "complex")
TORSION_NEEDS = ("ss", "restraints")

# Outside its bounds, a restraint costs its force constant x violation^2, and past LINEAR_AFTER it grows linearly.
LINEAR_AFTER = 2.0  # A
KJ_PER_KCAL = 4.184
NM_PER_ANGSTROM = 0.1
_NEAR_CERTAIN, _SURE_BETWEEN_CHAINS, _MOST_TRUSTED = 0.95, 0.85, 20


def metric_stiffness(restraint: DistanceRestraint) -> float:
    """The force constant in kJ/mol/nm^2. An engine whose energy is k d^2 / 2 needs twice this."""
    return restraint.force_constant * KJ_PER_KCAL / NM_PER_ANGSTROM**2


def metric_bounds(restraint: DistanceRestraint) -> tuple[float, float, float]:
    """The lower bound, the upper bound, and where the energy turns linear, in nm."""
    lower, upper = restraint.lower * NM_PER_ANGSTROM, restraint.upper * NM_PER_ANGSTROM
    return lower, upper, upper + LINEAR_AFTER * NM_PER_ANGSTROM


def text(lines: Iterable[str]) -> str:
    """Join lines, each ending in a newline."""
    return "".join(f"{line}\n" for line in lines)


def plain_name(request: ExportRequest) -> str:
    """The query's name as one ASCII word that no reader takes for syntax."""
    return re.sub(r"^[^A-Za-z0-9]|[^A-Za-z0-9_.|/-]", "_", request.prediction.name[:60]) or "query"


def wrap(sequence: str, width: int) -> list[str]:
    """Cut a string into lines."""
    return [sequence[start : start + width] for start in range(0, len(sequence), width)]


def segment_label(site: Site) -> str:
    """The segment's label, or else the chain's, if it is safe to put in a script."""
    return _checked(site.segment or site.chain)


def chain_label(site: Site) -> str:
    """The chain's label, if it is safe to put in a script."""
    return _checked(site.chain)


def residue_label(site: Site) -> str:
    """The residue's number and insertion code, such as ``52A``."""
    return f"{site.number}{_checked(site.insertion)}"


def _checked(label: str) -> str:
    if not re.fullmatch("[A-Za-z0-9]*", label):
        raise InputError(f"the structure's label {label!r} cannot be written in this format; use letters and digits")
    return label


def atom_index(request: ExportRequest, atom: Atom) -> int:
    """The atom's place in the user's structure, from 0."""
    return request.site(atom.residue).atoms[atom.name]


def is_complex(request: ExportRequest) -> bool:
    """Whether the prediction has several chains."""
    return len(request.prediction.chain_lengths) > 1


def between_chains(request: ExportRequest) -> list[DistanceRestraint]:
    """The distance restraints that join two chains, best first."""
    restraints = request.require_restraints()
    return [
        each for each in restraints.distances if restraints.chain_of(each.first) != restraints.chain_of(each.second)
    ]


def surest(request: ExportRequest) -> Sequence[DistanceRestraint]:
    """For tools that trust every restraint: the user's own selection, or else up to 20 near-certain ones.

    They are those of the interface in a complex, and long-range ones in a single chain. None is contradicted.
    """
    distances = between_chains(request) if is_complex(request) else request.require_restraints().distances
    if request.selection.is_limited:
        return distances
    least, lengths = _SURE_BETWEEN_CHAINS if is_complex(request) else _NEAR_CERTAIN, request.prediction.chain_lengths
    distant = (each for each in distances if separation(lengths, each.first.residue, each.second.residue) >= LONG_RANGE)
    doubted = {_residues(each) for each in contradicted(request.prediction)}
    return [each for each in distant if each.weight >= least and _residues(each) not in doubted][:_MOST_TRUSTED]


def _residues(restraint: DistanceRestraint) -> tuple[int, int]:
    return restraint.first.residue, restraint.second.residue


def about_interface(request: ExportRequest) -> str | None:
    """Say so if a complex gets no restraint."""
    if is_complex(request) and not surest(request):
        return "no contact between the chains is sure enough to be a restraint; --min-probability selects more"
    return None


def about_unlabelled_chains(request: ExportRequest) -> str | None:
    """Say so if selections cannot name the query's chain among several."""
    if request.chains > 1 and any(not (site.segment or site.chain) for site in (request.sites or {}).values()):
        return "the structure's chains have no labels, so a selection may match residues of several"
    return None


def about_confold(request: ExportRequest) -> str | None:
    """Say so if the sequence has a letter on which CONFOLD2 aborts."""
    odd = sorted(set(request.prediction.sequence) - set(LETTERS))
    return (
        f"the sequence has {', '.join(odd)}, on which CONFOLD2 aborts; it takes the 20 standard residues"
        if odd
        else None
    )


def lacks_distributions(format: str) -> InputError:
    """The error of a format that was given bare contacts."""
    return InputError(f"format {format!r} needs distance distributions, and this prediction has only contacts")
