import csv
import json
from dataclasses import replace

import biotite.structure as struc
import gemmi
import numpy as np
import pytest

from rawmsa_hooks import Atom, Contacts, DistanceRestraint, Host, InputError, Restraints, hookimpl
from rawmsa_plugin import check, fold, load_prediction, pair, predict, write
from rawmsa_plugin.structures.geometry import true_distances

SMALLEST_ESM = "facebook/esm2_t6_8M_UR50D"


@pytest.fixture(scope="module")
def distances(chain):
    return true_distances(chain.backbone, chain.alignment.sequence)


@pytest.fixture(scope="module")
def alone(chain):
    return predict(chain.alignment.sequence, only="ss,contacts")


@pytest.fixture(scope="module")
def table(distances, tmp_path_factory):
    """Thirty true contacts, and then three false ones."""
    rng = np.random.default_rng(0)
    true, false = (rng.permutation(np.argwhere(np.triu(mask, 12))) + 1 for mask in (distances < 8, distances > 28))
    path = tmp_path_factory.mktemp("known") / "links.csv"
    path.write_text("residue1,residue2,upper\n" + "".join(f"{i},{j},8\n" for i, j in [*true[:30], *false[:3]]))
    return path


def precision(contacts, distances, counted=True):
    counted = np.triu(np.isfinite(distances), 24) & counted
    return (distances[counted] < 8)[np.argsort(-contacts.contact[counted])[: len(distances)]].mean()


def test_known_contacts_bring_out_others_and_false_ones_are_reported(
    rawmsa, example, table, alone, distances, tmp_path
):
    assert rawmsa("predict", example.fasta, "--restraints", table, "-o", tmp_path).status == 0
    (stored,) = tmp_path.glob("*.npz")
    steered = load_prediction(stored)
    assert len(steered.known.distances) == len(steered.contacts.given) == 33
    others = steered.contacts.not_given()
    assert precision(steered.contacts, distances, others) > precision(alone.contacts, distances, others) + 0.15
    assert steered.contacts.reliability < replace(steered.contacts, given=()).reliability

    done = rawmsa("fold", stored, "-o", tmp_path / "model.pdb", "--details", tmp_path / "details.tsv")
    assert "of the 33 distances from links.csv, the model meets" in done.err
    rows = list(csv.DictReader((tmp_path / "details.tsv").read_text().splitlines(), delimiter="\t"))
    is_true = [distances[int(row["residue_i"]) - 1, int(row["residue_j"]) - 1] < 8 for row in rows]
    assert sum(row["status"] == "satisfied" for row, true in zip(rows, is_true, strict=True) if true) >= 20


def test_false_restraints_do_not_bend_a_sure_model(rawmsa, stored, table, example, tmp_path):
    done = rawmsa("fold", stored, "--restraints", table, "-o", tmp_path / "model.pdb")
    assert "of the 33 distances from links.csv" in done.err
    assert check(load_prediction(stored), tmp_path / "model.pdb")[0].score > 0.9
    (crystal,) = check(load_prediction(stored), example.pdb, restraints=table)
    assert crystal.known_score == pytest.approx(30 / 33)
    false = [each for each in crystal.distances if each.restraint.source == "links.csv" and not each.is_satisfied]
    assert [each.is_contradicted for each in false] == [True] * 3


def test_a_model_is_checked_against_restraints_alone(rawmsa, example, table):
    for sequence in ([], ["--query-fasta", example.fasta]):
        (row,) = json.loads(rawmsa("check", "--restraints", table, example.pdb, "--json", *sequence).out)
        assert (row["satisfied"], row["violated"]) == (30, 3)
    assert check(None, example.pdb, restraints=table)[0].score == pytest.approx(30 / 33)
    assert "--restraints" in rawmsa("check", example.pdb).err


def test_a_template_stays_as_it_is_in_the_model(example, chain, tmp_path):
    structure = gemmi.read_structure(str(example.pdb))
    del structure[0][0][90:]
    structure.write_pdb(str(tmp_path / "domain.pdb"))
    model = fold(predict(example.fasta, template=tmp_path / "domain.pdb"))
    domain = np.flatnonzero(chain.observed)[:90]
    own, true = model.coord[model.atom_name == "CA"][domain], chain.backbone[domain, 1]
    assert struc.rmsd(true, struc.superimpose(true, own).apply(own)) < 1


def test_a_homologue_is_trusted_less_and_a_stranger_is_refused(example, alignment):
    from rawmsa_plugin.measurements.templates import read_template

    homologue = "".join("A" if place % 3 == 0 else letter for place, letter in enumerate(alignment.sequence))
    same, other = (read_template(example.pdb, each).distances[0] for each in (alignment.sequence, homologue))
    assert other.weight < same.weight == 1
    assert other.upper - other.lower > same.upper - same.lower
    with pytest.raises(InputError, match="recognisably"):
        read_template(example.pdb, alignment.sequence[::-1])


