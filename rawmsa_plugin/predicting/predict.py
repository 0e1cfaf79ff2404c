"""`predict`: a host like any other, which picks providers by name and averages them."""

import logging
from collections.abc import Sequence
from typing import Any

from rawmsa_hooks import Host, Prediction
from rawmsa_plugin.measurements.gathering import Given
from rawmsa_plugin.msa.reading import Source, is_list_of_sources, read_target
from rawmsa_plugin.predicting.plan import Models
from rawmsa_plugin.predicting.predictor import Choices, Predictor

logger = logging.getLogger(__name__)


def predict(
    alignment: "Source | Sequence[Source]",
    *,
    only: str | Sequence[str] | None = None,
    model: Models = None,
    device: str | None = None,
    max_rows: int | None = None,
    query: str | None = None,
    restraints: Given = None,
    template: Given = None,
    language_model: str | None = None,
    host: Host | None = None,
) -> Prediction:
    """Predict the features of an alignment's query, or of a complex's chains and the contacts between them.

    Parameters
    ----------
    alignment
        Anything that `read_target` takes or `pair` returns; or a list of one query's alignments, to average over.
    only
        The features to predict, among ``ss``, ``rsa``, ``contacts``, ``disorder`` and ``topology``. By default, all
        that the model offers.
    model
        A provider's name or a checkpoint's path; a list of them, to average; or a mapping from features to them.
        The default is ``joint``, or ``joint-quick`` if `only` leaves contacts out.
    device
        ``cpu``, ``cuda`` or ``cuda:N``. By default CUDA if present, else the CPU.
    max_rows
        The most rows to use.
    query
        The name of the query's row, if it is not the first.
    restraints
        Known distances that steer the prediction, which remembers them: one or more files, or `Restraints`.
    template
        One or more structures of parts of the target, or of homologues.
    language_model
        An ESM-2 model's name or folder, or any provider of contacts. Its contacts help a shallow alignment.
    host
        A host with providers of your own registered.

    Returns
    -------
    Prediction
        Its cautions are also logged.

    Examples
    --------
    >>> prediction = predict("examples/data/csde.a3m", only="ss,rsa")
    >>> prediction.ss.states[87:99]
    'HHHHHHHHHHHH'
    >>> prediction.rsa.rsa.shape
    (147,)
    """
    choices = Choices(
        only=only,
        model=model,
        device=device and str(device),
        max_rows=max_rows,
        restraints=restraints,
        template=template,
        language_model=language_model and str(language_model),
    )
    predictor = Predictor(choices, host)
    sources: Any = alignment if is_list_of_sources(alignment) else [alignment]
    prediction = predictor.predict([read_target(each, query=query) for each in sources])
    for caution in prediction.cautions:
        logger.warning("%s: %s", prediction.name, caution)
    return prediction
