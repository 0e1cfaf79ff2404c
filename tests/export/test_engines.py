"""The real engines must compute the energy that we intend. Each test skips if its engine is absent."""

import re
import shutil
import subprocess

import numpy as np
import openmm
import pytest
from openmm import app, unit

from rawmsa_hooks import Host, Selection
from rawmsa_plugin import write
from rawmsa_plugin.export.openmm import distance_force, torsion_force
from rawmsa_plugin.export.psipred import smoothed_states
from rawmsa_plugin.structures.reading import read_structure

LOOSE = Selection(min_probability=0.1)  # so that many are violated, some by far


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def run(command, folder, answer=""):
    done = subprocess.run(command.split(), cwd=folder, input=answer, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def intended(prediction, path, linear_after=2.0):
    """In kJ/mol: weight x 1 kcal/mol/A^2 x violation^2, continued along its tangent from 2 A above the upper bound."""
    structure, total, worst = read_structure(path, prediction.sequence, None, prediction.chain_lengths), 0, 0
    for each in Host().restraints(prediction, LOOSE).distances:
        if each.first.residue in structure.sites:
            a, b = (structure.coordinates[structure.sites[x.residue].atoms[x.name]] for x in (each.first, each.second))
            distance = np.linalg.norm(a - b)
            violation = max(each.lower - distance, distance - each.upper, 0)
            total += 4.184 * each.weight * (violation**2 - max(violation - linear_after, 0) ** 2)
            worst = max(worst, violation)
    assert worst > 3
    return total


def openmm_energy(force, file):
    system = openmm.System()
    for _ in file.positions:
        system.addParticle(1)
    system.addForce(force)
    context = openmm.Context(system, openmm.VerletIntegrator(1), openmm.Platform.getPlatformByName("Reference"))
    context.setPositions(file.positions)
    return context.getState(getEnergy=True).getPotentialEnergy().value_in_unit(unit.kilojoule_per_mole)


def test_openmm(prediction, example, tmp_path):
    file, expected = app.PDBFile(str(example.pdb)), pytest.approx(intended(prediction, example.pdb), rel=1e-4)
    assert openmm_energy(distance_force(Host().restraints(prediction, LOOSE), file.topology), file) == expected
    write(prediction, tmp_path / "x.xml", "openmm", selection=LOOSE, structure=example.pdb)
    assert openmm_energy(openmm.XmlSerializer.deserialize((tmp_path / "x.xml").read_text()), file) == expected


def test_openmm_torsions_prefer_the_right_hand(restraints, example):
    file = app.PDBFile(str(example.pdb))
    native = openmm_energy(torsion_force(restraints, file.topology), file)
    file.positions = -file.getPositions(asNumpy=True)
    assert openmm_energy(torsion_force(restraints, file.topology), file) > 10 * native > 0


def gromacs_energy(folder):
    (folder / "grompp.mdp").write_text("nsteps = 0\ncontinuation = yes\ndt = 0.0005\n")
    run("gmx grompp", folder)
    run("gmx mdrun -nt 1", folder)
    run("gmx energy -xvg none", folder, "Restraint\n")
    return np.loadtxt(folder / "energy.xvg")[1]


@needs("gmx")
def test_gromacs(prediction, example, tmp_path):
    shutil.copy(example.pdb, tmp_path / "in.pdb")
    run("gmx pdb2gmx -f in.pdb -o raw.gro -ff amber99sb-ildn -water none -ignh", tmp_path)
    run("gmx editconf -f raw.gro -o conf.gro -box 12", tmp_path)
    write(prediction, tmp_path / "rawmsa.itp", "gromacs", selection=LOOSE, structure=tmp_path / "conf.gro")
    topology = tmp_path / "topol.top"
    topology.write_text(topology.read_text().replace("#ifdef POSRES", '#include "rawmsa.itp"\n#ifdef POSRES', 1))
    assert gromacs_energy(tmp_path) == pytest.approx(intended(prediction, tmp_path / "conf.gro"), rel=1e-3)


@needs("gmx")
def test_gromacs_between_the_molecules_of_a_complex(halves, tmp_path):
    run(f"gmx pdb2gmx -f {halves.folder / 'native.pdb'} -o raw.gro -ff amber99sb-ildn -water none -ignh", tmp_path)
    run("gmx editconf -f raw.gro -o conf.gro -box 12", tmp_path)
    write(halves.prediction, tmp_path / "rawmsa.itp", "gromacs", selection=LOOSE, structure=tmp_path / "conf.gro")
    with (tmp_path / "topol.top").open("a") as topology:
        topology.write('#include "rawmsa.itp"\n')
    assert gromacs_energy(tmp_path) == pytest.approx(intended(halves.prediction, tmp_path / "conf.gro"), rel=1e-3)


@needs("plumed")
@pytest.mark.parametrize("by_serial", [True, False])
def test_plumed(prediction, example, tmp_path, rawmsa, stored, by_serial):
    reference = tmp_path / "reference.pdb"
    if by_serial:
        reference.write_text(
            "".join(line for line in example.pdb.read_text().splitlines(True) if line.startswith("ATOM"))
        )
    else:
        rawmsa("fold", stored, "-o", reference)
    write(
        prediction,
        script := tmp_path / "plumed.dat",
        "plumed",
        selection=LOOSE,
        structure=reference if by_serial else None,
    )
    script.write_text(script.read_text() + "PRINT ARG=*.bias FILE=bias\n")
    run("plumed driver --mf_pdb reference.pdb", tmp_path)
    assert np.loadtxt(tmp_path / "bias")[1:].sum() == pytest.approx(intended(prediction, reference, np.inf), rel=1e-3)


@needs("sander")
def test_amber(prediction, example, tmp_path):
    shutil.copy(example.pdb, tmp_path / "in.pdb")
    (tmp_path / "leap.in").write_text(
        "source leaprc.protein.ff14SB\nx = loadpdb in.pdb\nsaveamberparm x prmtop inpcrd\nquit\n"
    )
    run("tleap -f leap.in", tmp_path)
    write(prediction, tmp_path / "x.disang", "amber", selection=LOOSE, structure=example.pdb)
    (tmp_path / "mdin").write_text(
        "energy\n &cntrl imin=1, maxcyc=0, ntb=0, cut=12, nmropt=1 /\n &wt type='END' /\nDISANG=x.disang\n"
    )
    run("sander -O", tmp_path)
    energy = float(re.search(r"RESTRAINT\s*=\s*(\S+)", (tmp_path / "mdout").read_text())[1])
    assert 4.184 * energy == pytest.approx(intended(prediction, example.pdb), rel=1e-3)


@needs("hhmake")
def test_hhmake_keeps_our_secondary_structure(prediction, alignment, tmp_path):
    write(prediction, tmp_path / "x.a3m", "a3m", alignment=alignment)
    run("hhmake -i x.a3m -o x.hhm", tmp_path)
    assert f">ss_pred{smoothed_states(prediction.ss)}" in (tmp_path / "x.hhm").read_text().replace("\n", "")


@needs("pymol")
def test_pymol_draws_what_is_met_and_what_is_not(prediction, example, tmp_path):
    shutil.copy(example.pdb, tmp_path / "csde.pdb")
    write(prediction, script := tmp_path / "x.pml", "pymol", structure=example.pdb)
    script.write_text(script.read_text() + "print(cmd.get_names())\n")
    assert "['csde', 'met', 'violated']" in run("pymol -cq csde.pdb x.pml", tmp_path)
