"""A structure that a report shows or measures: a folded model, or a reference."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
from scipy.spatial.distance import cdist

from rawmsa_hooks import InputError, Prediction
from rawmsa_hooks.scales import Floats, max_area
from rawmsa_plugin._util.guard import PathLike, starts_as
from rawmsa_plugin._util.streams import naming
from rawmsa_plugin.folding.options import MODEL_SIGNATURE, MODEL_SUFFIXES, contacts_checksum, errors_path
from rawmsa_plugin.structures.b_factors import read_b_factors
from rawmsa_plugin.structures.measuring import has_side_chains, measure
from rawmsa_plugin.structures.reading import Structure, read_structure
from rawmsa_plugin.structures.sites import NAME_OF
from rawmsa_plugin.structures.states import three_states

_HEAVY_ATOM = re.compile(r"[CNOS][A-Z0-9]{0,2}")


class _Errors(msgspec.Struct):
    predicted_aligned_error: list[list[float]]


@dataclass(frozen=True, eq=False)
class Shown:
    """The first model of a file, with the prediction's residues found in it."""

    path: Path
    prediction: Prediction
    structure: Structure

    @classmethod
    def read(cls, path: PathLike, prediction: Prediction, chain: str | None = None) -> "Shown":
        """Find the prediction's chains in the file."""
        return cls(Path(path), prediction, read_structure(path, prediction.sequence, chain, prediction.chain_lengths))

    @cached_property
    def distances(self) -> Floats:
        """L x L between CBs, or CAs where there is none; NaN for an absent residue."""
        points = np.full((len(self.prediction.sequence), 3), np.nan)
        for residue, site in self.structure.placed_sites().items():
            atom = site.atoms.get("CB", site.atoms.get("CA"))
            if atom is not None:
                points[residue] = self.structure.coordinates[atom]
        return cdist(points, points)

    @cached_property
    def states_and_rsa(self) -> tuple[str, Floats | None]:
        """DSSP's three states; and RSA, if there are side chains, with NaN for an absent residue."""
        with naming(self.path):
            states, areas = measure(self.structure, len(self.prediction.sequence))
        rsa = np.where(np.array(list(states)) == "?", np.nan, (areas / max_area(self.prediction.sequence)).clip(0, 1))
        return three_states(states), rsa if has_side_chains(self.structure.placed_sites()) else None

    @cached_property
    def confidence(self) -> Floats | None:
        """Each residue's predicted lDDT, if this is a model of ours. Other files' B-factors may mean anything."""
        if not starts_as(self.path, MODEL_SIGNATURE):
            return None
        values, confidence = read_b_factors(self.path), np.full(len(self.prediction.sequence), np.nan)
        for residue, site in self.structure.sites.items():
            confidence[residue] = values[site.atoms["CA"]]
        return confidence

    @cached_property
    def aligned_error(self) -> Floats | None:
        """L x L, from the file that the folder wrote beside its model."""
        path, length = errors_path(self.path), len(self.prediction.sequence)
        if self.confidence is None or not path.is_file():
            return None
        try:
            (stored,) = msgspec.json.decode(path.read_bytes(), type=list[_Errors])
            errors = np.array(stored.predicted_aligned_error, np.float32)
        except (msgspec.DecodeError, ValueError) as error:
            raise InputError(f"{path}: not a file of expected errors ({error})") from None
        return errors if errors.shape == (length, length) else None

    def pdb_text(self) -> str:
        """The mapped heavy atoms, numbered along the joined sequence. No text of the file's own gets into it."""
        chains = self.prediction.numbering()["chain"]
        lines: list[str] = []
        for residue, site in sorted(self.structure.placed_sites().items()):
            label = f"{NAME_OF.get(site.letter, 'UNK')} {chains[residue][-1]}{residue + 1:4}"
            for name in filter(_HEAVY_ATOM.fullmatch, site.atoms):
                x, y, z = self.structure.coordinates[site.atoms[name]].tolist()
                lines.append(f"ATOM  {len(lines) + 1:5}  {name:3} {label}    {x:8.2f}{y:8.2f}{z:8.2f}{name[0]:>24}\n")
        return "".join(lines)


def model_beside(stored: Path, prediction: Prediction) -> Path | None:
    """The model that we folded from this very prediction, if it lies beside its file under the same name."""
    if prediction.contacts is None:
        return None
    beside, signature = (stored.with_suffix(suffix) for suffix in MODEL_SUFFIXES), f".*{contacts_checksum(prediction)}"
    return next((each for each in beside if starts_as(each, signature)), None)
