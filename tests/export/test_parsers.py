"""Other projects' parsers must read back what we wrote. `.ci/consumers` installs them and runs these."""

import json
import os
import subprocess

import pytest

from rawmsa_hooks import Selection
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


def test_boltz(prediction, restraints, alignment, tmp_path):
    """Boltz would download its residues' molecules, so they are built here from their sequences."""
    write(prediction, tmp_path / "x.yaml", "boltz", selection=Selection(top=0.1), alignment=alignment)
    code = """from rdkit import Chem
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
rows = len(parse_a3m(Path(record.chains[0].msa_id), None).sequences)
found = rows, [(a[1], b[1], bound) for a, b, bound, _ in record.inference_options.contact_constraints]"""
    rows, contacts = parsed(code, tmp_path / "x.yaml")
    assert rows == len({row.tobytes().replace(b"-", b"") for row in alignment.letters})
    assert contacts == best_pairs(restraints)
