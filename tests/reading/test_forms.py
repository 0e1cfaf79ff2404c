"""However an alignment is saved, it reads the same."""

import gzip
import io
import re
import textwrap
from pathlib import Path

import numpy as np
import pytest
from biotite.sequence import ProteinSequence
from biotite.sequence.io import fasta
from hypothesis import given
from hypothesis import strategies as st

from rawmsa_plugin import read_alignment, read_alignments
from rawmsa_plugin.msa.reading import limits, text

PROGRAMS = Path(__file__).parent / "programs"
ROWS = ["MKVLHEWRSD", "MRV-HEWKSD", "--ILHDWRT-"]
A3M = ">q first\nMKVLHEWRSD\n>b\nMRV-HEggWKSD\n>c\n--ILHDWRT-kk\n"
GAPPED = ["MKVLHE--WRSD--", "MRV-HEGGWKSD--", "--ILHD--WRT-KK"]


def rows_of(alignment):
    return [row.tobytes().decode() for row in alignment.letters]


def as_fasta(rows, width=60):
    return "".join(
        f">s{n}\n" + "".join(f"{row[k : k + width]}\n" for k in range(0, len(row), width)) for n, row in enumerate(rows)
    )


def as_blocks(rows, width):
    blocks = range(0, len(rows[0]), width)
    return "\n".join("".join(f"s{n}   {row[k : k + width]}\n" for n, row in enumerate(rows)) for k in blocks)


def as_stockholm(rows, width=60):
    return f"# STOCKHOLM 1.0\n#=GF ID x\n\n{as_blocks(rows, width)}#=GC RF xx\n//\n"


def as_clustal(rows, width=60):
    return "CLUSTAL W (1.83)\n\n\n" + as_blocks(rows, width).replace("\n\n", "\n     *: .\n\n")


