import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rawmsa_hooks import Contacts, InputError, Prediction
from rawmsa_plugin import write
from rawmsa_plugin.storage.contacts import read_contacts

SEQUENCES = st.lists(
    st.sampled_from(["END", "TER", "TARGET", "REMARK", "MKVLHEWRSDMKVLHEWRSDMKVLH", "G"]), min_size=1, max_size=8
)


@pytest.mark.parametrize("format", ["rr", "rr-casp14", "psicov", "ccmpred"])
@given(SEQUENCES.map("".join), st.integers(0, 99))
def test_round_trip(tmp_path_factory, format, sequence, seed):
    contact = np.triu(np.random.default_rng(seed).random((len(sequence),) * 2) ** 8, 6)
    path = tmp_path_factory.getbasetemp() / "contacts"
    write(Prediction(sequence=sequence, contacts=Contacts(contact=contact + contact.T)), path, format)
    if path.stat().st_size:
        found = read_contacts(path, None if format.startswith("rr") else sequence)
        assert found.sequence == sequence
        np.testing.assert_allclose(found.contacts.contact, contact + contact.T, atol=5e-4)


def test_scores_that_are_no_probabilities_must_be_selected_by_rank(tmp_path):
    (path := tmp_path / "x.psicov").write_bytes(b"\xef\xbb\xbf1 9 0 8 4.0\r\n2 10 0 8 1.0\r\n")
    with pytest.raises(InputError, match="select with --top"):
        read_contacts(path, "MKVLHEWRSD")
    assert read_contacts(path, "MKVLHEWRSD", ranks_suffice=True).contacts.contact[9, 1] == 0.25


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1 11 0 8 0.5\n", "line 1: residues 1 and 11"),
        ("1 9 0 8 0.5\n0 9 0 8 0.5\n", "line 2: residues 0 and 9"),
        ("1 9 0 8 0.5\n2 9 0 8\n", "line 2: there are 4 fields"),
        ("1 9 0 8 nan\n", "not finite"),
        ("1 9 8 16 0.5\n", "is no contact"),
        ("1 9 0 8 0,5\n", "is no row"),
        ("0 1\n1 0\n", "no matrix for 10 residues"),
        ("MKVLHEWRSE\n1 9 0 8 0.5\n", "differ at position 10"),
        ("", "no contacts"),
    ],
)
def test_refusals(tmp_path, content, cause):
    (path := tmp_path / "x.rr").write_text(content)
    with pytest.raises(InputError, match=f"x.rr: .*{cause}"):
        read_contacts(path, "MKVLHEWRSD")
