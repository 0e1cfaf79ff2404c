import gzip
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rawmsa_hooks import InputError
from rawmsa_plugin import read_alignment
from rawmsa_plugin.msa.reading import limits

WRAPPED = "MTNPQFAGHPFGTTVTAETLRNTFAPLTQW\nEDKYRQLIMLGKQLPALPDELKAQAKEIAG\n"
BAD = {
    "": "empty",
    "\n \n\0": "empty",
    "# only this\n": "empty but for comments",
    ">q\n": "line 1: the query 'q' has no residues",
    ">a\nMKVLH\n>b\nMKVLHEW\n>c\nMKV\n": "line 4: row 'b' has 7 columns.* has 5: the sequences are not aligned",
    "#x\n>a\nMKV\nLH\n>b\nMK-ggLH\n>c\nM-V\n": "line 8: row 'c' has 3 columns.* has 5: the row is cut short",
    ">a\nACGTACGTTGCAACGT\n": "line 2: the query 'a' looks like DNA",
    ">a\nacguacguugcaacgu\n": "DNA or RNA",
    ">a\nMKVLH\n>b\nMK\nV7H\n": "line 5: row 'b' has '7'",
    ">a\nMKVLH:MKVLH\n": "each chain of a complex",
    ">a\nMKV*LH\n": "stop.*after residue 3",
    ">a\nMKVLH\n\0>b\nMKWLH\n\0": "line 4: the alignment of another query, 'b'",
    "My alignment\n>a\nMKVLH\n": "line 1: 'My alignment' comes before",
    ">ss_pred\nCCHH\n>ss_conf\n0123\n": "only comments or annotation",
    "# STOCKHOLM 1.0\na MKVLH\nb MKVL\n//\n": "line 3: row 'b' has 4 columns",
    "# STOCKHOLM 1.0\na MKVLH\nb MKVLH\n": "cut short",
    "# STOCKHOLM 1.0\na MKV\nb MKV\n\na LH\n//\n": "line 5: the 1 rows of this block",
    "# STOCKHOLM 1.0\na MKV\n//\n# STOCKHOLM 1.0\nb MKV\n//\n": "line 5: a second alignment",
    "--VLH\nMKVLH\n": "first row has gaps",
    WRAPPED: "one wrapped sequence",
    "ATOM      1  N   MET A   1\n": "does not start an alignment",
    "#4,5\t1,1\n>a\nMKVLH\n": "add up to 9",
    ">a\n" + "MKVLH" * (limits.MAX_LENGTH // 5 + 1): "the limit is 50,000",
    ">a\n" + "M" * (2 * limits.MAX_RECORD_BYTES): "over 4 MB",
}


@pytest.mark.parametrize("content", BAD, ids=BAD.values())
def test_one_line_names_the_file_the_place_and_the_cause(content, tmp_path):
    (path := tmp_path / "bad.a3m").write_text(content)
    with pytest.raises(InputError, match=f"bad.a3m: .*{BAD[content]}") as caught:
        read_alignment(path)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("content", [">a\nMKVLH\n>b\nMRVLH\n", "# STOCKHOLM 1.0\na MKVLH\nb MRVLH\n//\n"])
def test_a_query_that_is_not_there(content):
    with pytest.raises(InputError, match="position 4: W against L"):
        read_alignment(content, sequence="MKVWH")
    with pytest.raises(InputError, match="position 2: K against R"):
        read_alignment(content, query="b", sequence="MKVLH")
    with pytest.raises(InputError, match="no row is named 'z'"):
        read_alignment(content, query="z")


def test_a_name_that_fits_two_rows():
    with pytest.raises(InputError, match="fits both 'a/1-5' and 'a/9-13'"):
        read_alignment("# STOCKHOLM 1.0\na/1-5 MKVLH\na/9-13 MRVLH\n//\n", query="a")


def test_cut_gzip(example):
    with pytest.raises(InputError, match="damaged or cut short"):
        read_alignment(gzip.compress(example.a3m.read_bytes())[:-40])


def test_a_file_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 5)
    (path := tmp_path / "big.a3m").write_text(">a\nMKVLH\n")
    with pytest.raises(InputError, match="which is the limit"):
        read_alignment(path)


def test_a_complex_is_never_one_alignment():
    with pytest.raises(InputError, match="complex of 2 chains"):
        read_alignment("#2,3\t1,1\n>a\nMKVLH\n")


PIECES = [
    b">a",
    b"\n",
    b"\n",
    b"MKV",
    b"kl",
    b"-",
    b".",
    b"*",
    b"\0",
    b" ",
    b"#",
    b"//",
    b"\xff",
    b"1",
    b">ss_pred",
    b"a ",
]


@settings(max_examples=500)
@given(
    st.sampled_from([b"", b">q\n", b"# STOCKHOLM 1.0\n", b"CLUSTAL W\n", b"#1,2\t1,1\n"]),
    st.lists(st.sampled_from(PIECES), max_size=14),
)
def test_any_bytes_give_an_alignment_or_an_input_error(start, pieces):
    with suppress(InputError):
        assert read_alignment(start + b"".join(pieces)).sequence.isalpha()
