import gzip

import pytest

from rawmsa_hooks import Atom, InputError
from rawmsa_plugin import read_restraints, write

SEQUENCE = "MKVLHEWRKDGAYIAKQRQI"
XIFDR = "Protein1,Decoy1,Protein2,Decoy2,fromSite,ToSite,Croslinkers,isDecoy,fdr,LinkWindow1,LinkWindow2\n"


@pytest.fixture
def read(tmp_path):
    def run(text, name="known.txt", chain_lengths=(), encoding="utf-8"):
        (path := tmp_path / name).write_bytes(text.encode(encoding))
        return read_restraints(path, SEQUENCE, chain_lengths)

    return run


def plain(restraints):
    return [(*each.first, *each.second, each.lower, each.upper, each.weight) for each in restraints.distances]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("residue1,residue2,upper,confidence\n2,11,12.5,0.8\n", "utf-8"),
        ("Residue 1;Residue 2;Upper (Å);Confidence\r\nK2;GLY11;12,5;80%\r\n;;;\r\n", "utf-8-sig"),
        ("My links\n\nresidue_1\tresidue_2\tupper\tconfidence\t\n2.0\t11.0\t12.5\t0.8\t\n", "utf-16"),
        ('"upper","residue2","confidence","residue1"\r"12,5","11","0,8","2"\r', "utf-8"),
        ("residue1 residue2 upper confidence\n2  11  12.5  0.8\n2 11 12.5 0.8\n", "utf-8"),
        (f"PFRMAT RR\nMODEL 1\n{SEQUENCE}\n2 11 0 12.5 0.8\nEND\n", "utf-8"),
    ],
)
def test_one_link_reads_the_same_however_it_was_saved(read, text, encoding):
    assert plain(read(text, encoding=encoding)) == [(1, "CB", 10, "CA", 0, 12.5, 0.8)]


def test_a_compressed_file_is_read(tmp_path):
    (path := tmp_path / "x.csv.gz").write_bytes(gzip.compress(b"2 9 0.2\n"))
    assert plain(read_restraints(path, SEQUENCE)) == [(1, "CA", 8, "CA", 0, 10, 0.8)]


def test_a_third_column_is_an_error_rate_for_alphalink_and_a_probability_for_casp(read):
    assert read("2 9 0.05\n", "x.csv").distances[0].weight == 0.95
    assert read("2 9 0.05\n", "x.rr").distances[0].weight == 0.05
    with pytest.raises(InputError, match="opposite things"):
        read("2 9 0.05\n")


def test_residues_count_within_their_chains(read):
    text = "chain1,residue1,chain2,residue2,upper\nA,K2,B,I2,25\n"
    assert plain(read(text, chain_lengths=(12, 8))) == [(1, "CB", 13, "CB", 0, 25, 1)]
    with pytest.raises(InputError, match=r"line 2.*needs its chain"):
        read("residue1,residue2,upper\n2,3,25\n", chain_lengths=(12, 8))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("A2,9,25", "residue 2 is K in the sequence, and not A"),
        ("2,21,25", "outside 1 to 20"),
        ("2,9,far", "not a number"),
        ("2,9,-3", "lower <= upper"),
        ("2,9,nan", "lower <= upper"),
        ("2,2,25", "to itself"),
        ("2,9,25,7", "4 cells"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(read, row, cause):
    with pytest.raises(InputError, match=rf"known\.txt.*line 3.*{cause}"):
        read(f"residue1,residue2,upper\n3,9,25\n{row}\n")


def test_an_unknown_column_is_named(read):
    with pytest.raises(InputError, match=r"line 1: 'score' is no column"):
        read("residue1,residue2,upper,score\n3,9,25,1\n")


def test_xifdr_loses_its_decoys_and_other_proteins(read):
    rows = [
        "P1,false,P1,false,2,9,SDA,false,0.02,.MKVL,WRKDG",
        "P1,false,P1,false,2,16,BS3,false,0.0,.MKVL,IAKQR",
        "P1,false,P1,true,2,5,SDA,true,0.0,.MKVL,AAAAA",
        "P1,false,P2,false,2,300,SDA,false,0.0,.MKVL,CCCCC",
    ]
    assert plain(read(XIFDR + "\n".join(rows))) == [(1, "CA", 8, "CA", 0, 25, 0.98), (1, "CA", 15, "CA", 0, 30, 0.99)]
    with pytest.raises(InputError, match=r"line 2.*crosslinker 'GLUE'"):
        read(XIFDR + rows[0].replace("SDA", "glue"))


def test_xplor_has_wildcards_alternatives_and_dihedrals(read):
    known = read(
        "! assign nothing\nASSI {1} (resid 3 and name HG1#)\n"
        "  ((resid 7 and name HN) or (resid 11 and name ha*)) 4 2.2 1\n"
        "assign (resid 2 and name C) (resid 3 and name N) (resid 3 and name CA) (resid 3 and name C) 1.0 -60 20 2\n"
    )
    (noe,), (phi,) = known.distances, known.torsions
    assert (noe.lower, noe.upper, len(noe.pairs)) == (1.8, 5, 3 * 3)
    assert (Atom(2, "HG12"), Atom(6, "H")) in noe.pairs
    assert (phi.angle, phi.tolerance) == (-60, 20)


@pytest.mark.parametrize("format", ["nef", "cns"])
def test_our_own_files_read_back_with_their_ambiguous_restraints(prediction, restraints, tmp_path, format):
    (given := tmp_path / "given.tbl").write_text("assign (resid 20 and name HA*) (resid 60 and name HA*) 4 2 1\n")
    (ambiguous,) = read_restraints(given, prediction.sequence).distances
    write(prediction, tmp_path / "x.out", format, restraints=given)
    first, *others = read_restraints(tmp_path / "x.out", prediction.sequence).distances
    assert first.pairs == ambiguous.pairs
    assert [each.pairs for each in others] == [each.pairs for each in restraints.distances]
    assert [each.upper for each in others] == pytest.approx([each.upper for each in restraints.distances])


def test_nef_is_placed_by_its_sequence_and_keeps_its_dihedrals(prediction, restraints, tmp_path):
    write(prediction, path := tmp_path / "x.nef", "nef")
    known = read_restraints(path, "GSH" + prediction.sequence)
    assert known.distances[0].first.residue == restraints.distances[0].first.residue + 3
    assert [each.angle for each in known.torsions] == pytest.approx(
        [each.angle for each in restraints.torsions], abs=0.2
    )
    with pytest.raises(InputError, match=r"x\.nef.*line \d+.*in the sequence, and not"):
        read_restraints(path, prediction.sequence[::-1])
