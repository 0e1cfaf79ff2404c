"""Export formats, and what they are given to write."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rawmsa_hooks.alignment import Alignment
from rawmsa_hooks.chains import chain_letter
from rawmsa_hooks.errors import InputError
from rawmsa_hooks.prediction import Prediction
from rawmsa_hooks.restraints import Restraints, Selection
from rawmsa_hooks.target import Target


@dataclass(frozen=True, kw_only=True)
class Site:
    """A residue of the user's structure or topology.

    Attributes
    ----------
    chain, segment, number, insertion
        As the file labels it.
    position
        Its place among all the file's residues, from 1.
    pose_position
        Its place, from 1, among the residues that Rosetta counts: all but water, caps and membrane dummies.
    atoms
        Each atom's place in the file, from 0, by name.
    chain_start
        The place of the first atom of its molecule.
    bonded
        Whether a peptide bond joins it to the residue before it in the file.
    """

    letter: str
    chain: str
    segment: str = ""
    number: int
    insertion: str = ""
    position: int
    pose_position: int
    atoms: Mapping[str, int] = field(default_factory=dict)
    chain_start: int = 0
    bonded: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class ExportRequest:
    """Everything that a format may write. The host fills in what the format `needs`.

    Attributes
    ----------
    sites
        With a structure, the residue that each position of the target maps to. `restraints` then names only its atoms.
    alignment, target
        The alignment of a single chain, and those of all chains with their pairing.
    chains
        The number of protein chains in that structure.
    path, stem, companions
        Where the file will be written; the same without the format's suffix, or None if no file can go beside it; and
        where each of the format's companions will be.
    """

    prediction: Prediction
    selection: Selection = field(default_factory=Selection)
    restraints: Restraints | None = None
    alignment: Alignment | None = None
    target: Target | None = None
    sites: Mapping[int, Site] | None = None
    chains: int = 1
    path: Path | None = None
    stem: Path | None = None
    companions: Mapping[str, Path] = field(default_factory=dict)

    def site(self, residue: int) -> Site:
        """The residue at a position of the target. Without a structure, chains are A, B, ..., each numbered from 1."""
        if self.sites is not None:
            return self.sites[residue]
        chain, start = 0, 0
        while residue >= start + self.prediction.chain_lengths[chain]:
            chain, start = chain + 1, start + self.prediction.chain_lengths[chain]
        return Site(
            letter=self.prediction.sequence[residue],
            chain=chain_letter(chain),
            number=residue - start + 1,
            position=residue + 1,
            pose_position=residue + 1,
        )

    def require_restraints(self) -> Restraints:
        """Return `restraints`, or raise `InputError` if the host gave none."""
        if self.restraints is None:
            raise InputError("this format needs restraints")
        return self.restraints

    def require_target(self) -> Target:
        """Return `target`, or that of `alignment`, or raise `InputError` if the host gave neither."""
        return self.target or Target(chains=(self.require_alignment(),), copies=self.prediction.copies)

    def require_alignment(self) -> Alignment:
        """Return `alignment`, or raise `InputError` if the host gave none."""
        if self.alignment is None:
            raise InputError("this format needs the alignment")
        return self.alignment


@dataclass(frozen=True, kw_only=True)
class ExportFormat:
    """One kind of output file.

    Attributes
    ----------
    name
        What users type after ``--format``.
    suffix
        The end of the file's name, with its dot.
    description
        One line for listings.
    needs
        What `render` reads, among the features, ``restraints``, ``alignment``, ``structure`` and ``complex``.
    uses
        Features that it writes if they are there. ``rawmsa predict`` adds them where it can.
    render
        Returns the file's content.
    renumbers
        Whether it follows a structure's numbering when given one.
    companions
        Formats that the host also writes beside it, if it has what they need.
    caution
        What the user must know about the tool that reads it; or a function that says so for one request, or gives None.
    complexes
        Whether it can name chains. If not, it is written for each chain of a complex, and not for the whole.
    extra_files
        Returns more files to write beside it, each under what follows the `stem` in its path.
    ambiguous
        Whether it can write a restraint that has alternatives. If not, the host leaves those out, and says so.
    reach
        For a tool that restrains residues and not atoms, the longest bound that it can mean, in A. The host moves
        restraints to CA or CB, and leaves out the longer ones.

    Examples
    --------
    >>> fasta = ExportFormat(
    ...     name="fasta", suffix=".fa", description="the query", needs=(), render=lambda each: each.prediction.sequence
    ... )
    >>> fasta.render(ExportRequest(prediction=Prediction(sequence="MKV")))
    'MKV'
    """

    name: str
    suffix: str
    description: str
    needs: tuple[str, ...]
    render: Callable[[ExportRequest], str | bytes]
    uses: tuple[str, ...] = ()
    renumbers: bool = False
    companions: tuple[str, ...] = ()
    caution: str | Callable[[ExportRequest], str | None] | None = None
    complexes: bool = False
    extra_files: Callable[[ExportRequest], Mapping[str, str | bytes]] | None = None
    ambiguous: bool = False
    reach: float | None = None
