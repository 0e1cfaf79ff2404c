"""A folded model as plain arrays."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from rawmsa_hooks import Prediction
from rawmsa_hooks.scales import Floats
from rawmsa_plugin.structures.sites import NAME_OF

if TYPE_CHECKING:
    import biotite.structure

_LONGEST_DISULFIDE = 2.3  # A


@dataclass(frozen=True, eq=False, kw_only=True)
class FoldedModel:
    """One model of a target, with how far to trust it.

    Attributes
    ----------
    target
        The name, the sequence and the chains, as a prediction without features.
    source
        A checksum of the contacts that it was folded from.
    residues, names, coordinates
        For each atom: its residue's place in the joined sequence, from 0; its PDB name; and its position in A.
    confidence
        Each residue's predicted lDDT, from 0 to 100.
    aligned_error
        L x L: the expected error in A of residue j, when the model is aligned on residue i. Only the best model of an
        ensemble has it.
    interfaces
        The confidence, from 0 to 100, of each two chains' interface, under a name such as ``A-B``.

    Examples
    --------
    >>> (model,) = fold_ensemble(predict("TAYIAKQRQISFVKSHFSRQ"), 1)
    >>> model.aligned_error.shape
    (20, 20)
    """

    target: Prediction
    source: str
    residues: NDArray[np.intp]
    names: NDArray[np.str_]
    coordinates: Floats
    confidence: Floats
    aligned_error: Floats | None
    interfaces: dict[str, float]

    @property
    def residue_names(self) -> list[str]:
        """The three letters of each residue."""
        return [NAME_OF.get(letter, "UNK") for letter in self.target.sequence]

    @property
    def disulfides(self) -> list[tuple[int, int]]:
        """The pairs of residues, from 0, whose sulphurs are bonded."""
        is_sulphur = self.names == "SG"
        pairs = KDTree(self.coordinates[is_sulphur]).query_pairs(_LONGEST_DISULFIDE, output_type="ndarray")
        return sorted(map(tuple, self.residues[is_sulphur][pairs].tolist()))

    def positions_of(self, name: str) -> Floats:
        """The coordinates of the atoms of one name."""
        return self.coordinates[self.names == name]

    def laid_onto(self, other: "FoldedModel") -> Self:
        """This model, superimposed on another by the CAs that are surest there."""
        weights = other.confidence**2
        own, fixed = (each.positions_of("CA").astype(float) for each in (self, other))
        start, end = (np.average(each, 0, weights) for each in (own, fixed))
        rotation, _ = Rotation.align_vectors(fixed - end, own - start, weights)
        return replace(self, coordinates=(rotation.apply(self.coordinates - start) + end).astype(np.float32))

    def atom_array(self) -> "biotite.structure.AtomArray":
        """The atoms for biotite, with confidence in ``b_factor``."""
        from biotite.structure import AtomArray

        atoms: AtomArray[Any] = AtomArray(len(self.names))
        numbering = self.target.numbering()
        atoms.coord = self.coordinates.copy()
        atoms.chain_id[:], atoms.res_id[:] = numbering["chain"][self.residues], numbering["position"][self.residues]
        atoms.res_name[:], atoms.atom_name[:] = np.take(self.residue_names, self.residues), self.names
        atoms.element[:] = self.names.astype("U1")
        atoms.set_annotation("b_factor", self.confidence[self.residues].astype(float).round(2))
        atoms.set_annotation("occupancy", np.ones(len(atoms)))
        return atoms
