"""Every hook. A provider is a pluggy plugin, named by its entry point in the group ``rawmsa``.

The host calls a feature or restraint hook on the one provider that it chose by name, so the order of registration
decides nothing. Any plugin's hook wrappers fire around that call. An implementation may leave out arguments that it
does not use, and may be called from several threads.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import pluggy

from rawmsa_hooks.alignment import Alignment
from rawmsa_hooks.arrays import Feature
from rawmsa_hooks.errors import InputError
from rawmsa_hooks.features import Accessibility, Contacts, Disorder, SecondaryStructure, Topology
from rawmsa_hooks.formats import ExportFormat
from rawmsa_hooks.prediction import Prediction
from rawmsa_hooks.restraints import Restraints, Selection
from rawmsa_hooks.target import Target

PROJECT = "rawmsa"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How the host wants features computed. None leaves the choice to the provider.

    Attributes
    ----------
    device
        ``cpu``, ``cuda`` or ``cuda:N``.
    max_rows
        The most alignment rows to use.
    known
        What the user knows of the target that the hook is given. A provider may steer its contacts by it.
    hints
        Another provider's contacts of that target, which are a second opinion and no measurement.

    Examples
    --------
    >>> Settings(device="cpu").max_rows is None
    True
    """

    device: str | None = None
    max_rows: int | None = None
    known: Restraints | None = None
    hints: Contacts | None = None

    def __post_init__(self) -> None:
        if self.max_rows is not None and self.max_rows < 1:
            raise InputError(f"max_rows must be 1 or more, not {self.max_rows}")

    def within(self, *spans: slice) -> "Settings":
        """The settings for these chains of a complex. Hints are for single chains, and are dropped."""
        return replace(self, known=self.known and self.known.within(*spans), hints=None)


# Features: an alignment goes in.


@hookspec(firstresult=True)
def rawmsa_secondary_structure(alignment: Alignment, settings: Settings) -> SecondaryStructure | None:
    """Predict the query's secondary structure. Fires when a host asks this provider for ``ss``."""


@hookspec(firstresult=True)
def rawmsa_accessibility(alignment: Alignment, settings: Settings) -> Accessibility | None:
    """Predict the query's relative solvent accessibility. Fires when a host asks this provider for ``rsa``."""


@hookspec(firstresult=True)
def rawmsa_contacts(alignment: Alignment, settings: Settings) -> Contacts | None:
    """Predict the query's contacts. Fires when a host asks this provider for ``contacts``."""


@hookspec(firstresult=True)
def rawmsa_disorder(alignment: Alignment, settings: Settings) -> Disorder | None:
    """Predict the query's intrinsic disorder. Fires when a host asks this provider for ``disorder``."""


@hookspec(firstresult=True)
def rawmsa_topology(alignment: Alignment, settings: Settings) -> Topology | None:
    """Predict the query's signal peptide and membrane segments. Fires when a host asks for ``topology``."""


@hookspec(firstresult=True)
def rawmsa_features(alignment: Alignment, settings: Settings, wanted: tuple[str, ...]) -> Mapping[str, Feature] | None:
    """Predict several features in one pass. This is optional, for providers whose features share their work.

    It fires first, with the names of all the features that the host wants of this provider. What it returns stands in
    for the provider's answers to the hooks above, whose wrappers still fire. The hooks are called for the rest.
    """


@hookspec(firstresult=True)
def rawmsa_interface(target: Target, settings: Settings) -> Contacts | None:
    """Predict contacts over the two joined chains of `target`. The host uses only those between the chains.

    It fires for each two chains of a complex, on the provider of ``contacts``. The hooks above see one chain at a time.
    """


# Delivery: a prediction goes in.


@hookspec(firstresult=True)
def rawmsa_restraints(prediction: Prediction, selection: Selection) -> Restraints | None:
    """Turn a prediction, from any providers, into restraints. Fires when a host asks this provider for them."""


@hookspec
def rawmsa_export_formats() -> Iterable[ExportFormat] | None:
    """List the formats that this plugin writes. Fires on every plugin when a host looks a format up."""
