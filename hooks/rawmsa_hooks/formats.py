"""Export formats, and what they are given to write."""

from collections.abc import Callable
from dataclasses import dataclass

from rawmsa_hooks.alignment import Alignment
from rawmsa_hooks.prediction import Prediction
from rawmsa_hooks.restraints import Restraints


@dataclass(frozen=True, eq=False, kw_only=True)
class ExportRequest:
    """Everything that a format may write. The host fills in what the format `needs`."""

    prediction: Prediction
    restraints: Restraints | None = None
    alignment: Alignment | None = None


@dataclass(frozen=True, kw_only=True)
class ExportFormat:
    """One kind of output file.

    Attributes
    ----------
    name
        What users type after ``--format``.
    suffix
        The end of the file's name, with its dot.
    description
        One line for listings.
    needs
        What `render` reads, among ``ss``, ``rsa``, ``contacts``, ``restraints`` and ``alignment``.
    render
        Returns the file's content.
    """

    name: str
    suffix: str
    description: str
    needs: tuple[str, ...]
    render: Callable[[ExportRequest], str | bytes]
