"""Other projects' parsers must read back what we wrote. `.ci/consumers` installs them and runs these."""

import json
import os
import subprocess

import pytest

from rawmsa_hooks import Host, Selection
from rawmsa_plugin import write

PYTHON = os.environ.get("RAWMSA_TEST_PARSERS")
pytestmark = pytest.mark.skipif(not PYTHON, reason="run .ci/consumers")


def parsed(code, path):
    script = f"import json, sys\nfrom pathlib import Path\npath = Path(sys.argv[1])\n{code}\nprint(json.dumps(found))"
    done = subprocess.run([PYTHON, "-c", script, path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize(
    ("format", "theirs"),
    [
        ("rr", "casprr"),
        ("psicov", "psicov"),
        ("ccmpred", "ccmpred"),
        ("rr-casp14-distances", "caspmode2"),
        ("trrosetta", "rosettanpz"),
        ("npz", "rosettanpz"),
    ],
)
def test_conkit(prediction, tmp_path, format, theirs):
    write(prediction, tmp_path / "x", format)
    code = f"""import conkit.io
found = [(c.res1_seq, c.res2_seq, float(c.raw_score)) for c in conkit.io.read(str(path), {theirs!r}).top]"""
    found = parsed(code, tmp_path / "x")
    assert len(found) > 1000
    for i, j, probability in found:
        assert probability == pytest.approx(prediction.contacts.contact[i - 1, j - 1], abs=2e-3)


def best_pairs(restraints):
    return [[each.first.residue, each.second.residue, each.upper] for each in restraints.distances[:14]]


def test_chai(prediction, restraints, tmp_path):
    write(prediction, tmp_path / "x.csv", "chai", selection=Selection(top=0.1))
    code = """from chai_lab.data.parsing.restraints import parse_pairwise_table
found = [(r.res_idxA_pos - 1, r.res_idxB_pos - 1, r.max_dist_angstrom) for r in parse_pairwise_table(path)]"""
    assert parsed(code, tmp_path / "x.csv") == best_pairs(restraints)


BOLTZ = """from rdkit import Chem
from rdkit.Chem import AllChem
from boltz.data.parse.a3m import parse_a3m
from boltz.data.parse.yaml import parse_yaml
molecules = {}
for letter in "ARNDCQEGHILKMFPSTWYV":
    molecule = Chem.MolFromSequence(letter)
    AllChem.EmbedMolecule(molecule, randomSeed=0)
    for atom in molecule.GetAtoms():
        atom.SetProp("name", atom.GetPDBResidueInfo().GetName().strip())
    molecules[atom.GetPDBResidueInfo().GetResidueName()] = molecule
record = parse_yaml(path, molecules, path.parent, boltz2=True).record
"""


def test_boltz(prediction, restraints, alignment, tmp_path):
    """Boltz would download its residues' molecules, so they are built here from their sequences."""
    write(prediction, tmp_path / "x.yaml", "boltz", selection=Selection(top=0.1), alignment=alignment)
    code = (
        BOLTZ
        + """rows = len(parse_a3m(Path(record.chains[0].msa_id), None).sequences)
found = rows, [(a[1], b[1], bound) for a, b, bound, _ in record.inference_options.contact_constraints]"""
    )
    rows, contacts = parsed(code, tmp_path / "x.yaml")
    assert rows == len({row.tobytes().replace(b"-", b"") for row in alignment.letters})
    assert contacts == best_pairs(restraints)


@pytest.fixture
def write_complex(halves, tmp_path):
    """Write a format for the complex, and return its path and the restraints between the chains, from 0."""

    def written(format, name):
        selection = Selection(min_probability=0.4)
        write(halves.prediction, tmp_path / name, format, selection=selection, alignment=halves.target)
        pairs = [
            (each.first.residue, each.second.residue)
            for each in Host().restraints(halves.prediction, selection).distances
        ]
        return tmp_path / name, [[i, j - 58] for i, j in pairs if i < 58 <= j]

    return written


def test_boltz_reads_a_complex_and_its_pairing(write_complex):
    path, interface = write_complex("boltz", "x.yaml")
    code = """from boltz.data.parse.csv import parse_csv
keys = [parse_csv(Path(chain.msa_id)).sequences["taxonomy"].tolist() for chain in record.chains]
found = keys, [(a[0], b[0], [a[1], b[1]]) for a, b, *_ in record.inference_options.contact_constraints]"""
    (first, second), contacts = parsed(BOLTZ + code, path)
    assert len({*first} & {*second} - {-1}) > 15
    assert contacts == [[0, 1, pair] for pair in interface]


def test_chai_reads_a_complex_and_its_alignments(write_complex, halves):
    path, interface = write_complex("chai", "x.chai.csv")
    code = f"""import pandas
from chai_lab.data.parsing.msas.aligned_pqt import AlignedParquetModel, expected_basename
from chai_lab.data.parsing.restraints import parse_pairwise_table
for sequence in {[each.sequence for each in halves.target.chains]}:
    AlignedParquetModel.validate(pandas.read_parquet(path.with_name("x.chai-msas") / expected_basename(sequence)))
found = [(r.chainA, r.chainB, [r.res_idxA_pos - 1, r.res_idxB_pos - 1]) for r in parse_pairwise_table(path)]"""
    assert parsed(code, path) == [["A", "B", pair] for pair in interface]


def test_protenix(write_complex):
    path, interface = write_complex("protenix", "x.json")
    code = """from protenix.data.constraint.constraint_featurizer import ConstraintFeatureGenerator as Generator
(job,) = json.loads(path.read_text())
pairs = [Generator._canonicalize_contact_format(job["sequences"], each) for each in job["constraint"]["contact"]]
found = [(each["id1"][0], each["id2"][0], [each["id1"][2] - 1, each["id2"][2] - 1]) for each in pairs]"""
    assert parsed(code, path) == [[1, 2, pair] for pair in interface]
