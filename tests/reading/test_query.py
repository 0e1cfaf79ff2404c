"""The protein that is predicted is the one that the user means."""

import bz2
import copy
import lzma
import pickle

import numpy as np
import pytest
from xopen import xopen

from rawmsa_hooks import InputError
from rawmsa_plugin import predict, read_alignment, read_target
from rawmsa_plugin.msa.a3m import a3m_text
from rawmsa_plugin.storage.contacts import read_contacts

QUERY, HIT = "ENRVWLGYTVAENGKMHFFG", "QSQVWLGMRQNANGKIHLQG"


@pytest.mark.parametrize("name", ["tpr_consensus", "Consensus", "ss_pred", "sa_design"])
@pytest.mark.parametrize("form", [">{}\n{}\n>hit\n{}\n", "# STOCKHOLM 1.0\n{} {}\nhit {}\n//\n"])
def test_a_protein_is_no_annotation_whatever_its_name(name, form):
    assert read_alignment(form.format(name, QUERY, HIT)).sequence == QUERY


@pytest.mark.parametrize(
    "start", [f">q_consensus\n{HIT}", f"#family\n>family_consensus\n{HIT}", ">Consensus\n" + "xV" * 10]
)
def test_a_computed_consensus_is_passed_over(start):
    assert read_alignment(f"{start}\n>q\n{QUERY}\n").sequence == QUERY


def test_the_whole_title_chooses_the_query():
    content = f">Escherichia albertii\n{HIT}\n>Escherichia coli K-12\n{QUERY}\n"
    for title in ("Escherichia coli", ">Escherichia  coli K-12"):
        assert read_alignment(content, query=title).sequence == QUERY
    with pytest.raises(InputError, match="fits both"):
        read_alignment(content, query="Escherichia")
    with pytest.raises(InputError, match="no row is named"):
        read_alignment(content, query="Escherichia fergusonii")


def test_a_querys_hit_to_itself_is_no_rival():
    assert read_alignment(f">P1 kinase\n{QUERY}\n>P1\t80\n--{QUERY[2:]}\n", query="P1").sequence == QUERY


def test_letters_that_mmseqs_replaces_still_match_and_are_kept():
    assert read_alignment(">a\nMKWLHEW\n>q\nMKXLDEW\n", sequence="MKULBEW").sequence == "MKULBEW"


def test_a_stop_after_the_query_alone():
    found = read_alignment(f">q\n{QUERY}*\n>hit\n{HIT[:5]}kk{HIT[5:-1]}-\n")
    assert (found.sequence, found.depth) == (QUERY, 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f">P1;q\nsulfur acceptor\n{QUERY}*\n", "PIR format"),
        (f"!!AA_MULTIPLE_ALIGNMENT\n x MSF: 20 Type: P ..\n//\nq {QUERY}\n", "MSF format"),
        (f" 2 20\nq         {QUERY}\nhit       {HIT}\n", "PHYLIP format"),
        (f">q\nsulfur acceptor protein\n{QUERY}\n", "looks like words"),
        (f">q\nThioredoxin\n{QUERY}\n", "looks like words"),
        (f">q\n{QUERY}K\nEND\n", "looks like words"),
        ("my best protein\n", "looks like words"),
        (f">a\n{QUERY}\n>b\n{QUERY[::-1]}\n>c\n{HIT[::-1]}\n", "not aligned"),
        (f">101\t102\n{QUERY}{HIT}\n", "chains of a complex"),
        ("#4,3\t1\n>101\t102\nMKVLHEW\n", "number of copies"),
    ],
)
def test_what_would_be_another_protein_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        read_alignment(content)


def test_groups_of_ten_are_a_sequence():
    assert read_alignment(f">q\n{QUERY[:10].lower()} {QUERY[10:].lower()} mk\n").sequence == QUERY + "MK"


@pytest.mark.parametrize("names", [["csde.txt"], ["csde"], ["csde.txt", "other.txt"], np.array(["csde.txt"])])
def test_a_file_name_is_never_a_peptide(names, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError):
        predict(names, only="ss")
    for name in names:
        (tmp_path / name).write_text(f">q\n{QUERY}\n")
    assert predict(names, only="ss").sequence == QUERY


def test_words_of_a_contact_file_are_no_residues(tmp_path):
    header = "PFRMAT RR\nREMARK\nREMARK SEQUENCE from UniProt\nMETHOD\nCovariation\nMODEL\n"
    (tmp_path / "x.rr").write_text(f"{header}{QUERY}\n1 9 0 8 0.5\nENDMDL\nEND\n")
    assert read_contacts(tmp_path / "x.rr").sequence == QUERY


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compression_is_told_from_the_content(example, alignment, tmp_path, suffix):
    with xopen(path := tmp_path / f"x.a3m.{suffix}", "wb", threads=0) as file:
        file.write(example.a3m.read_bytes())
    np.testing.assert_array_equal(read_alignment(path.rename(tmp_path / "misnamed.gz")).letters, alignment.letters)


@pytest.mark.parametrize("compress", [bz2.compress, lzma.compress])
def test_damage_gets_one_line(example, compress):
    packed = compress(example.a3m.read_bytes())
    with pytest.raises(InputError, match="damaged or cut short"):
        read_alignment(packed[:200] + b"damage" + packed[206:])


def test_a_name_that_says_nothing_gives_way_to_the_files(tmp_path):
    (tmp_path / "lysozyme.a3m").write_text(f"#20\t2\n>101\n{QUERY}\n")
    target = read_target(tmp_path / "lysozyme.a3m")
    assert (target.name, target.copies) == ("lysozyme", (2,))


A3M = ">q first\nMKVLHEWRSD\n>b OX=9606\nMRV-HEggWKSD\n>c\n--ILHDWRT-kk\n"


@pytest.mark.parametrize(
    "content",
    [
        A3M,
        ">q first\nMKVLHE..WRSD..\n>b OX=9606\nMRV-HEggWKSD..\n>c\n--ILHD..WRT-kk\n",
        ">q first\nMKVLHE--W\nRSD--\n>b OX=9606\nMRV-HEGGW\nKSD--\n>c\n--ILHD--W\nRT-KK\n",
    ],
)
def test_titles_and_insertions_are_kept(content):
    assert a3m_text(read_alignment(content)) == A3M


def test_and_so_they_are_from_stockholm_and_for_another_query():
    blocks = "q MKVLHE-\nb MRV-HEG\nc --ILHD-\n\nq -WRSD--\nb GWKSD--\nc -WRT-KK\n"
    assert a3m_text(read_alignment(f"# STOCKHOLM 1.0\n#=GS b DE OX=9606\n{blocks}//\n")) == A3M.replace(" first", "")
    assert a3m_text(read_alignment(A3M, query="b")).split("\n")[1::2] == [
        "MRVHEGGWKSD",
        "MKVlHE--WRSD",
        "--IlHD--WRT-kk",
    ]


def test_a_complex_keeps_its_pairing_and_each_chains_insertions():
    rows = ">101\t102\nMKVLHEW\n>a\tb\nMRggVLHDyW\n>102\n----HEW\n>c\n----HQW\n"
    target = read_target(f"#4,3\t1,2\n{rows}")
    assert (target.pairing.tolist(), target.copies) == ([[1, 1]], (1, 2))
    assert ">b\nHDyW\n" in a3m_text(target.chains[1])
    assert read_alignment(f"#4,3\t1,2\n{rows}", sequence="HEW").depth == 4


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_is_read_only_too(alignment, copied):
    with pytest.raises(ValueError, match="read-only"):
        copied(alignment).letters[0, 0] = ord("A")
