"""Disorder and topology in other programs' formats, the residue table, and painting."""

import csv
from dataclasses import replace

import gemmi
import numpy as np
import pyarrow.parquet as pq
import pytest

from rawmsa_hooks import Disorder, InputError, Prediction, Topology
from rawmsa_plugin import paint, save_prediction, write
from rawmsa_plugin.structures.reading import read_structure

STATES = "S" * 10 + "o" * 5 + "H" * 12 + "i" * 5
RECEPTOR = Prediction(
    name="r",
    sequence="M" + "A" * 31,
    disorder=Disorder(disorder=np.array([0.1] * 27 + [0.9] * 5)),
    topology=Topology(topology=np.eye(5)[["SHBio".index(each) for each in STATES]]),
)
PARTS = {
    "caid": [">r\n1\tM\t0.100\t0\n", "32\tA\t0.900\t1\n"],
    "3line": [f">r | SP+TM\n{RECEPTOR.sequence}\nSSSSSSSSSSOOOOOMMMMMMMMMMMMIIIII\n"],
    "span": ["\n1 32\nantiparallel\nn2c\n    16    27    16    27\n"],
    "gff3": [
        "##gff-version 3\n##sequence-region r 1 32\nr\trawmsa\tsignal_peptide\t1\t10\t1.000\t.\t.\tID=",
        "transmembrane_helix\t16\t27",
        "unstructured_polypeptide_region\t28\t32\t0.900",
    ],
    "jalview": ["JALVIEW_ANNOTATION\nSEQUENCE_REF\tr\nNO_GRAPH\tTopology\tSP|", "LINE_GRAPH\tDisorder\t0.100|"],
    "tsv": [
        "name\tchain\tposition\tresidue\tdomain\tdisorder\ttopology_S\t",
        "\nr\tA\t1\tM\t1\t0.1\t1\t0\t0\t0\t0\tS\n",
    ],
}


@pytest.mark.parametrize("format", PARTS)
def test_each_format(tmp_path, format):
    write(RECEPTOR, tmp_path / "x", format)
    for part in PARTS[format]:
        assert part in (tmp_path / "x").read_text()


def test_netsurfps_disorder_is_filled_in_without_asking(rawmsa, short_file, tmp_path):
    rawmsa("predict", short_file, "-o", tmp_path, "--only", "ss,rsa", "--format", "netsurfp2")
    rows = csv.DictReader((tmp_path / "x.netsurfp2.csv").read_text().splitlines())
    assert all(0 <= float(row["disorder"]) <= 1 for row in rows)


@pytest.mark.parametrize("suffix", ["tsv", "csv", "parquet"])
def test_one_table_for_a_batch(rawmsa, prediction, tmp_path, suffix):
    save_prediction(RECEPTOR, tmp_path / "=a,b.npz")
    save_prediction(prediction, tmp_path / "csde.npz")
    (tmp_path / "bad.npz").write_text("?")
    done = rawmsa("table", tmp_path, "-o", path := tmp_path / f"all.{suffix}")
    assert (done.status, done.err.count("\n")) == (1, 1)
    if suffix == "parquet":
        rows = pq.read_table(path).to_pylist()
    else:
        rows = list(csv.DictReader(path.read_text().splitlines(), delimiter="\t" if suffix == "tsv" else ","))
    assert [row["name"] for row in rows] == ["=a,b" if suffix == "parquet" else "'=a,b"] * 32 + ["csde"] * 147
    assert not rows[0]["rsa"]
    np.testing.assert_allclose([float(row["rsa"]) for row in rows[32:]], prediction.rsa.rsa, atol=1e-4)
    assert "".join(row["ss3_states"] for row in rows[32:]) == prediction.ss.states


@pytest.mark.parametrize("suffix", ["pdb", "cif"])
def test_every_copy_is_painted_and_nothing_else_changes(prediction, example, tmp_path, suffix):
    dimer = gemmi.read_structure(str(example.pdb))
    dimer[0].add_chain(dimer[0][0], unique_name=True)
    for residue in dimer[0][1]:
        for atom in residue:
            atom.pos += gemmi.Position(60, 0, 0)
    source, painted = tmp_path / f"in.{suffix}", tmp_path / f"out.{suffix}"
    source.write_text(dimer.make_pdb_string() if suffix == "pdb" else dimer.make_mmcif_document().as_string())
    paint(prediction, source, painted, "rsa")
    before, after = (read_structure(path, prediction.sequence) for path in (source, painted))
    np.testing.assert_array_equal(before.coordinates, after.coordinates)
    expected = {site.number: prediction.rsa.rsa[residue] for residue, site in before.sites.items()}
    for each in gemmi.read_structure(str(painted))[0].all():
        value = 0 if each.residue.is_water() else expected.get(each.residue.seqid.num, 0)
        assert each.atom.b_iso == pytest.approx(value, abs=0.006)


def test_an_attribute_file_and_a_wrong_value(rawmsa, prediction, stored, example, tmp_path):
    rawmsa("paint", stored, example.pdb, "--value", "disorder", "-o", tmp_path / "x.defattr")
    assert f"\n\t/A:62\t{round(prediction.disorder.disorder[61].item(), 4)}\n" in (tmp_path / "x.defattr").read_text()
    with pytest.raises(InputError, match=r"choose from.*rsa"):
        paint(replace(prediction, disorder=None), example.pdb, tmp_path / "x.pdb", "disorder")
