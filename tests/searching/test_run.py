import csv
import json
from pathlib import Path

import pytest

from rawmsa_plugin import check, load_prediction
from rawmsa_plugin.msa.queries import read_queries


def results():
    with Path("out/results.tsv").open() as file:
        return {row["name"]: row for row in csv.DictReader(file, delimiter="\t")}


def test_from_a_sequence_to_a_model_and_its_report(rawmsa, server, example):
    assert rawmsa("run", example.fasta, "-o", "out", "--msa-server", server.url).status == 0
    names = {path.name for path in Path("out").iterdir()}
    assert names == {
        ".rawmsa",
        "results.tsv",
        *(f"CsdE.{suffix}" for suffix in ("a3m", "npz", "pdb", "pae.json", "html")),
    }
    assert check(load_prediction("out/CsdE.npz"), "out/CsdE.pdb")[0].score > 0.9
    assert float(results()["CsdE"]["model_confidence"]) > 60


def test_a_batch_names_each_failure_and_resumes(rawmsa, server, alignment, short_file):
    one, other = alignment.sequence[20:55], alignment.sequence[90:125]
    records = {
        "sp|P1|A": one,
        "dna": "ACGTTGCAACGT",
        "digits": "MKV1LH",
        "empty": "",
        "../pair": f"{one}:{other}",
        "A": other,
    }
    Path("q.fasta").write_text("".join(f">{name} words\n{row}\n" for name, row in records.items()) + f">A\n{one}\n")
    command = "run", "q.fasta", short_file, "absent.fasta", "-o", "out", "--msa-server", server.url, "--json"
    done = rawmsa(*command)
    assert done.status == 1
    table = results()
    assert [*table] == [
        "sp_P1_A",
        "dna",
        "digits",
        "empty",
        "pair.chain1",
        "pair.chain2",
        "pair",
        "A",
        "A-2",
        "x",
        "absent",
    ]
    for name, cause in {
        "dna": "looks like DNA",
        "digits": "'1'",
        "empty": "no residues",
        "absent": "No such file",
    }.items():
        assert cause in table[name]["message"]
        assert cause in done.err
    assert Path("out/pair.pdb").read_text().count("\nTER") == 2
    assert [sequences for _, sequences in server.jobs] == [[one, other], [one, other]]
    Path("out/A.pdb").unlink()
    again = json.loads(rawmsa(*command).out)
    assert (again["done"], again["kept"], again["failed"], len(server.jobs)) == (1, 6, 4, 2)


def test_a_corrected_sequence_keeps_its_name(rawmsa):
    for row in ("MKV1LH", "MKVLLH"):
        Path("q.fasta").write_text(f">a\n{row}\n")
        rawmsa("run", "q.fasta", "-o", "out", "--single-sequence", "--only", "ss")
    assert {name: row["status"] for name, row in results().items()} == {"a": "done"}


def test_without_a_source_the_choices_are_named(rawmsa, example):
    done = rawmsa("run", example.fasta, "-o", "out")
    assert all(each in done.err for each in ("--msa-server", "--database", "--language-model", "--single-sequence"))
    assert not Path("out").exists()


def test_a_pasted_sequence_with_restraints(rawmsa, alignment):
    Path("links.csv").write_text("residue1,residue2,upper\n3,30,9\n")
    done = rawmsa(
        "run", alignment.sequence[20:60], "-o", "out", "--single-sequence", "--restraints", "links.csv", "--cif"
    )
    assert "the model meets 1" in done.err
    assert Path("out/query.cif").exists()


def test_without_contacts_there_is_no_model(rawmsa, example, database):
    assert (
        rawmsa("run", example.fasta, "-o", "out", "--database", database, "--engine", "hmmer", "--only", "ss").status
        == 0
    )
    assert not Path("out/CsdE.pdb").exists()
    assert Path("out/CsdE.html").exists()


@pytest.mark.parametrize("suffix", ["a3m", "pdb", "html"])
def test_a_strangers_file_is_never_replaced(rawmsa, alignment, suffix):
    Path("out").mkdir()
    Path(f"out/query.{suffix}").write_text("mine")
    assert "would be overwritten" in rawmsa("run", alignment.sequence[20:50], "-o", "out", "--single-sequence").err
    assert Path(f"out/query.{suffix}").read_text() == "mine"


@pytest.mark.parametrize(("content", "cause"), [("id,sequence\n", "no sequences under it"), ("", "empty")])
def test_a_file_without_sequences_is_an_error(rawmsa, content, cause):
    Path("q.csv").write_text(content)
    outcome = rawmsa("run", "q.csv", "-o", "out", "--single-sequence")
    assert outcome.status and cause in outcome.err


def test_predict_sends_different_proteins_to_run(rawmsa, database):
    assert "`rawmsa run`" in rawmsa("predict", database, "-o", "out").err


@pytest.mark.parametrize(
    ("content", "encoding", "expected"),
    [
        (">a x\r\nMKVLH\r\nEW*\r\n\r\n>b\r\nmkvlh:\r\nEWR\r\n", "utf-16", {"a": "MKVLHEW", "b": "MKVLH:EWR"}),
        (">a\nMKVLH\n>b\nMKVLW\n", "utf-8-sig", {"a": "MKVLH", "b": "MKVLW"}),
        (">a\nMKV-LH\n>b\nMKVLWHHHH\n", "utf-8", {"a": "MKVLH", "b": "MKVLWHHHH"}),
        ("id;sequence\nmy protein;MKVLH:EWR\n;\n", "utf-8", {"my_protein": "MKVLH:EWR"}),
        ("My targets,,\n\n Sequence , note, ID\nMKVLH,new,a\n", "utf-8", {"a": "MKVLH"}),
        ("id\tsequence\n\tMKVLH\n", "utf-8", {"q": "MKVLH"}),
        ("key,sequence\n-1,MKVLH\n", "utf-8", None),
        ("MKVLHEWRSD\n", "utf-8", {"q": "MKVLHEWRSD"}),
        (">a\nMKVLH\n>b\nMK-LaW\n", "utf-8", None),
        ("MKVLH\nMK-LH\n", "utf-8", None),
    ],
)
def test_sequences_are_told_from_alignments(content, encoding, expected):
    Path("q.txt").write_bytes(content.encode(encoding))
    found = read_queries("q.txt")
    assert (found and {each.name: each.text for each in found}) == expected
