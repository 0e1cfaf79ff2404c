"""Each format against its grammar, byte for byte, on a prediction small enough to check by hand."""

import ast
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from biotite.structure.io import load_structure, save_structure

from rawmsa_hooks import (
    Accessibility,
    Atom,
    Contacts,
    DistanceRestraint,
    Host,
    InputError,
    Prediction,
    Restraints,
    SecondaryStructure,
    Selection,
    hookimpl,
)
from rawmsa_plugin import read_alignment, write
from rawmsa_plugin.structures.reading import read_structure

contact = np.zeros((8, 8))
contact[0, 7] = contact[7, 0] = 0.81
TINY = Prediction(
    name="tiny",
    sequence="MKVLHEWG",
    ss=SecondaryStructure(ss3=np.array([[0.85, 0.05, 0.1]] * 7 + [[0.2, 0.3, 0.5]])),
    rsa=Accessibility(rsa=np.full(8, 0.5)),
    contacts=Contacts(contact=contact),
)
HEAD = "PFRMAT RR\nTARGET tiny\nAUTHOR rawmsa-plugin\nMETHOD rawmsa-plugin\n"
NETSURFP = (
    "id,seq,n,rsa,asa,q3,p[q3_H],p[q3_E],p[q3_C],q8,"
    "p[q8_G],p[q8_H],p[q8_I],p[q8_B],p[q8_E],p[q8_S],p[q8_T],p[q8_C],phi,psi,disorder"
)
WHOLE = {
    "horiz": "# PSIPRED HFORMAT (PSIPRED V4.0)\n\nConf: 77777772\nPred: HHHHHHHC\n  AA: MKVLHEWG\n",
    "ss-fasta": ">tiny\nHHHHHHHC\n",
    "rr": HEAD + "MODEL 1\nMKVLHEWG\n1 8 0 8 0.8100\nEND\n",
    "rr-casp14": HEAD + "REMARK SEQUENCE MKVLHEWG\nRMODE 1\nMODEL 1\n1 8 0.8100\nEND\n",
    "psicov": "1 8 0 8 0.8100\n",
    "rosetta": "AtomPair CB 1 CA 8 BOUNDED 3.50 8.00 1.1111 1.8000 rawmsa\n",
    "rosetta-sigmoid": "AtomPair CB 1 CA 8 SCALARWEIGHTEDFUNC 0.8100 SUMFUNC 2 SIGMOID 8.0 1.0 CONSTANTFUNC -0.5\n",
    "cns": "assign (resid 1 and name cb) (resid 8 and name ca) 3.60 0.10 4.40\n",
    "amber": " &rst iresid=1, iat=1,8, atnam(1)='CB', atnam(2)='CA',\n"
    "  r1=0.0, r2=3.50, r3=8.00, r4=10.00, rk2=0.8100, rk3=0.8100, /\n",
    "alphalink": "1 8 0.190\n",
}
STARTS = {
    "ss2": "# PSIPRED VFORMAT (PSIPRED V4.0)\n\n   1 M H   0.100  0.850  0.050\n",
    "solv": "   1 M  0.500\n   2 K  0.500\n",
    "netsurfp2": NETSURFP + "\ntiny,M,1,0.5000,112.0000,H,0.8500,0.0500,0.1000,,,,,,,,,,,,\n",
    "netsurfp3": NETSURFP.replace(",", ", ") + "\ntiny,M,1,",
    "plumed": "MOLINFO STRUCTURE=reference.pdb\nd1: DISTANCE ATOMS=@CB-1,@CA-8\n",
}


@pytest.fixture
def render(tmp_path):
    def text(prediction, format, **options):
        write(prediction, tmp_path / "file", format, **options)
        return (tmp_path / "file").read_text()

    return text


@pytest.mark.parametrize("format", WHOLE)
def test_whole_file(render, format):
    assert render(TINY, format) == WHOLE[format]


@pytest.mark.parametrize("format", STARTS)
def test_start_of_file(render, format):
    assert render(TINY, format).startswith(STARTS[format])


