"""However a structure is saved, its true contacts all hold, and restraints name the right atoms."""

import bz2
import json
import lzma

import gemmi
import mdtraj
import numpy as np
import pytest

from rawmsa_hooks import Contacts, InputError, Prediction
from rawmsa_plugin import check, save_prediction, write
from rawmsa_plugin.structures.reading import read_structure


@pytest.fixture(scope="module")
def atoms(example):
    """The lines of residues 62 to 101 of the example."""
    lines = example.pdb.read_text().splitlines()
    return [line.ljust(80) for line in lines if line.startswith("ATOM") and 62 <= number(line) <= 101]


@pytest.fixture(scope="module")
def truth(atoms, alignment):
    """A prediction of exactly the fragment's contacts."""
    points = np.array([xyz(line) for line in atoms if line[12:20] == " CA  GLY" or line[12:16] == " CB "])
    contact = np.linalg.norm(points - points[:, None], axis=-1) < 8
    return Prediction(sequence=alignment.sequence[61:101], contacts=Contacts(contact=contact.astype(float)))


def number(line):
    return int(line[22:26])


def xyz(line):
    return np.array([float(line[start : start + 8]) for start in (30, 38, 46)])


def placed(line, point):
    return line[:30] + "".join(f"{value:8.3f}" for value in point) + line[54:]


def moved(lines, shift=0, scale=1):
    return [placed(line, xyz(line) * scale + shift) for line in lines]


def renumbered(lines, rule):
    return [f"{line[:22]}{rule(number(line)):4d}{line[26:]}" for line in lines]


def labelled(lines, chain, segment=""):
    return [f"{line[:21]}{chain}{line[22:72]}{segment:4}{line[76:]}" for line in lines]


def cap(name, atom_names, beside):
    return [
        placed(f"{beside[:12]} {each:3} {name}{beside[20:]}", xyz(beside) + 1 + k) for k, each in enumerate(atom_names)
    ]


def pdb(lines):
    return "\n".join(lines) + "\n"


def gro(lines, decimals=3, title="fragment", box="9 9 9"):
    rows = [
        f"{number(line):5d}{line[17:20]:5}{line[12:16].strip():>5}{serial:5d}"
        + "".join(f"{value / 10:{decimals + 5}.{decimals}f}" for value in xyz(line))
        for serial, line in enumerate(lines, 1)
    ]
    return pdb([title, str(len(rows)), *rows, box])


def cif(lines, without=()):
    structure = gemmi.read_pdb_string(pdb(lines))
    structure.setup_entities()
    block = structure.make_mmcif_block()
    for column in without:
        block.find_mmcif_category("_atom_site.").loop.remove_column(f"_atom_site.{column}")
    return block.as_string()


def with_alternates(lines, first, second):
    twice = ([line[:16] + first + line[17:], moved([line[:16] + second + line[17:]], 30)[0]] for line in lines[:9])
    return [line for both in twice for line in both] + lines[9:]


def wrapped(lines, size):
    return [placed(line, xyz(line) % size) for line in lines]


WATERS = [
    f"HETATM{serial}  O   HOH W{residue}      50.000  50.000  5{k}.000"
    for k, (serial, residue) in enumerate([("99999", "9999"), ("186a0", "2710"), ("*****", "****")])
]
CELL = "CRYST1   40.000   40.000   40.000  90.00  90.00  90.00 P 1           1"
SAVINGS = {
    "no occupancy.pdb": lambda a: pdb([line[:54] for line in a]),
    "membrane dummy.pdb": lambda a: pdb([*a, "HETATM    1  N   DUM     1     -36.000  -2.000 -12.500"]),
    "overflowed solvent.pdb": lambda a: pdb(a + WATERS),
    "atoms at the origin.pdb": lambda a: pdb([placed(x, [0, 0, 0]) if x[13:15] in ("OD", "ND") else x for x in a]),
    "atoms at 9999.pdb": lambda a: pdb([placed(x, [9999] * 3) if x[13:15] in ("OD", "ND") else x for x in a]),
    "numbering jumps.pdb": lambda a: pdb(renumbered(a, lambda n: n + (n > 76) + 4 * (n > 78))),
    "numbering falls.pdb": lambda a: pdb(renumbered(a, lambda n: n - 50 * (n > 80))),
    "one number twice.pdb": lambda a: pdb(renumbered(a, lambda n: n - (n > 91))),
    "one number twice.gro": lambda a: gro(renumbered(a, lambda n: n - (n > 91))),
    "label changes.pdb": lambda a: pdb([x if number(x) < 80 else labelled([x], "B")[0] for x in a]),
    "numeric alternates.pdb": lambda a: pdb(with_alternates(a, "1", "2")),
    "windows.pdb": lambda a: "\ufeff" + pdb(a).replace("\n", "\r\n"),
    "wrapped.pdb": lambda a: pdb([CELL, *wrapped(a, 40)]),
    "wrapped.gro": lambda a: gro(wrapped(a, 40), box="4 4 4"),
    "five decimals.gro": lambda a: gro(a, 5),
    "odd title.gro": lambda a: gro(a, title="12 restraint=on t= 0") + "\n",
    "no optional columns.cif": lambda a: cif(a, ["group_PDB", "pdbx_PDB_ins_code", "occupancy", "label_alt_id", "id"]),
    "more blocks.cif": lambda a: "data_first\n_entry.id x\n" + cif(a) + "data_last\n_chem_comp.id LIG\n",
}


