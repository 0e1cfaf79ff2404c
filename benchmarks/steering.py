"""What known distances and a language model add (``pip install tmtools``).

contacts, crosslinks: fold each chain of a dataset without simulated measurements, with them in the folding energy
    alone, and with them given to the network. A tenth of the measurements are false.
nmr: fold a structure's sequence with a tenth of its NEF restraints, and with all.
language: contacts from one sequence, for a folder of NAME.a3m.gz and NAME.pdb.gz.

Run: python benchmarks/steering.py contacts|crosslinks DATASET.parquet [--deep] [--longest N] [--no-folding]
     python benchmarks/steering.py nmr STRUCTURE RESTRAINTS.nef
     python benchmarks/steering.py language FOLDER NAME [--deep]
"""

import argparse
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from tmtools import tm_align

from rawmsa_hooks import DistanceRestraint, Prediction, Restraints
from rawmsa_hooks.scales import CONTACT_DISTANCE, LONG_RANGE
from rawmsa_plugin import check, fold, fold_ensemble, predict, read_alignment, read_restraints, write_models
from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin.checking.agreement import bare_target
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.datasets.labelling import label_chain
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.restraints.selection import contact_atom
from rawmsa_plugin.structures.geometry import true_distances

KINDS = {"contacts": (CONTACT_DISTANCE, 5), "crosslinks": (25.0, 10)}  # the bound, and the residues for each pair
FALSE_SHARE, LEAST_SEPARATION = 0.1, 12


def tm_score(model, chain: Chain) -> float:
    own = model[model.atom_name == "CA"][chain.observed].coord.astype(float)
    letters = ["A" * len(own)] * 2
    return tm_align(own, chain.backbone[chain.observed, 1].astype(float), *letters).tm_norm_chain2


def simulated(chain: Chain, kind: str, rng: np.random.Generator) -> Restraints:
    sequence, (upper, spacing) = chain.alignment.sequence, KINDS[kind]
    distances, count = true_distances(chain.backbone, sequence), len(sequence) // spacing
    false_count = round(FALSE_SHARE * count)
    true, false = (
        rng.permutation(np.argwhere(np.triu(mask, LEAST_SEPARATION)))
        for mask in (distances <= upper, distances > upper)
    )
    restraints = (
        DistanceRestraint(
            first=contact_atom(sequence, i), second=contact_atom(sequence, j), lower=0, upper=upper, weight=1
        )
        for i, j in [*true[: count - false_count].tolist(), *false[:false_count].tolist()]
    )
    return Restraints(sequence=sequence, distances=tuple(restraints))