@pytest.mark.parametrize(
    "format", [each for each in Host().formats().values() if "complex" not in each.needs], ids=lambda each: each.name
)
def test_every_format_is_plain_ascii_whatever_the_name(prediction, alignment, example, tmp_path, format):
    follows = format.renumbers and format.name != "modeller"
    named = replace(prediction, name='=é", \nEND\n')
    write(named, tmp_path / "x", format.name, alignment=alignment, structure=example.pdb if follows else None)
    if not format.suffix.endswith((".npz", ".parquet")):
        content = (tmp_path / "x").read_bytes().decode("utf-8" if ".residues" in format.suffix else "ascii")
        assert content.endswith("\n")
        assert not content.endswith("\n\n")
        assert content.splitlines().count("END") <= 1


def test_psipreds_files_have_no_lone_residue_and_its_spacing(render):
    states = "HCEHHEHHCCEECH" + "C" * 50
    lone = Prediction(sequence="A" * 64, ss=SecondaryStructure(ss3=np.eye(3)[["HEC".index(each) for each in states]]))
    assert "".join(line[7] for line in render(lone, "ss2").splitlines()[2:16]) == "CCCHHHHHCCEECC"
    assert "        60\n\n\nConf: 9999\n" in render(lone, "horiz")


@pytest.mark.parametrize(
    ("format", "change", "caution"),
    [
        ("alphalink", {}, "ends in .csv"),
        ("alphalink", {"contacts": Contacts(contact=0 * contact)}, "would crash"),
        ("boltz", {}, "--use_msa_server"),
        ("rosetta", {}, "-constraints:cst_weight"),
        ("rr", {"sequence": "MKULHEWG"}, "CONFOLD2 aborts"),
        ("netsurfp3", {}, "column is empty"),
    ],
)
def test_what_a_tool_would_stumble_on_is_said(render, caplog, format, change, caution):
    render(replace(TINY, **change), format)
    assert caution in caplog.text


def test_an_ambiguous_restraint_is_written_or_left_out_aloud(render, caplog):
    either = DistanceRestraint(
        first=Atom(0, "CA"),
        second=Atom(5, "CA"),
        lower=0,
        upper=6,
        weight=0.5,
        stiffness=8,
        alternatives=((Atom(0, "CA"), Atom(6, "CA")),),
    )
    host, restraints = Host(), Restraints(sequence=TINY.sequence, distances=(either,))
    host.register(SimpleNamespace(rawmsa_restraints=hookimpl(lambda: restraints)), "mine")
    options = {"host": host, "provider": "mine"}
    assert render(TINY, "cns", **options).endswith("    or (resid 1 and name ca) (resid 7 and name ca)\n")
    assert render(TINY, "rosetta", **options).startswith(
        "AmbiguousConstraint\nAtomPair CA 1 CA 6 BOUNDED 0.00 6.00 0.5000"
    )
    assert render(TINY, "amber", **options) == ""
    assert "1 ambiguous restraints are left out" in caplog.text


def test_boltz_gets_its_own_chains_rows_of_a_complex(rawmsa, tmp_path):
    (tmp_path / "x.a3m").write_text("#8,3\t1,1\n>101\t102\nMKVLHEWGDRY\n>a\tb\nMKkkVLHDWGDKY\n")
    rawmsa("predict", tmp_path / "x.a3m", "-o", tmp_path, "--format", "npz")
    rawmsa(
        "restraints",
        tmp_path / "x.chain1.npz",
        "--format",
        "boltz",
        "--alignment",
        tmp_path / "x.a3m",
        "-o",
        tmp_path / "y.boltz.yaml",
    )
    assert (tmp_path / "y.msa.a3m").read_text() == ">x.chain1\nMKVLHEWG\n>a\nMKkkVLHDWG\n"


def test_suffixes_are_unique():
    formats = Host().formats().values()
    assert len({each.suffix for each in formats}) == len(formats)


def test_casp14_bins_add_up(render, prediction):
    rows = np.array(
        [line.split() for line in render(prediction, "rr-casp14-distances").splitlines() if line[0].isdigit()], float
    )
    np.testing.assert_allclose(rows[:, 3:].sum(1), 1)
    np.testing.assert_allclose(rows[:, 2], rows[:, 3:6].sum(1))
    np.testing.assert_allclose(rows[:, 2], prediction.contacts.contact[*(rows[:, :2].astype(int) - 1).T], atol=6e-4)