def test_any_provider_can_hint_and_its_hints_fade_with_depth(alignment, prediction, alone, distances):
    class Oracle:
        @hookimpl
        def rawmsa_contacts(self):
            return Contacts(contact=np.float32(0.6) * (distances < 8) * (1 - np.eye(len(distances), dtype=np.float32)))

    host = Host()
    host.register(Oracle(), "oracle")
    shallow, deep = (predict(each, language_model="oracle", host=host) for each in (alignment.sequence, alignment))
    assert precision(shallow.contacts, distances) > precision(alone.contacts, distances) + 0.3
    change, deep_change = (
        np.abs(a.contacts.contact - b.contacts.contact).sum() for a, b in ((shallow, alone), (deep, prediction))
    )
    assert deep_change < change / 1.5


def test_the_smallest_esm_steers_one_sequence(alone):
    pytest.importorskip("transformers")
    from huggingface_hub import errors, snapshot_download

    try:
        folder = snapshot_download(
            SMALLEST_ESM, local_files_only=True, allow_patterns=["*.json", "*.txt", "*.safetensors"]
        )
    except errors.LocalEntryNotFoundError:  # also if a download broke off
        pytest.skip(f"needs {SMALLEST_ESM}, which .ci/run downloads")
    helped = predict(alone.sequence, only="contacts", language_model=folder, host=Host())
    assert helped.contacts.provenance[-1].model == folder
    assert np.abs(helped.contacts.contact - alone.contacts.contact).max() > 0.05


def test_another_programs_file_stands_in_for_a_feature(rawmsa, alone, stored, example, tmp_path):
    write(alone, ss2 := tmp_path / "other.ss2", "ss2")
    assert predict(example.fasta, only="ss,rsa", model={"ss": ss2}).ss.states == alone.ss.states
    assert rawmsa("report", stored, "--model", f"ss={ss2}", "-o", tmp_path / "x.html").status == 0
    assert "other.ss2" in (tmp_path / "x.html").read_text()
    with pytest.raises(InputError, match=r"other\.ss2"):
        predict("MKVLHEWRKD", only="ss", model={"ss": ss2})


def test_tools_get_no_link_that_they_would_misread_or_wrongly_trust(prediction, table, tmp_path, caplog):
    (long := tmp_path / "long.csv").write_text("residue1,residue2,upper\n20,140,25\n")
    write(prediction, links := tmp_path / "x.csv", "alphalink", restraints=long)
    assert "20 140" not in links.read_text()
    assert "within 10 A" in caplog.text
    (false := tmp_path / "false.csv").write_text("\n".join(table.read_text().splitlines()[::33]))
    write(prediction, tmp_path / "plain.yaml", "boltz")
    write(prediction, tmp_path / "given.yaml", "boltz", restraints=false)
    assert (tmp_path / "given.yaml").read_text() == (tmp_path / "plain.yaml").read_text()


def test_links_between_chains_steer_an_interface(distances, alignment):
    first, second = slice(16, 74), slice(76, 144)
    target = pair([alignment.sequence[first], alignment.sequence[second]])
    touching = distances[first, second] < 8
    links = tuple(
        DistanceRestraint(first=Atom(i, "CA"), second=Atom(58 + j, "CA"), lower=0, upper=9, weight=1)
        for i, j in np.argwhere(touching)[::4].tolist()
    )
    steered = predict(target, only="contacts", restraints=Restraints(sequence=target.sequence, distances=links))
    others = touching & steered.contacts.not_given()[:58, 58:]
    before, after = (each.contacts.contact[:58, 58:][others].mean() for each in (predict(target), steered))
    assert after > 0.15 > before
    model = fold(steered)
    points = model.coord[model.atom_name == "CA"]
    assert np.median([np.linalg.norm(points[each.first.residue] - points[each.second.residue]) for each in links]) < 10


def test_a_resumed_batch_follows_a_changed_file_of_restraints(rawmsa, short_file, tmp_path):
    links = tmp_path / "links.csv"
    (other := tmp_path / "y.a3m").write_text(short_file.read_text())
    for upper in (12, 20):
        links.write_text(f"residue1,residue2,upper\n2,30,{upper}\n")
        assert (
            rawmsa("predict", short_file, other, "--restraints", links, "-o", tmp_path / "out", "--threads", 1).status
            == 0
        )
        assert load_prediction(tmp_path / "out" / "y.npz").known.distances[0].upper == upper