@pytest.mark.parametrize("name", SAVINGS)
def test_every_saving_scores_as_the_clean_file(atoms, truth, tmp_path, name):
    (tmp_path / name).write_text(SAVINGS[name](atoms), "utf-8")
    (found,) = check(truth, tmp_path / name)
    assert (found.score, found.absent) == (1, 0)
    assert len(read_structure(tmp_path / name, truth.sequence).sites) == 40


@pytest.mark.parametrize(("suffix", "compress"), [("xz", lzma.compress), ("bz2", bz2.compress)])
def test_compressed_and_cut_short(atoms, truth, tmp_path, suffix, compress):
    (path := tmp_path / f"x.pdb.{suffix}").write_bytes(compress(pdb(atoms).encode()))
    assert check(truth, path)[0].score == 1
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match="cut short"):
        check(truth, path)


@pytest.mark.parametrize("end", ["END", "ENDMDL", "gro"])
def test_every_model_is_checked_whatever_its_atoms(atoms, truth, tmp_path, end):
    reordered = sorted(atoms, key=lambda line: (number(line), line[12:16]))
    models = [moved(atoms, scale=1.6), [line for line in atoms if line[13:15] != "CG"], reordered]
    path = tmp_path / ("x.gro" if end == "gro" else "x.pdb")
    path.write_text("".join(gro(model) if end == "gro" else pdb([*model, end]) for model in models))
    swollen, *others = (each.score for each in check(truth, path))
    assert swollen < 0.4
    assert others == [1, 1]


def test_a_frame_that_a_skewed_box_splits(atoms, truth, tmp_path):
    (tmp_path / "top.pdb").write_text(pdb(atoms))
    frame, box = mdtraj.load(tmp_path / "top.pdb"), np.array([[5, 0, 0], [0, 5, 0], [2.5, 2.5, 3.536]])
    split = (frame.xyz[0] @ np.linalg.inv(box) % 1) @ box
    run = mdtraj.Trajectory(np.stack([frame.xyz[0], split]), frame.topology)
    run.unitcell_vectors = np.stack([box, box])
    run.save(str(tmp_path / "run.xtc"))
    assert np.ptp(split - frame.xyz[0], axis=0).max() > 3
    assert [each.score for each in check(truth, tmp_path / "run.xtc", topology=tmp_path / "top.pdb")] == [1, 1]


def test_missing_oxygens_are_rebuilt(rawmsa, prediction, example, tmp_path):
    save_prediction(prediction, tmp_path / "x.npz")
    (tmp_path / "x.pdb").write_text("".join(x for x in example.pdb.read_text().splitlines(True) if x[12:16] != " O  "))
    both = json.loads(rawmsa("check", tmp_path / "x.npz", example.pdb, tmp_path / "x.pdb", "--json").out)
    assert both[0]["ss_agreement"] == pytest.approx(both[1]["ss_agreement"], abs=0.03)


def test_a_missing_loop_does_not_end_the_chain(atoms, truth, tmp_path):
    before, after = [x for x in atoms if number(x) < 72], [x for x in atoms if number(x) > 75]
    for between in ([], ["TER"]):
        (tmp_path / "x.pdb").write_text(pdb([*before, *between, *after]))
        sites = read_structure(tmp_path / "x.pdb", truth.sequence).sites
        assert {i: site.number for i, site in sites.items()} == {i: i + 62 for i in range(40) if not 10 <= i < 14}


@pytest.fixture
def render(truth, tmp_path):
    def text(format, name, content, **options):
        (tmp_path / name).write_text(content)
        write(truth, tmp_path / "restraints", format, structure=tmp_path / name, **options)
        return (tmp_path / "restraints").read_text()

    return text


@pytest.mark.parametrize("capped", [True, False])
def test_gromacs_counts_from_the_start_of_the_querys_own_molecule(render, atoms, example, capped):
    other = [x.ljust(80) for x in example.pdb.read_text().splitlines() if x.startswith("ATOM") and 20 <= number(x) < 31]
    if capped:
        other += cap("NME", ["N", "CH3"], other[-1])
        atoms = renumbered(cap("ACE", ["CH3", "C", "O"], atoms[0]), lambda n: 61) + atoms
    assert render("gromacs", "two.gro", gro(moved(other, 40) + atoms)) == render("gromacs", "one.gro", gro(atoms))


def test_segments_tell_two_copies_apart(render, atoms):
    dimer = pdb(labelled(atoms, "P", "PROA") + labelled(moved(atoms, 40), "P", "PROB"))
    assert render("cns", "x.pdb", dimer).startswith("assign (segid PROA and resid")
    assert render("cns", "x.pdb", dimer, chain="PROB").startswith("assign (segid PROB and resid")


@pytest.mark.parametrize("between", [[], ["TER"]])
@pytest.mark.parametrize("offset", [0, 40])
def test_the_first_of_two_unlabelled_copies_is_taken(render, atoms, between, offset):
    second = renumbered(moved(atoms, 40), lambda n: n + offset)
    dimer = pdb([*labelled(atoms, " "), *between, *labelled(second, " ")])
    assert render("amber", "two.pdb", dimer) == render("amber", "one.pdb", pdb(atoms))


def test_a_pose_counts_nucleotides_and_ligands_but_not_water(render, atoms):
    others = [
        f"HETATM    1  C1  {name} X{k:4d}      70.000  70.000  7{k}.000" for k, name in enumerate([" DA", "ATP", "HOH"])
    ]
    shifted, plain = (render("rosetta", "x.pdb", pdb(lines)).split() for lines in (others + atoms, atoms))
    assert int(shifted[2]) == int(plain[2]) + 2
