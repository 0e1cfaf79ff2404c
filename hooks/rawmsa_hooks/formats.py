"""Export formats, and what they are given to write."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rawmsa_hooks.alignment import Alignment
from rawmsa_hooks.errors import InputError
from rawmsa_hooks.prediction import Prediction
from rawmsa_hooks.restraints import Restraints, Selection


@dataclass(frozen=True, kw_only=True)
class Site:
    """A residue of the user's structure or topology.

    Attributes
    ----------
    chain, number, insertion
        As the file labels it.
    position
        Its place among all the file's residues, from 1.
    polymer_position
        Its place among the file's amino acids, from 1.
    atoms
        Each atom's place in the file, from 0, by name.
    chain_start
        The place of the first atom of its molecule.
    """

    letter: str
    chain: str
    number: int
    insertion: str = ""
    position: int
    polymer_position: int
    atoms: Mapping[str, int] = field(default_factory=dict)
    chain_start: int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class ExportRequest:
    """Everything that a format may write. The host fills in what the format `needs`.

    With a structure, `sites` holds the residue that each query position maps to, `chains` counts the structure's
    protein chains, and `restraints` has only atoms that it has. `companions` are the paths of the format's companions.
    """

    prediction: Prediction
    selection: Selection = field(default_factory=Selection)
    restraints: Restraints | None = None
    alignment: Alignment | None = None
    sites: Mapping[int, Site] | None = None
    chains: int = 1
    companions: Mapping[str, Path] = field(default_factory=dict)

    def site(self, residue: int) -> Site:
        """The residue at a query position; without a structure, chain A numbered from 1."""
        if self.sites is not None:
            return self.sites[residue]
        letter, number = self.prediction.sequence[residue], residue + 1
        return Site(letter=letter, chain="A", number=number, position=number, polymer_position=number)

    def require_restraints(self) -> Restraints:
        """Return `restraints`, or raise `InputError` if the host gave none."""
        if self.restraints is None:
            raise InputError("this format needs restraints")
        return self.restraints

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
        What `render` reads, among ``ss``, ``rsa``, ``contacts``, ``restraints``, ``alignment`` and ``structure``.
    render
        Returns the file's content.
    renumbers
        Whether it follows a structure's numbering when given one.
    companions
        Formats that the host also writes beside it, if it has what they need.
    caution
        What the user must know about the tool that reads it.
    """

    name: str
    suffix: str
    description: str
    needs: tuple[str, ...]
    render: Callable[[ExportRequest], str | bytes]
    renumbers: bool = False
    companions: tuple[str, ...] = ()
    caution: str | None = None
