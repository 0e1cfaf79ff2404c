import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import gemmi
import numpy as np
import pytest
from hypothesis import settings

import rawmsa_plugin
from rawmsa_hooks import Host
from rawmsa_plugin.cli.main import main

ROOT = Path(__file__).parents[1]
HALVES = slice(16, 74), slice(76, 144)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def example():
    data = ROOT / "examples" / "data"
    return SimpleNamespace(a3m=data / "csde.a3m", fasta=data / "csde.fasta", pdb=data / "5eep.pdb")


@pytest.fixture(scope="session")
def alignment(example):
    return rawmsa_plugin.read_alignment(example.a3m)


@pytest.fixture
def short(alignment):
    """Forty columns of the example, as an alignment that no provider has seen yet."""
    return replace(alignment, letters=alignment.letters[:, 60:100])


@pytest.fixture
def short_file(short, tmp_path):
    path = tmp_path / "x.a3m"
    path.write_text("".join(f">s{number}\n{row.tobytes().decode()}\n" for number, row in enumerate(short.letters)))
    return path


@pytest.fixture(scope="session")
def prediction(alignment):
    return rawmsa_plugin.predict(alignment, device="cpu")


@pytest.fixture(scope="session")
def stored(prediction, tmp_path_factory):
    rawmsa_plugin.save_prediction(prediction, path := tmp_path_factory.mktemp("stored") / "csde.npz")
    return path


@pytest.fixture(scope="session")
def restraints(prediction):
    return Host().restraints(prediction)


@pytest.fixture(scope="session")
def chain(example):
    """The example, labelled from its crystal structure."""
    from rawmsa_plugin.datasets.labelling import label_chain

    return label_chain("csde", rawmsa_plugin.read_alignment(example.a3m), example.pdb)


@pytest.fixture(scope="session")
def dataset(chain, tmp_path_factory):
    """Stretches of the example in the splits train and valid."""
    from rawmsa_plugin.datasets.parquet import write_chains

    def stretch(start, split):
        span = slice(start, start + 48)
        cut = chain.cut(chain.alignment.letters[:, span], span)
        return replace(cut, id=f"{split}{start}", cluster=f"{start}", split=split)

    path = tmp_path_factory.mktemp("dataset") / "stretches.parquet"
    write_chains(
        [*(stretch(start, "train") for start in range(0, 100, 10)), stretch(25, "valid"), stretch(65, "valid")], path
    )
    return path


@pytest.fixture
def rawmsa(capsys):
    """Run the command in this process."""

    def run(*arguments):
        status = main([str(each) for each in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def python():
    """Run Python in a new process, and return its standard output."""

    def run(*arguments, **options):
        done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def cuda():
    import torch

    if not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    return "cuda"


@pytest.fixture(scope="session")
def halves(alignment, example, tmp_path_factory):
    """A complex made of the example's two halves, which pack against each other."""
    folder = tmp_path_factory.mktemp("halves")
    parts = [[row.tobytes().decode() for row in alignment.letters[:, span]] for span in HALVES]
    rows = "".join(f">a{n}\tb{n}\n{first}{second}\n" for n, (first, second) in enumerate(zip(*parts, strict=True)))
    (folder / "x.a3m").write_text(f"#58,68\t1,1\n{rows}")
    for name, part, order in zip("ab", parts, (1, -1), strict=True):
        hits = [f">hit{n} OX={n}\n{row}\n" for n, row in enumerate(part)][1:]
        (folder / f"{name}.a3m").write_text(f">{name}\n{part[0]}\n" + "".join(hits[::order]))
    crystal, model = gemmi.read_structure(str(example.pdb)), gemmi.Model(1)
    for name, span in zip("XY", HALVES, strict=True):
        chain = model.add_chain(gemmi.Chain(name))
        chain.append_residues([each for each in crystal[0][0] if span.start < each.seqid.num <= span.stop])
    (structure := gemmi.Structure()).add_model(model)
    structure.write_pdb(str(folder / "native.pdb"))
    target = rawmsa_plugin.read_target(folder / "x.a3m")
    rawmsa_plugin.save_prediction(prediction := rawmsa_plugin.predict(target), folder / "x.npz")
    return SimpleNamespace(folder=folder, target=target, prediction=prediction, residues=np.r_[HALVES])
