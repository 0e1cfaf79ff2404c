import gzip

import biotite.structure as struc
import numpy as np
import pytest
from biotite.structure.io import load_structure, save_structure

from rawmsa_hooks import InputError, Site
from rawmsa_plugin.structures.mapping import map_query
from rawmsa_plugin.structures.reading import read_structure

QUERY = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQ"


def sites(letters, numbers=None, chain="A", breaks=()):
    numbers = numbers or range(1, len(letters) + 1)
    return [
        Site(letter=x, chain=chain, number=n, position=k, pose_position=k, bonded=n not in breaks)
        for k, (x, n) in enumerate(zip(letters, numbers, strict=True), 1)
    ]


def numbers(mapping):
    return {residue: site.number for residue, site in mapping.items()}


def test_a_tag_is_not_mistaken_for_the_querys_end():
    assert numbers(map_query(QUERY, [sites("HHHHHH" + QUERY[4:-3] + "LEHHH")])) == {i: i + 3 for i in range(4, 53)}


def test_the_numbering_places_a_gap_that_the_letters_leave_open():
    query = QUERY[:25] + "GSGSGSGS" + QUERY[25:]
    for start in (25, 27, 29):
        kept = [i for i in range(len(query)) if not start <= i < start + 4]
        assert numbers(
            map_query(query, [sites([query[i] for i in kept], [i + 100 for i in kept], breaks=[start + 104])])
        ) == {i: i + 100 for i in kept}


def test_a_jump_in_numbering_alone_is_no_gap():
    jumping = [*range(1, 21), *range(31, 67)]
    assert list(numbers(map_query(QUERY, [sites(QUERY, jumping)])).values()) == jumping


def test_a_mutant_is_the_same_protein_and_a_homologue_is_not():
    assert len(map_query(QUERY, [sites(QUERY[:20] + "W" + QUERY[21:])])) == len(QUERY)
    for other in ("".join(x if i % 3 else "W" for i, x in enumerate(QUERY)), QUERY[::-1], QUERY[:8]):
        with pytest.raises(InputError, match="different protein"):
            map_query(QUERY, [sites(other)])


def test_the_chain_is_found_or_named():
    chains = [sites(QUERY[::-1], chain="A"), sites(QUERY, chain="B"), sites(QUERY, chain="C")]
    assert map_query(QUERY, chains)[0].chain == "B"
    assert map_query(QUERY, chains, "C")[0].chain == "C"
    with pytest.raises(InputError, match="there are 'A', 'B', 'C'"):
        map_query(QUERY, chains, "D")


@pytest.mark.parametrize("name", ["x.pdb", "x.cif", "x.gro", "x.cif.gz"])
def test_every_kind_of_file(example, alignment, tmp_path, name):
    save_structure(plain := tmp_path / name.removesuffix(".gz"), load_structure(example.pdb))
    if name.endswith(".gz"):
        (tmp_path / name).write_bytes(gzip.compress(plain.read_bytes()))
    found, expected = (read_structure(path, alignment.sequence) for path in (tmp_path / name, example.pdb))
    assert numbers(found.sites) == numbers(expected.sites)
    assert all(site.letter == alignment.sequence[residue] for residue, site in found.sites.items())


def test_insertion_codes_selenomethionine_and_other_chains(example, alignment, tmp_path):
    atoms = load_structure(example.pdb)
    expected = read_structure(example.pdb, alignment.sequence)
    other = atoms[atoms.res_id < 30]
    other.chain_id[:] = "Z"
    atoms.ins_code[atoms.res_id == 53] = "A"
    atoms.res_id[atoms.res_id >= 53] -= 1
    atoms.hetero[atoms.res_name == "MET"], atoms.res_name[atoms.res_name == "MET"] = True, "MSE"
    save_structure(tmp_path / "x.pdb", struc.concatenate([other, atoms]))
    found = read_structure(tmp_path / "x.pdb", alignment.sequence)
    assert found.chains == 2
    assert [site.insertion for site in found.sites.values()].count("A") == 1
    for residue, site in expected.sites.items():
        np.testing.assert_array_equal(
            found.coordinates[found.sites[residue].atoms["CA"]], expected.coordinates[site.atoms["CA"]]
        )


@pytest.mark.parametrize(
    ("name", "cause"), [("x.pdb", "x.pdb: "), ("x.cif", "not a readable CIF"), ("x.txt", "must end in")]
)
def test_a_file_that_is_no_structure(tmp_path, name, cause):
    (tmp_path / name).write_text("hello\n")
    with pytest.raises(InputError, match=cause):
        read_structure(tmp_path / name, QUERY)
