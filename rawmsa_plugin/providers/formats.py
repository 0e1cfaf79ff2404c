"""The export hook: every module of `rawmsa_plugin.export` that has a tuple named FORMATS contributes those."""

import pkgutil
from functools import cache
from importlib import import_module

from rawmsa_hooks import ExportFormat, hookimpl
from rawmsa_plugin import export


@hookimpl
def rawmsa_export_formats() -> tuple[ExportFormat, ...]:
    return _all_formats()


@cache
def _all_formats() -> tuple[ExportFormat, ...]:
    modules = [import_module(f"{export.__name__}.{each.name}") for each in pkgutil.iter_modules(export.__path__)]
    return tuple(each for module in modules for each in getattr(module, "FORMATS", ()))
