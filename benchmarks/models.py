"""Score all-atom models against crystal structures, beside Boltz's scores (``pip install tmtools``).

FOLDER holds ID.a3m.gz and ID.pdb.gz for each protein, and boltz.tsv. In sorted order, the first, the third and so on
are for choosing settings, and the others for reporting.

Run: python benchmarks/models.py FOLDER [--half choose|report] [--relax]
"""

import argparse
import csv
import time
from pathlib import Path

import biotite.structure as struc
import numpy as np
import torch
from scipy.spatial import KDTree
from tmtools import tm_align

from rawmsa_plugin import fold_ensemble, predict
from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin.folding.models import FoldedModel
from rawmsa_plugin.folding.ramachandran import ramachandran_classes
from rawmsa_plugin.folding.refining import REFINER
from rawmsa_plugin.networks.graphs.geometry import residue_axes
from rawmsa_plugin.structures.amino_acids import chi_atoms
from rawmsa_plugin.structures.lddt import preserved_distances
from rawmsa_plugin.structures.reading import read_structure

Residues = list[dict[str, np.ndarray]]
NOWHERE = np.full(3, np.nan)
OUTLIER_SHARE = 0.0005  # MolProbity's: outliers lie where so few of the reference residues do


def native_residues(path: Path, sequence: str) -> Residues:
    structure = read_structure(path, sequence, None, [len(sequence)])
    sites = structure.placed_sites()
    atoms = (sites[i].atoms if i in sites else {} for i in range(len(sequence)))
    return [{name: structure.coordinates[index] for name, index in each.items()} for each in atoms]


def model_residues(model: FoldedModel) -> Residues:
    residues: Residues = [{} for _ in model.confidence]
    for residue, name, position in zip(model.residues, model.names, model.coordinates, strict=True):
        residues[residue][name] = position
    return residues


def gathered(residues: Residues, *names: str) -> np.ndarray:
    """Names x L x 3 coordinates, with NaN for an absent atom."""
    return np.array([[each.get(name, NOWHERE) for each in residues] for name in names], np.float32)


def chi1(residues: Residues, sequence: str) -> np.ndarray:
    paths = [(chi_atoms(letter) or [("",) * 4])[0] for letter in sequence]
    atoms = np.array([[each.get(name, NOWHERE) for name in path] for each, path in zip(residues, paths, strict=True)])
    return np.degrees(struc.dihedral(*atoms.transpose(1, 0, 2)))


def peptide_twists(residues: Residues) -> np.ndarray:
    n, ca, c = gathered(residues, "N", "CA", "C")
    return np.abs(np.degrees(struc.dihedral(ca[:-1], c[:-1], n[1:], ca[1:])))


def hydrogen_bonds(residues: Residues) -> set[tuple[int, int]]:
    """Between amides and carbonyls of the backbone: N within 3.5 A of O, and H within 2.6 A."""
    n, c, o = gathered(residues, "N", "C", "O")
    hydrogens = n + np.roll((c - o) / 1.23, 1, 0)
    to_n, to_h = (np.linalg.norm(each[:, None] - o, axis=-1) for each in (n, hydrogens))
    return {(i, j) for i, j in np.argwhere((to_n < 3.5) & (to_h < 2.6)).tolist() if abs(i - j) > 2}


def ramachandran_outliers(residues: Residues, sequence: str) -> np.ndarray:
    n, ca, c = gathered(residues, "N", "CA", "C")
    angles = np.array(
        [struc.dihedral(c[:-2], n[1:-1], ca[1:-1], c[1:-1]), struc.dihedral(n[1:-1], ca[1:-1], c[1:-1], n[2:])]
    )
    energies = REFINER.on("cpu").ramachandran.numpy()
    outside = []
    for each in energies:
        ranked = np.sort(each, None)[::-1]
        outside.append(each > ranked[np.searchsorted(np.exp(-ranked).cumsum(), OUTLIER_SHARE * np.exp(-each).sum())])
    known = np.isfinite(angles).all(0)
    bins = ((angles[:, known] / (2 * np.pi) + 0.5) * energies.shape[1]).astype(int) % energies.shape[1]
    return np.array(outside)[ramachandran_classes(sequence)[1:-1][known], *bins]


def soundness(model: FoldedModel) -> dict[str, tuple[float, float]]:
    """What needs no reference. Each value is a sum and the count to divide it by."""
    residues, atoms = model_residues(model), model.atom_array()
    bonds = struc.connect_via_residue_names(atoms).as_array()[:, :2]
    close = {tuple(pair) for pair in KDTree(atoms.coord).query_pairs(2.2)} - {tuple(pair) for pair in bonds.tolist()}
    clashes = [
        (a, b)
        for a, b in close
        if model.residues[a] != model.residues[b] and {model.names[a], model.names[b]} != {"SG"}
    ]
    n, ca, c, cb = gathered(residues, "N", "CA", "C", "CB")
    angles = np.degrees([struc.angle(ca[:-1], c[:-1], n[1:]), struc.angle(c[:-1], n[1:], ca[1:])]) - [[116.5], [121.7]]
    outliers, twists = ramachandran_outliers(residues, model.target.sequence), peptide_twists(residues)
    return {
        "clashes per 1000 atoms": (1000 * len(clashes), len(atoms)),
        "inverted centres": (np.sum(struc.dihedral(n, c, ca, cb) < 0), 0),
        "peptide bonds 0.06 A off": (np.sum(np.abs(struc.distance(c[:-1], n[1:]) - 1.329) > 0.06), 0),
        "peptide angles 10 degrees off": (np.sum(np.abs(angles) > 10), 0),
        "peptides twisted 30 degrees": (np.sum((twists > 30) & (twists < 150)), 0),
        "Ramachandran outliers, %": (100 * outliers.sum(), len(outliers)),
    }


