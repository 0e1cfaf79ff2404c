"""Name the extra to install when an optional package is missing."""

from importlib.util import find_spec

from rawmsa_hooks import RawMsaError

_EXTRA_OF = {
    "distributed": "dask",
    "matplotlib": "plots",
    "openmm": "openmm",
    "pyhmmer": "search",
    "transformers": "language-model",
}


class MissingExtraError(RawMsaError, ImportError):
    """An optional package is needed and is not installed."""


def require(package: str) -> None:
    """Call before importing an optional package."""
    if find_spec(package) is None:
        command = f'pip install ".[{_EXTRA_OF[package]}]"'
        raise MissingExtraError(f"this needs {package}; in the rawmsa-plugin checkout, run: {command}")