def test_alphalink_distograms_keep_their_mass_and_their_place(render, prediction):
    rows = np.loadtxt(render(prediction, "alphalink-distogram").splitlines())
    np.testing.assert_allclose(rows[:, 2:].sum(1), 1)
    assert rows.shape[1] == 130
    under_8 = rows[:, 2:20].sum(1) + 0.2 * rows[:, 20]
    np.testing.assert_allclose(under_8, prediction.contacts.contact[*(rows[:, :2].astype(int) - 1).T], atol=0.03)


def test_dihedrals_are_in_each_tools_unit(render, prediction, restraints):
    angle = restraints.torsions[0].angle
    assert float(render(prediction, "rosetta-dihedral").split()[10]) == pytest.approx(np.radians(angle), abs=1e-3)
    assert float(render(prediction, "cns-dihedral").splitlines()[0].split()[-3]) == pytest.approx(angle, abs=0.06)


def test_a_spline_has_two_equal_axes(render, prediction):
    line = render(prediction, "rosetta-spline", selection=Selection(top=0.1)).splitlines()[0]
    x, y = (part.split() for part in line.partition(" x_axis ")[2].split(" y_axis "))
    assert len(x) == len(y) == 35
    assert (x[:4], float(y[0]) >= 10, float(y[2]) >= 0.5) == (["0.000", "2.000", "3.500", "4.250"], True, True)
    assert min(map(float, y)) < -1
    assert line == line.strip()


def test_boltz_gets_a_few_sure_contacts_and_a_clean_alignment(render, prediction, alignment):
    document = yaml.safe_load(render(prediction, "boltz", alignment=alignment))
    np.testing.assert_array_equal(read_alignment(document["sequences"][0]["protein"]["msa"]).letters, alignment.letters)
    assert 0 < len(document["constraints"]) <= 20
    for each in document["constraints"]:
        assert prediction.contacts.contact[each["contact"]["token1"][1] - 1, each["contact"]["token2"][1] - 1] >= 0.95


def test_the_modeller_module_is_python(render):
    assert ast.literal_eval(ast.parse(render(TINY, "modeller")).body[1].value) == [("CB:1:A", "CA:8:A", 8.0, 0.556)]


def test_a_structures_numbering_and_missing_atoms_are_followed(
    render, prediction, restraints, example, tmp_path, caplog
):
    atoms, (best, *_) = load_structure(example.pdb), restraints.distances
    lacking = next(each.first.residue for each in restraints.distances[5:] if each.first.name == "CB")
    first_number = atoms.res_id[0]
    number_of = {i: site.number for i, site in read_structure(example.pdb, prediction.sequence).sites.items()}
    atoms = atoms[(atoms.res_id != number_of[lacking]) | (atoms.atom_name != "CB")]
    atoms.res_id += 500
    atoms.chain_id[:] = "Q"
    save_structure(moved := tmp_path / "moved.pdb", atoms)
    number = number_of[best.first.residue]
    cns = render(prediction, "cns", structure=moved)
    assert cns.startswith(f"assign (resid {number + 500} and")
    assert f"resid {number_of[lacking] + 500} " not in cns
    assert "are left out" in caplog.text
    assert render(prediction, "rosetta", structure=moved).split()[2] == str(number - first_number + 1)
    with pytest.raises(InputError, match="MODELLER counts residues along the model"):
        render(prediction, "modeller", structure=moved)


@pytest.mark.parametrize(
    ("format", "options", "cause"),
    [
        ("gromacs", {}, "needs the structure"),
        ("a3m", {}, "needs the alignment"),
        ("rosetta-spline", {}, "needs distance distributions"),
        ("rr", {"structure": "x.pdb"}, "takes no structure"),
        ("msa", {"alignment": read_alignment("MKVLHEWA")}, "differ at position 8"),
        ("roseta", {}, "choose from"),
    ],
)
def test_refusals_write_nothing(tmp_path, format, options, cause):
    with pytest.raises(InputError, match=cause):
        write(TINY, tmp_path / "x", format, **options)
    assert not list(tmp_path.iterdir())