def long_range(
    prediction: Prediction, chain: Chain, not_given: np.ndarray | bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each long-range pair, the likeliest first, and whether it is a contact."""
    distances = true_distances(chain.backbone, prediction.sequence)
    counted = np.triu(np.isfinite(distances), LONG_RANGE) & not_given
    order = np.argsort(-prediction.contacts.contact[counted])
    return prediction.contacts.contact[counted][order], (distances[counted] < CONTACT_DISTANCE)[order]


def top_l(prediction: Prediction, chain: Chain, not_given: np.ndarray | bool = True) -> float:
    return 100 * long_range(prediction, chain, not_given)[1][: chain.observed.sum()].mean()


def show(name: str, row: dict[str, float], columns: dict[str, list[float]] | None = None) -> None:
    print(name, *(f"{key} {value:.3f}" for key, value in row.items()), sep="\t", flush=True)
    for key, value in row.items() if columns is not None else ():
        columns[key].append(value)


def measure_simulated(arguments: argparse.Namespace) -> None:
    columns = defaultdict(list)
    chains = [each for each in read_chains([arguments.path]) if each.alignment.length <= arguments.longest]
    predict("MKV")
    for number, chain in enumerate(chains[: arguments.count]):
        source = chain.alignment if arguments.deep else chain.alignment.sequence
        known = simulated(chain, arguments.what, np.random.default_rng(number))
        began = time.perf_counter()
        plain = predict(source, only="ss,contacts", model=arguments.model)
        halfway = time.perf_counter()
        steered = predict(source, only="ss,contacts", model=arguments.model, restraints=known)
        row = {"seconds": halfway - began, "seconds steered": time.perf_counter() - halfway}
        others = steered.contacts.not_given()
        row |= {"top-L": top_l(plain, chain, others), "top-L steered": top_l(steered, chain, others)}
        row["expected"] = 100 * steered.contacts.reliability
        if not arguments.no_folding:
            row["TM"] = tm_score(fold(plain), chain)
            row["TM energy only"] = tm_score(fold(plain, restraints=known), chain)
            row["TM steered"] = tm_score(fold(steered), chain)
        show(chain.id, row, columns)
    show(f"mean of {len(columns['top-L'])}", {key: np.mean(values) for key, values in columns.items()})


def measure_nmr(arguments: argparse.Namespace) -> None:
    sequence = bare_target(arguments.path, None).sequence
    chain = label_chain("nmr", read_alignment(sequence), arguments.path)
    whole, rng = read_restraints(arguments.other, sequence), np.random.default_rng(0)
    tenth = replace(
        whole,
        distances=tuple(each for each in whole.distances if rng.random() < 0.1),
        torsions=tuple(each for each in whole.torsions if rng.random() < 0.1),
    )
    for name, known in {"none": None, "a tenth": tenth, "all": whole}.items():
        models = fold_ensemble(predict(sequence, restraints=known, model=arguments.model), 1)
        model = models[0].atom_array()
        with tempfile.TemporaryDirectory() as folder:
            write_models(models, path := Path(folder) / "model.pdb")
            met = check(None, path, restraints=whole)[0].known_score
        show(name, {"TM": tm_score(model, chain), "share of all met": met})


def measure_language(arguments: argparse.Namespace) -> None:
    columns, pairs = defaultdict(list), []
    for path in sorted(arguments.path.glob("*.a3m.gz"))[arguments.half :: 1 if arguments.half is None else 2]:
        name, alignment = path.name.partition(".")[0], read_alignment(path)
        if alignment.length > arguments.longest:
            continue
        chain = label_chain(name, alignment, path.with_name(f"{name}.pdb.gz"))
        source = alignment if arguments.deep else alignment.sequence
        plain = predict(source, only="contacts", model=arguments.model)
        helped = predict(source, only="contacts", model=arguments.model, language_model=arguments.other)
        probability, is_contact = long_range(helped, chain)
        pairs.append([probability[probability >= 0.1], is_contact[probability >= 0.1]])
        show(name, {"top-L": top_l(plain, chain), "with the language model": top_l(helped, chain)}, columns)
    probability, is_contact = np.concatenate(pairs, 1)
    gaps = np.bincount((10 * probability).astype(int).clip(0, 9), probability - is_contact)
    means = {key: np.mean(values) for key, values in columns.items()}
    show(f"mean of {len(pairs)}", means | {"calibration error": np.abs(gaps).sum() / len(probability)})


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("what", choices=[*KINDS, "nmr", "language"])
    parser.add_argument("path", type=Path)
    parser.add_argument("other", nargs="?")
    parser.add_argument("--deep", action="store_true", help="use the whole alignment, and not the query alone")
    parser.add_argument("--longest", type=int, default=10_000)
    parser.add_argument("--count", type=int, help="the most chains")
    parser.add_argument("--half", type=int, choices=(0, 1), help="every second protein of the folder, from this one")
    parser.add_argument("--no-folding", action="store_true")
    parser.add_argument("--model")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    limit_threads(arguments.threads)
    {"nmr": measure_nmr, "language": measure_language}.get(arguments.what, measure_simulated)(arguments)


if __name__ == "__main__":
    main()