FORMS = {
    "a3m": A3M,
    "no final newline": A3M.rstrip(),
    "blank lines": "\n\n" + A3M.replace("\n", "\n\n"),
    "trailing blanks": A3M.replace("\n", " \t\n"),
    "indented": textwrap.indent(A3M, "  "),
    "mmseqs": A3M + "\0",
    "colabfold": "#10\t1\n" + A3M,
    "colabfold homodimer": "#10\t2\n" + A3M,
    "toolkit": "#A3M#\n" + A3M,
    "hh-suite": ">ss_pred x\nCCHHHHEECC\n>ss_conf\n9876543210\n>sa_dssp\nABCDE-ABCD\n" + A3M,
    "consensus": "#q\n>q_consensus\nxkvLHxWrsd\n" + A3M,
    "a2m": ">q\nMKVLHE..WRSD..\n>b\nMRV-HEggWKSD..\n>c\n--ILHD..WRT-kk\n",
    "fasta": as_fasta(GAPPED),
    "wrapped": as_fasta(GAPPED, 4),
    "lower case": as_fasta(GAPPED).lower(),
    "dots for gaps": as_fasta(GAPPED).replace("-", "."),
    "stops": as_fasta([row + "*" for row in ROWS]),
    "stockholm": as_stockholm(GAPPED, 5),
    "clustal": as_clustal(GAPPED, 5),
    "psicov": "\n".join(ROWS) + "\n",
}
SAVINGS = {
    "plain": str.encode,
    "crlf and bom": lambda content: content.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda content: content.replace("\n", "\r").encode(),
    "utf-16": lambda content: content.encode("utf-16"),
    "gzip": lambda content: gzip.compress(content.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_file(form, saving, tmp_path):
    (path := tmp_path / "misnamed.sto").write_bytes(SAVINGS[saving](FORMS[form]))
    assert rows_of(read_alignment(path)) == ROWS


@pytest.mark.parametrize(
    "source",
    [
        A3M,
        A3M.encode(),
        io.StringIO(A3M),
        ROWS,
        GAPPED,
        np.array(ROWS),
        np.array([list(row) for row in ROWS]),
        np.array([list(row.encode()) for row in ROWS]),
        fasta.get_alignment(fasta.FastaFile.read(io.StringIO(as_fasta(GAPPED)))),
    ],
)
def test_python_objects(source):
    assert rows_of(read_alignment(source)) == ROWS


@pytest.mark.parametrize("source", [ROWS[0], ROWS[0] + "*", ">q\nmkvlh\newrsd*\n", ProteinSequence(ROWS[0])])
def test_a_lone_sequence(source):
    assert rows_of(read_alignment(source)) == ROWS[:1]


@pytest.mark.parametrize(
    "path",
    sorted(set(PROGRAMS.iterdir()) - {PROGRAMS / name for name in ("README.md", "sequences.fasta", "phmmer.sto")}),
    ids=lambda path: path.name,
)
def test_real_programs(path, alignment):
    found = read_alignment(path, query="CsdE")
    assert found.sequence == alignment.sequence
    assert found.depth >= 6
    sequences = list(fasta.FastaFile.read(PROGRAMS / "sequences.fasta").values())
    for row in rows_of(found):
        in_order = re.compile("".join(f"[^{letter}]*{letter}" for letter in row.replace("-", "")))
        assert any(map(in_order.match, sequences))
        assert row[60] == "C"  # the family's catalytic cysteine
    assert rows_of(read_alignment(path, sequence=alignment.sequence)) == rows_of(found)


def test_hhconsensus_gives_the_real_query():
    assert rows_of(read_alignment(PROGRAMS / "hhconsensus.a3m")) == rows_of(read_alignment(PROGRAMS / "hhblits.a3m"))


def test_a_family_without_a_query_says_which_row_was_used():
    assert "'A7MF58/8-134', was taken as the query" in read_alignment(PROGRAMS / "phmmer.sto").cautions[0]
    chosen = read_alignment(PROGRAMS / "phmmer.sto", query="Q84W65")
    assert chosen.query_row > 0
    assert [each.split()[:2] for each in chosen.cautions] == [["residue", "1"]]


def test_a_query_with_insertions_keeps_its_whole_sequence():
    assert rows_of(read_alignment(A3M, query="b")) == ["MRVHEGGWKSD", "MKVHE--WRSD", "--IHD--WRT-"]


def test_odd_letters_are_kept():
    assert read_alignment(">q\nMUKOBZJX\n").sequence == "MUKOBZJX"


def test_a_protein_named_like_an_annotation_is_a_protein():
    assert read_alignment(A3M.replace(">q", ">ss_binding")).name == "ss_binding"


def test_a_consensus_can_be_asked_for():
    assert (
        read_alignment(FORMS["consensus"].replace("xkvLHxWrsd", "MKVLHDWKSD"), query="q_consensus").sequence
        == "MKVLHDWKSD"
    )


def test_alignments_parted_by_nul_are_joined_only_for_one_query():
    assert read_alignment(A3M + "\0" + A3M + "\0").depth == 6
    assert rows_of(read_alignment(A3M + "\0>b\nMRVHE\n>z\nMKVHE\n\0", query="b")) == ["MRVHE", "MKVHE"]


@pytest.mark.parametrize("paired", [">101\t102\nMKVLHEWRS\n", ""])
def test_a_complex_is_split_into_its_chains(paired):
    chains = read_alignments(f"#4,5\t1,2\n{paired}>101\nMKVL-----\n>a\nMRggVL-----\n>102\n----HEWRS\n>b\n----HDW-S\n")
    assert [sorted(set(rows_of(each))) for each in chains] == [["MKVL", "MRVL"], ["HDW-S", "HEWRS"]]
    assert [each.sequence for each in chains] == ["MKVL", "HEWRS"]


@pytest.mark.parametrize("form", [as_fasta, as_stockholm, as_clustal])
def test_a_large_file_is_thinned_evenly_and_keeps_its_query(form, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_ROWS", 30)
    monkeypatch.setattr(text, "_CHARACTERS_AT_ONCE", 200)
    rows = ["".join(row) for row in np.random.default_rng(0).choice(list("DEFHIKLM"), (100, 20))]
    found = read_alignment(form(rows, 8), query="s97")
    assert rows_of(found) == [rows[97], *rows[::4]]
    assert (found.query_row, found.depth + found.rows_dropped) == (97, 100)


@given(st.data(), st.integers(1, 30), st.integers(1, 12))
def test_all_formats_agree(data, length, width):
    rows = data.draw(st.lists(st.text("DEFHIKLMX-", min_size=length, max_size=length), min_size=1, max_size=5))
    rows = ["W" + row for row in rows]
    expected = ["".join(letter for letter, own in zip(row, rows[0], strict=True) if own != "-") for row in rows]
    a3m = [
        "".join(x if own != "-" else x.lower().strip("-") for x, own in zip(row, rows[0], strict=True)) for row in rows
    ]
    for content in (as_fasta(rows, width), as_stockholm(rows, width), as_clustal(rows, width), as_fasta(a3m, width)):
        assert rows_of(read_alignment(content)) == expected
