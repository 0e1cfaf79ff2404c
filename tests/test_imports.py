import pytest


@pytest.mark.parametrize(
    ("code", "barred"),
    [
        ("import rawmsa_hooks", "torch rawmsa_plugin biotite scipy"),
        ("import rawmsa_plugin", "torch biotite mdtraj"),
        ("from rawmsa_plugin.cli.main import main; main(['providers'])", "torch biotite"),
        (
            "from rawmsa_plugin.cli import main as m\nfor name in m.COMMANDS: __import__('rawmsa_plugin.cli.' + name)",
            "torch",
        ),
        ("import rawmsa_plugin.training.trainer, rawmsa_plugin.cli.train", "biotite mdtraj"),
    ],
)
def test_stays_light(python, code, barred):
    loaded = python("-c", f"import sys\n{code}\nprint(*sys.modules)").split()
    assert not set(barred.split()) & set(loaded)