def scores(model: FoldedModel, native: Residues) -> dict[str, tuple[float, float]]:
    own, sequence = model_residues(model), model.target.sequence
    backbones = [torch.from_numpy(gathered(each, "N", "CA", "C").transpose(1, 0, 2)) for each in (own, native)]
    seen = backbones[1].isfinite().all((1, 2))
    model_backbone, native_backbone = (each[seen] for each in backbones)
    kept, counted = preserved_distances(model_backbone[:, 1], native_backbone[:, 1])
    lddt, letters, confidence = (
        100 * (kept / counted.clamp(min=1)).numpy(),
        ["A" * len(kept)] * 2,
        model.confidence[seen],
    )
    traces = (each[:, 1].double().numpy() for each in (model_backbone, native_backbone))
    local = [(each[:, 1] - each[:, None, 1]) @ residue_axes(each).mT for each in (model_backbone, native_backbone)]
    errors, expected = (local[0] - local[1]).norm(dim=-1).clamp(max=31.75).numpy(), model.aligned_error[seen][:, seen]
    turns = np.abs((chi1(own, sequence) - chi1(native, sequence) + 180) % 360 - 180)
    (sulphurs,) = gathered(native, "SG")
    bridges = {
        (i, j) for i, j in np.argwhere(np.linalg.norm(sulphurs[:, None] - sulphurs, axis=-1) < 2.5).tolist() if i < j
    }
    own_bonds, true_bonds = hydrogen_bonds(own), hydrogen_bonds(native)
    own_cis, true_cis = peptide_twists(own) < 60, peptide_twists(native) < 60
    return {
        "TM-score": (tm_align(*traces, *letters).tm_norm_chain2, 1),
        "CA lDDT": (float(kept.sum() / counted.sum()), 1),
        "chi1 within 40 degrees, %": (100 * np.sum(turns < 40) / max(np.isfinite(turns).sum(), 1), 1),
        "true disulfides": (len(bridges), 0),
        "true disulfides closed": (len(bridges & set(model.disulfides)), 0),
        "false disulfides": (len(set(model.disulfides) - bridges), 0),
        "true cis peptides": (true_cis.sum(), 0),
        "true cis peptides found": (np.sum(true_cis & own_cis), 0),
        "false cis peptides": (np.sum(own_cis & ~true_cis), 0),
        "true hydrogen bonds made, %": (100 * len(own_bonds & true_bonds), len(true_bonds)),
        "confidence minus lDDT": (confidence.mean() - lddt.mean(), 1),
        "error of a model's confidence": (abs(confidence.mean() - lddt.mean()), 1),
        "error of a residue's confidence": (np.abs(confidence - lddt).mean(), 1),
        "correlation of confidence": (np.corrcoef(confidence, lddt)[0, 1], 1),
        "aligned error, A": (errors.mean(), 1),
        "expected aligned error, A": (expected.mean(), 1),
        "correlation of aligned error": (np.corrcoef(errors.ravel(), expected.ravel())[0, 1], 1),
    } | soundness(model)


def summary(rows: list[dict[str, tuple[float, float]]]) -> dict[str, float]:
    totals = {name: np.sum([row[name] for row in rows], 0) for name in rows[0]}
    return {name: total / max(count, 1) for name, (total, count) in totals.items()}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=["choose", "report"], default="report")
    parser.add_argument("--relax", action="store_true")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    limit_threads(arguments.threads)
    with (arguments.folder / "boltz.tsv").open() as file:
        boltz = sorted(csv.DictReader(file, delimiter="\t"), key=lambda row: row["id"])[arguments.half == "report" :: 2]
    rows = []
    for entry in boltz:
        prediction = predict(arguments.folder / f"{entry['id']}.a3m.gz")
        began = time.perf_counter()
        (model,) = fold_ensemble(prediction, 1, relax=arguments.relax)
        seconds = time.perf_counter() - began
        native = native_residues(arguments.folder / f"{entry['id']}.pdb.gz", prediction.sequence)
        rows.append(scores(model, native) | {"seconds": (seconds, 1)})
        print(entry["id"], *(f"{name} {rows[-1][name][0]:.3f}" for name in [*rows[-1]][:3]), sep="\t", flush=True)
    peer = dict(
        zip(rows[0], (np.mean([float(row[name]) for row in boltz]) for name in ("tm", "lddt_ca", "chi1")), strict=False)
    )
    for name, value in summary(rows).items():
        print(f"{name}\t{value:.3f}" + (f"\tBoltz {peer[name]:.3f}" if name in peer else ""))


if __name__ == "__main__":
    main()
