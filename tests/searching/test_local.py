import gzip
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from rawmsa_plugin import read_alignment, read_target, search
from rawmsa_plugin.msa.searching import hmmer

needs_mmseqs = pytest.mark.skipif(not shutil.which("mmseqs"), reason="needs mmseqs")
ENGINES = ["hmmer", pytest.param("mmseqs", marks=needs_mmseqs)]


@pytest.fixture
def homologues(alignment):
    """The example's hits, each of its own organism, among random proteins."""
    rng = np.random.default_rng(0)
    sequences = [row.replace(b"-", b"").upper().decode() for row in alignment.a3m_rows[1:]]
    sequences += ["".join(rng.choice(list("ACDEFGHIKLMNPQRSTVWY"), 200)) for _ in range(200)]
    records = [f">sp|P{k}|HIT_{k} A protein OX={k}\n{sequences[k]}\n" for k in rng.permutation(len(sequences))]
    Path("db.fasta").write_text("".join(records))
    return "db.fasta"


@pytest.mark.parametrize("engine", ENGINES)
def test_many_queries_and_a_complex(rawmsa, engine, homologues, alignment):
    whole = alignment.sequence
    Path("q.fasta").write_text(f">whole\n{whole}\n>orphan\nMKWVHPQRSTDEYFWHNCMAQ\n>two\n{whole[:74]}:{whole[74:]}\n")
    Path("db.fasta.gz").write_bytes(gzip.compress(Path(homologues).read_bytes()))
    assert rawmsa("search", "q.fasta", "--database", "db.fasta.gz", "--engine", engine, "-o", "out").status == 0
    found = read_alignment("out/whole.a3m")
    assert 55 < found.depth <= alignment.depth
    assert (found.letters == found.letters[0]).mean() > 0.25
    assert any(row.upper() != row for row in found.a3m_rows)
    assert read_alignment("out/orphan.a3m").depth == 1
    assert len(read_target("out/two.a3m").pairing) > 30


def test_blocks_do_not_change_what_hmmer_finds(homologues, alignment, monkeypatch):
    whole = search(alignment.sequence, homologues, engine="hmmer")
    monkeypatch.setattr(hmmer, "_RESIDUES_A_BLOCK", 3000)
    np.testing.assert_array_equal(
        search(alignment.sequence, homologues, engine="hmmer", threads=2).letters, whole.letters
    )


@needs_mmseqs
def test_a_database_of_mmseqs(rawmsa, homologues, example, monkeypatch):
    subprocess.run(["mmseqs", "createdb", homologues, "prepared"], check=True, capture_output=True)
    assert search(example.fasta, "prepared", rounds=1).depth > 20
    assert (
        "reads only FASTA"
        in rawmsa("search", example.fasta, "--database", "prepared", "--engine", "hmmer", "-o", "x.a3m").err
    )
    monkeypatch.setenv("PATH", "")
    assert "needs MMseqs2" in rawmsa("search", example.fasta, "--database", "prepared", "-o", "x.a3m").err


def test_the_query_is_not_overwritten(rawmsa, database, alignment):
    Path("q.fasta").write_text(f">q\n{alignment.sequence}\n")
    assert "would be overwritten" in rawmsa("search", "q.fasta", "--database", database, "-o", "q.fasta").err
