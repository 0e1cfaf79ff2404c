"""Restraints, models, checks and reports of a complex."""

import csv
import json
import re
from dataclasses import replace

import gemmi
import numpy as np
import pyarrow.parquet as pq
import pytest
import yaml

from rawmsa_hooks import Host, InputError, Selection
from rawmsa_plugin import check, pair, write

LIKELY = Selection(min_probability=0.4)
FORMATS = [each for each in Host().formats().values() if each.complexes]


@pytest.fixture
def render(halves, tmp_path):
    def text(format, prediction=halves.prediction, **options):
        write(prediction, tmp_path / "x", format, selection=LIKELY, alignment=halves.target, **options)
        return (tmp_path / "x").read_text(errors="replace")

    return text


@pytest.fixture(scope="module")
def best(halves):
    """The likeliest pair between the chains, each residue from 1."""
    contact = halves.prediction.contacts.contact[:58, 58:]
    return tuple(int(index) + 1 for index in np.unravel_index(contact.argmax(), contact.shape))


@pytest.mark.parametrize("format", FORMATS, ids=lambda each: each.name)
def test_every_format_that_names_chains_takes_the_whole(render, halves, format):
    assert render(format.name, structure=halves.folder / "native.pdb" if "structure" in format.needs else None)


def test_the_others_refuse(render, prediction, tmp_path):
    with pytest.raises(InputError, match="cannot name chains"):
        render("ss2")
    with pytest.raises(InputError, match="this is one chain"):
        write(prediction, tmp_path / "y", "haddock")


def test_each_chain_follows_its_own_numbering(render, halves, best):
    i, j = best
    assert re.match(rf"assign \(segid A and resid {i} and name c.\) \(segid B and resid {j} ", render("haddock"))
    renumbered = render("haddock", structure=halves.folder / "native.pdb")
    assert re.match(rf"assign \(segid X and resid {i + 16} and name c.\) \(segid Y and resid {j + 76} ", renumbered)
    assert re.search(rf"AtomPair C. {i} C. {58 + j} ", render("rosetta"))
    assert re.search(rf"(?m)^{i} A {j} B 0", render("alphalink"))
    assert f"assign (resid {j} and segid B)\n       (\n        (resid" in render("haddock-ambiguous")
    with pytest.raises(InputError, match="different protein"):
        render("cns", structure=halves.folder / "native.pdb", chain="Y,X")


def test_no_torsion_spans_the_junction(halves):
    restraints = Host().restraints(halves.prediction)
    assert all(len({restraints.chain_of(atom) for atom in each.atoms}) == 1 for each in restraints.torsions)
    assert 58 not in restraints.potentials["backbone_phi"].residues


def test_boltz_gets_the_interface_the_copies_and_the_pairing(render, halves, best):
    document = yaml.safe_load(render("boltz", replace(halves.prediction, copies=(2, 1))))
    proteins = [each["protein"] for each in document["sequences"]]
    assert [each["id"] for each in proteins] == [["A", "C"], "B"]
    contacts = [(each["contact"]["token1"], each["contact"]["token2"]) for each in document["constraints"]]
    assert contacts[0] == (["A", best[0]], ["B", best[1]])
    assert all(first[0] != second[0] for first, second in contacts)
    np.testing.assert_array_equal(
        sorted(pair([each["msa"] for each in proteins]).pairing.tolist()), halves.target.pairing
    )


def test_chai_gets_its_three_inputs(render, halves, best, tmp_path):
    row = next(csv.DictReader(render("chai").splitlines()))
    assert (row["chainA"], row["res_idxA"][1:], row["chainB"], row["res_idxB"][1:]) == (
        "A",
        str(best[0]),
        "B",
        str(best[1]),
    )
    assert (tmp_path / "x.chai.fasta").read_text().split()[1::2] == [each.sequence for each in halves.target.chains]
    keys = [pq.read_table(path)["pairing_key"].to_pylist() for path in (tmp_path / "x.chai-msas").iterdir()]
    assert keys == [["", *map(str, range(1, 69))]] * 2


def test_alphafold_and_protenix_can_pair_by_species(render, halves, best):
    proteins = [each["protein"] for each in json.loads(render("af3"))["sequences"]]
    assert sorted(pair([each["pairedMsa"] for each in proteins]).pairing.tolist()) == halves.target.pairing.tolist()
    (job,) = json.loads(render("protenix"))
    contact = job["constraint"]["contact"][0]
    assert (contact["entity1"], contact["position1"], contact["entity2"], contact["position2"]) == (
        1,
        best[0],
        2,
        best[1],
    )


def test_the_model_has_two_chains_that_meet_and_outranks_a_wrong_pose(rawmsa, halves, tmp_path):
    done = rawmsa("fold", halves.folder / "x.npz", "-o", model := tmp_path / "model.pdb")
    assert re.search(r"interface A-B has confidence \d+ of 100", done.err)
    structure = gemmi.read_structure(str(model))
    first, second = structure[0]
    assert (first.name, len(first), second.name, second[0].seqid.num) == ("A", 58, "B", 1)
    assert first[-1]["C"][0].pos.dist(second[0]["N"][0].pos) > 2.5
    for residue in second:
        for atom in residue:
            atom.pos += gemmi.Position(40, 0, 0)
    structure.write_pdb(str(tmp_path / "apart.pdb"))
    arguments = ("--json", "--min-probability", 0.4, "--details", tmp_path / "d.tsv")
    docked, apart = json.loads(rawmsa("check", halves.folder / "x.npz", tmp_path / "apart.pdb", model, *arguments).out)
    assert docked["score_A-B"] > 0.6 > 0.1 > apart["score_A-B"]
    assert docked["score_B"] == pytest.approx(apart["score_B"], abs=0.02)
    assert check(halves.prediction, halves.folder / "native.pdb", selection=LIKELY)[0].interface_score > 0.7


def test_the_report_lists_the_interface(rawmsa, halves, best, tmp_path):
    for suffix in ("html", "svg"):
        options = ("--min-probability", 0.4, "--reference", halves.folder / "native.pdb")
        assert rawmsa("report", halves.folder / "x.npz", "-o", tmp_path / f"x.{suffix}", *options).status == 0
    page = (tmp_path / "x.html").read_text("utf-8")
    assert re.search(rf'id="interface">.*?<td>A:{best[0]} .</td><td>B:{best[1]} ', page, re.DOTALL)
    assert '"borders": [58]' in page
