"""Every public name has a docstring with an example, and every example runs."""

import doctest
import inspect
import pkgutil
from importlib import import_module

import pytest

import rawmsa_hooks
import rawmsa_plugin

PUBLIC = {name: getattr(rawmsa_plugin, name) for name in rawmsa_plugin.__all__}
MODULES = {inspect.getmodule(each) for each in PUBLIC.values()}
MODULES |= {import_module(f"rawmsa_hooks.{each.name}") for each in pkgutil.iter_modules(rawmsa_hooks.__path__)}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_function_is_documented(name):
    assert "Parameters\n" in PUBLIC[name].__doc__
    assert ">>>" in PUBLIC[name].__doc__


@pytest.mark.parametrize("module", sorted(MODULES, key=lambda each: each.__name__), ids=lambda each: each.__name__)
def test_the_examples_run(module, root, tmp_path, monkeypatch):
    for name in ("examples", "tests"):
        (tmp_path / name).symlink_to(root / name)
    monkeypatch.chdir(tmp_path)
    assert doctest.testmod(module, extraglobs=PUBLIC).failed == 0
