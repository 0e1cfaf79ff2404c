import csv
import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rawmsa_hooks import Alignment, Contacts, Host, InputError, Target, hookimpl
from rawmsa_plugin import load_prediction, pair, predict
from rawmsa_plugin.inference import memory
from rawmsa_plugin.structures.geometry import true_distances


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def test_the_best_pairs_between_the_chains_are_true(halves, chain):
    true = true_distances(chain.backbone, chain.alignment.sequence)[np.ix_(halves.residues, halves.residues)]
    contact, dist = halves.prediction.contacts.contact, halves.prediction.contacts.dist
    assert (true[:58, 58:].ravel()[np.argsort(-contact[:58, 58:], axis=None)[:10]] < 8).mean() >= 0.8
    np.testing.assert_array_equal(contact, contact.T)
    np.testing.assert_allclose(dist.sum(-1), 1, atol=1e-4)
    assert any(each.startswith("chains A and B: only 68 rows were paired") for each in halves.prediction.cautions)


def test_each_chain_is_as_if_alone(halves):
    alone = predict(halves.target.chains[1])
    np.testing.assert_array_equal(halves.prediction.contacts.dist[58:, 58:], alone.contacts.dist)
    np.testing.assert_array_equal(halves.prediction.ss.ss3[58:], alone.ss.ss3)


def test_unrelated_chains_get_no_confident_pair_even_at_the_junction(halves):
    ubiquitin = Alignment.from_rows(["MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEG"])
    found = Host().predict(Target(chains=(halves.target.chains[0], ubiquitin)), {"contacts": "joint"})
    assert found.contacts.contact[:58, 58:].max() < 0.1
    assert found.interfaces[0].paired_rows == 0


def test_unpaired_rows_do_not_reach_the_interface(halves):
    few = replace(halves.target, pairing=halves.target.pairing[:9])
    cut = replace(few, chains=tuple(replace(each, letters=each.letters[:10]) for each in few.chains))
    np.testing.assert_array_equal(*(Host().interface(each, "joint").contact for each in (few, cut)))


def test_three_chains_and_a_third_partys_interface():
    host, chains = Host(), tuple(Alignment.from_rows([each]) for each in ("MK", "VLH", "E"))
    hooks = {
        "rawmsa_contacts": lambda alignment: Contacts(contact=np.zeros((alignment.length,) * 2)),
        "rawmsa_interface": lambda target: Contacts(
            contact=np.full((len(target.sequence),) * 2, len(target.sequence) / 10)
        ),
    }
    host.register(SimpleNamespace(**{name: hookimpl(hook) for name, hook in hooks.items()}), "mine")
    found = predict(Target(chains=chains), model="mine", host=host)
    assert {each.chains: round(each.score, 3) for each in found.interfaces} == {(0, 1): 0.5, (0, 2): 0.3, (1, 2): 0.4}
    assert found.contacts.contact[0, 1] == 0


def test_the_command_writes_each_chain_and_the_whole(rawmsa, halves, tmp_path):
    done = rawmsa("predict", halves.folder / "x.a3m", "-o", tmp_path, "--json")
    assert [each["name"] for each in json.loads(done.out)["results"]] == ["x.chain1", "x.chain2", "x"]
    assert "68 paired rows, interface score" in done.err
    assert np.load(tmp_path / "x.npz")["chain_lengths"].tolist() == [58, 68]
    best = rows_of(tmp_path / "x.interface.tsv")[0]
    contact = load_prediction(tmp_path / "x.npz").contacts.contact[:58, 58:]
    assert (best["chain1"], best["chain2"]) == ("A", "B")
    assert contact[int(best["residue1"]) - 1, int(best["residue2"]) - 1] == contact.max()


