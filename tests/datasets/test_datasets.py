import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import biotite.structure as struc
import numpy as np
import pyarrow.parquet as pq
import pytest
from biotite.structure.io import load_structure, pdb, save_structure
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from rawmsa_hooks import InputError
from rawmsa_plugin.datasets.labelling import label_chain
from rawmsa_plugin.datasets.parquet import read_chains, write_chains
from rawmsa_plugin.datasets.relatives import read_superfamilies, sequence_clusters
from rawmsa_plugin.datasets.splitting import assign_splits, fold_shares
from rawmsa_plugin.structures.states import three_states


def test_round_trip(chain, tmp_path):
    write_chains([chain], tmp_path / "x.parquet")
    (found,) = read_chains([tmp_path / "x.parquet"])
    assert (found.id, found.ss8) == (chain.id, chain.ss8)
    np.testing.assert_array_equal(found.alignment.letters, chain.alignment.letters)
    np.testing.assert_allclose(found.asa, chain.asa, atol=1)
    np.testing.assert_allclose(*(pdist(each.backbone[:, 1]) for each in (found, chain)), atol=0.09)


def test_a_file_of_version_1(root, chain):
    (found,) = read_chains([root / "tests" / "released" / "dataset-1.parquet"], ["train"])
    assert (found.ss8, found.alignment.depth) == (chain.ss8[:30], 4)


def test_damage_an_unknown_state_and_a_misspelt_split_are_refused(chain, dataset, tmp_path):
    with pytest.raises(InputError, match="split 'vaild'; the splits are train, valid"):
        list(read_chains([dataset], ["train", "vaild"]))
    write_chains([replace(chain, ss8=chain.ss8.replace("T", "L"))], path := tmp_path / "x.parquet")
    with pytest.raises(InputError, match="chain 'csde': 'L' is no state"):
        list(read_chains([path]))
    write_chains([chain], path)
    column = pq.read_metadata(path).row_group(0).column(7)
    content = bytearray(path.read_bytes())
    content[column.dictionary_page_offset + 500] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"damaged.*checksum"):
        list(read_chains([path]))


def test_another_file_is_refused(example):
    with pytest.raises(InputError, match="not a dataset"):
        list(read_chains([example.a3m]))


@pytest.mark.skipif(not shutil.which("mkdssp"), reason="needs mkdssp")
def test_labels_agree_with_dssp(chain, example, tmp_path):
    kept = (line for line in example.pdb.read_text().splitlines(True) if line.startswith(("HEADER", "CRYST1", "ATOM")))
    (tmp_path / "in.pdb").write_text("".join(kept))
    output = subprocess.run(
        ["mkdssp", "--output-format", "dssp", tmp_path / "in.pdb"], capture_output=True, text=True, check=True
    ).stdout
    rows = output.partition("  #  RESIDUE")[2].splitlines()[1:]
    theirs = three_states("".join(row[16] for row in rows).replace(" ", "C").replace("P", "C"))
    assert np.mean([a == b for a, b in zip(theirs, three_states(chain.ss8).replace("?", ""), strict=True)]) > 0.97
    assert np.abs([int(row[34:38]) for row in rows] - chain.asa[chain.observed]).mean() < 4


def test_labels_land_in_place_despite_gaps_alternate_locations_and_models(chain, example, tmp_path):
    atoms = load_structure(example.pdb)
    atoms = atoms[(atoms.res_id < 50) | (atoms.res_id > 55)]
    atoms.res_id += 1000
    (file := pdb.PDBFile()).set_structure(struc.stack([atoms, struc.rotate(atoms, [1, 0, 0])]))
    lines = []
    for line in file.lines:  # every CB gets a second location, far away
        twice = [f"{line[:16]}A{line[17:]}", f"{line[:16]}B{line[17:30]} 999.000{line[38:]}"]
        lines += twice if line[12:16] == " CB " else [line]
    (tmp_path / "x.pdb").write_text("\n".join(lines))
    found = label_chain("x", chain.alignment, tmp_path / "x.pdb")
    assert found.observed.sum() == chain.observed.sum() - 6
    np.testing.assert_array_equal(found.backbone[found.observed], chain.backbone[found.observed])
    assert found.ss8[85:] == chain.ss8[85:]
    assert np.median(np.abs(found.asa - chain.asa)) < 0.5


@given(st.lists(st.tuples(st.integers(0, 30), st.lists(st.integers(0, 30), max_size=2)), min_size=1, max_size=40))
def test_no_superfamily_or_cluster_is_divided(links):
    chains = [SimpleNamespace(cluster=str(cluster), superfamilies=tuple(map(str, names))) for cluster, names in links]
    parts = assign_splits(chains, fold_shares(5))
    for a, part_a in zip(chains, parts, strict=True):
        for b, part_b in zip(chains, parts, strict=True):
            assert part_a == part_b or not (a.cluster == b.cluster or set(a.superfamilies) & set(b.superfamilies))


def test_shares_are_met():
    chains = [SimpleNamespace(cluster=str(number), superfamilies=()) for number in range(100)]
    assert Counter(assign_splits(chains, {"train": 0.8, "valid": 0.1, "test": 0.1})) == {
        "train": 80,
        "valid": 10,
        "test": 10,
    }


def test_homologues_share_a_cluster(alignment):
    homologue = alignment.letters[1].tobytes().decode().replace("-", "")
    clusters = sequence_clusters({"a": alignment.sequence, "b": alignment.sequence[::-1], "c": homologue})
    assert clusters == {"a": "a", "b": "b", "c": "a"}


@pytest.mark.parametrize(
    "content", ["1abc_A\t1.10\t2.40\n", '\ufeff"1ABC_A";"1.10"\r\n\r\n1abc_A;2.40;\r\n', "1abc_A 1.10 2.40"]
)
def test_a_table_of_superfamilies(tmp_path, content):
    (tmp_path / "t").write_text(content, "utf-8")
    assert read_superfamilies(tmp_path / "t") == {"1abc_A": ("1.10", "2.40")}


def test_the_command_labels_what_it_can_and_says_why_not(rawmsa, chain, example, tmp_path):
    for name in ("5eep_A", "5eep_B", "1abc_A", "bare"):
        shutil.copy(example.a3m, tmp_path / f"{name}.a3m")
    atoms = load_structure(example.pdb)
    save_structure(tmp_path / "5EEP.cif", atoms)
    save_structure(tmp_path / "bare.pdb", atoms[struc.filter_peptide_backbone(atoms)])
    (tmp_path / "table").write_text("chain,superfamily\n5eep_A,3.90.1010.10\n")
    done = rawmsa(
        "dataset",
        tmp_path,
        "--structures",
        tmp_path,
        "--superfamilies",
        tmp_path / "table",
        "-o",
        tmp_path / "d.parquet",
    )
    (found,) = read_chains([tmp_path / "d.parquet"])
    assert (found.id, found.split, found.superfamilies, found.ss8) == ("5eep_A", "train", ("3.90.1010.10",), chain.ss8)
    for reason in ("no protein chain 'B'", "no structure is named '1abc_A'", "side chains are missing", "skipped 3"):
        assert reason in done.err
    assert done.status == 1
