"""The alignments that people already have from other folding tools."""

import gzip
import json
from pathlib import Path

import pytest

from rawmsa_hooks import InputError
from rawmsa_plugin import read_alignment, read_target, write

A, B = "MKVLHEW", "DYRSTNQ"


def rows(letters):
    return [row.tobytes().decode() for row in letters]


def put(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)


def stockholm(**records):
    return "# STOCKHOLM 1.0\n" + "".join(f"{name} {row}\n" for name, row in records.items()) + "//\n"


def test_alphafold3_inline_and_by_path(rawmsa):
    first = {"id": ["A", "C"], "sequence": A, "unpairedMsa": f">query\n{A}\n>u\nMKaVLHEF\n"}
    first["pairedMsa"] = f">query\n{A}\n>tr|P1|P1_HUMAN/1-7\nMRVLHEW\n"
    second = {"id": "B", "sequence": B, "unpairedMsa": "", "pairedMsaPath": "msas/b.a3m.gz"}
    job = {"name": "job", "sequences": [{"protein": first}, {"ligand": {"id": "L"}}, {"protein": second}]}
    put({"in/job_data.json": json.dumps(job), "in/msas/keep": ""})
    by_path = f">query\n{B}\n>tr|P3|P3_MOUSE/1-7\nDYRSTNN\n>tr|P2|P2_HUMAN/1-7\nEYRSTNQ\n"
    Path("in/msas/b.a3m.gz").write_bytes(gzip.compress(by_path.encode()))
    target = read_target("in/job_data.json")
    assert (target.name, target.copies) == ("job", (2, 1))
    assert rows(target.chains[0].letters) == [A, "MKVLHEF", "MRVLHEW"]
    assert rows(target.paired_letters()) == [A + B, "MRVLHEWEYRSTNQ"]
    command = "predict", "in", "-o", "out", "--only", "ss", "--json"
    assert "no proteins were left out" in rawmsa(*command).err
    Path("in/msas/b.a3m.gz").write_bytes(gzip.compress(f">query\n{B}\n".encode()))
    assert json.loads(rawmsa(*command).out)["done"] == 3


def test_our_input_for_alphafold3_reads_back(halves):
    write(halves.prediction, "x.json", "af3", alignment=halves.target)
    assert set(rows(read_target("x.json").paired_letters())) == set(rows(halves.target.paired_letters()))


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        ({"sequences": [{"protein": {"sequence": A}}]}, "no alignment yet"),
        ({"sequences": [{"protein": {"sequence": A, "unpairedMsa": f">q\n{B}\n"}}]}, "no row has the query's sequence"),
        ({"sequences": [{"rna": {}}]}, "no protein"),
        ([{"sequences": []}], "AlphaFold Server"),
        ({"plddt": [1]}, "not an input of AlphaFold 3"),
    ],
)
def test_other_json_is_refused(job, cause):
    put({"x.json": json.dumps(job)})
    with pytest.raises(InputError, match=cause):
        read_target("x.json")


def test_a_servers_reply(server, alignment):
    parts = alignment.sequence[16:74], alignment.sequence[76:144]
    Path("one.tar.gz").write_bytes(server.archive(server.files("env", parts[:1])))
    assert (read_alignment("one.tar.gz").name, read_alignment("one.tar.gz").depth > 50) == ("one", True)
    Path("two.tar.gz").write_bytes(server.archive(server.files("env", parts)))
    with pytest.raises(InputError, match="choose one with --query"):
        read_target("two.tar.gz")
    assert read_alignment("two.tar.gz", query="102").sequence == parts[1]
    Path("pair.tgz").write_bytes(server.archive(server.files("pairgreedy", parts)))
    assert read_target("pair.tgz").chain_lengths == (58, 68)


def test_alphafold2_folders(rawmsa):
    put(
        {
            "af/one/msas/uniref90_hits.sto": stockholm(q=A, a="MKVLHEF"),
            "af/one/msas/bfd_uniref_hits.a3m": f">q\n{A}\n>a\nMKVLHEF\n>b\nMKILHEW\n",
            "af/one/msas/pdb_hits.hhr": "templates",
            "af/one/ranked_0.pdb": "",
            "af/two/msas/chain_id_map.json": json.dumps(
                {k: {"sequence": s} for k, s in zip("ABC", (A, A, B), strict=True)}
            ),
            "af/two/msas/A/uniref90_hits.sto": stockholm(q=A),
            "af/two/msas/A/uniprot_hits.sto": stockholm(q=A, P1_HUMAN="MRVLHEW"),
            "af/two/msas/C/uniprot_hits.sto": stockholm(q=B, P2_HUMAN="EYRSTNQ"),
            "af/two/msas/C/pdb_hits.sto": stockholm(q=B, template="AAAAAAA"),
        }
    )
    assert rows(read_alignment("af/one/msas").letters) == [A, "MKVLHEF", "MKILHEW"]
    two = read_target("af/two")
    assert (two.copies, rows(two.paired_letters()), two.chains[1].depth) == ((2, 1), [A + B, "MRVLHEWEYRSTNQ"], 2)
    done = json.loads(rawmsa("predict", "af", "-o", "out", "--only", "ss", "--json").out)
    assert [each["name"] for each in done["results"]] == ["one", "two.chain1", "two.chain2", "two"]


def test_a_colabfold_folder(rawmsa):
    hits = f">101\n{A}\n>a\nMKVLHEF\n"
    put(
        {"cf/x.a3m": f"#7\t1\n{hits}", "cf/x_env/uniref.a3m": hits + "\0", "cf/config.json": "{}", "cf/cite.bibtex": ""}
    )
    done = rawmsa("predict", "cf", "-o", "out", "--only", "ss", "--json")
    assert [each["name"] for each in json.loads(done.out)["results"]] == ["x"]
    assert "skipped" not in done.err
    assert read_alignment("cf/x_env").depth == 2