def test_a_pair_that_cannot_fit_is_refused_and_its_chains_are_written(rawmsa, halves, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "working_bytes", lambda network, rows, length, pairs: 10**15 * (length > 100))
    done = rawmsa("predict", halves.folder / "x.a3m", "-o", tmp_path, "--format", "npz")
    assert (done.status, "126 residues by 69 rows need about" in done.err) == (1, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["x.chain1.npz", "x.chain2.npz"]


@pytest.mark.parametrize(("header", "copies"), [("#7\t2", (2,)), ("#4,3\t1,3", (1, 3))])
def test_copies_are_kept_and_said_to_have_no_interface(rawmsa, tmp_path, header, copies):
    (tmp_path / "x.a3m").write_text(f"{header}\n>q\nMKVLHEW\n")
    assert "no interface between copies" in rawmsa("predict", tmp_path / "x.a3m", "-o", tmp_path).err
    assert load_prediction(tmp_path / "x.npz").copies == copies


@pytest.mark.parametrize(
    "title", ["tr|A0A1|A0A1_{0} kinase OS=Some thing OX={1} GN=x", "UniRef90_A0A1 n=2 TaxID={1}", "sp|P1|KIN_{0}/4-80"]
)
def test_rows_are_paired_by_organism_and_the_closest_paralogue(title):
    def alignment(query, *hits):
        taxa = {"HUMAN": 9606, "ECOLI": 562, "YEAST": 4932}
        return f">q\n{query}\n" + "".join(f">{title.format(species, taxa[species])}\n{row}\n" for species, row in hits)

    first = alignment("MKVLH", ("HUMAN", "MRIL-"), ("HUMAN", "MRVLH"), ("YEAST", "MKVIH"))
    second = alignment("EWRSD", ("ECOLI", "EWKSD"), ("HUMAN", "DWRSD"))
    assert [row.tobytes() for row in pair([first, second]).paired_letters()] == [b"MKVLHEWRSD", b"MRVLHDWRSD"]


def test_boltzs_and_chais_keys_pair_rows(tmp_path):
    (tmp_path / "a.csv").write_text("key,sequence\r\n-1,MKVLH\r\n-1,MKVIH\r\n7,MRkVLH\r\n")
    columns = {"sequence": ["EWRSD", "DWRSD", "EWKSD"], "pairing_key": ["", "7", ""], "comment": ["x", "y z", ""]}
    pq.write_table(pa.table(columns), tmp_path / "b.aligned.pqt")
    target = pair([tmp_path / "a.csv", tmp_path / "b.aligned.pqt"])
    assert (target.pairing.tolist(), target.chains[0].name) == ([[2, 1]], "a")
    with pytest.raises(InputError, match="same sequence"):
        pair([tmp_path / "a.csv", "MKVLH"])


def test_the_command_pairs_single_chains(rawmsa, halves, tmp_path):
    rawmsa("predict", halves.folder / "a.a3m", halves.folder / "b.a3m", "--pair", "-o", tmp_path, "--format", "npz")
    (interface,) = load_prediction(tmp_path / "a-b.npz").interfaces
    assert interface.paired_rows == 68
    assert interface.score == pytest.approx(halves.prediction.interfaces[0].score, abs=0.03)


def test_a_screen_ranks_the_true_pair_first_and_resumes(rawmsa, halves, tmp_path):
    (tmp_path / "c.a3m").write_text(">c\nMQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEG\n")
    (tmp_path / "bad.a3m").write_text(">bad\n")
    chains = halves.folder / "a.a3m", tmp_path / "c.a3m", halves.folder / "b.a3m"
    table = tmp_path / "ranked.tsv"
    assert rawmsa("screen", *chains, "--all-pairs", "-o", table).status == 0
    best, *others = rows_of(table)
    assert (best["name"], best["paired_rows"], len(others)) == ("a+b", "68", 2)
    assert float(best["interface_score"]) > 0.3 > 0.1 > max(float(row["interface_score"]) for row in others)
    done = rawmsa("screen", chains[0], "--against", *chains, tmp_path / "bad.a3m", "-o", table)
    assert (done.status, [row["status"] for row in rows_of(table)]) == (1, ["kept", "kept", "failed"])
    rawmsa("screen", halves.folder / "x.a3m", "-o", table)
    assert float(rows_of(table)[0]["interface_score"]) == pytest.approx(halves.prediction.interfaces[0].score, abs=1e-3)
