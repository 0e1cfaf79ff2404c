"""Run providers over labelled chains."""

from collections.abc import Iterable
from typing import Any

from rawmsa_hooks import InputError, Prediction
from rawmsa_plugin.datasets.annotations import NOTATIONS
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.evaluation.scores import score
from rawmsa_plugin.evaluation.summary import Scored, summarise
from rawmsa_plugin.msa.rows import distinct_rows, diverse_rows
from rawmsa_plugin.msa.similarity import effective_depth
from rawmsa_plugin.msa.tokens import tokenize
from rawmsa_plugin.predicting.predictor import Predictor

_ROWS_FOR_DEPTH = 2048


def score_chain(prediction: Prediction, chain: Chain) -> Scored:
    """Score one prediction. The effective depth is the alignment's own, so it is the same for every provider."""
    expected = {"Q3": prediction.ss, "long_L": prediction.contacts}
    return Scored(
        id=chain.id,
        length=chain.alignment.length,
        effective_depth=effective_depth(
            diverse_rows(distinct_rows(tokenize(chain.alignment.letters)), _ROWS_FOR_DEPTH)
        ),
        scores=score(prediction, chain),
        expected={name: feature.reliability for name, feature in expected.items() if feature},
    )


def _has_labels(chain: Chain, feature: str) -> bool:
    return bool(getattr(chain, feature)) if feature in NOTATIONS else bool(chain.observed.any())


def evaluate(predictor: Predictor, chains: Iterable[Chain]) -> dict[str, Any]:
    """Predict what each chain has labels for through the hooks, and return the summary of its scores."""
    proteins = []
    for chain in chains:
        labelled = [name for name in predictor.plan if _has_labels(chain, name)]
        if labelled:
            proteins.append(
                score_chain(predictor.predict_chain([chain.alignment], predictor.settings, labelled), chain)
            )
    if not proteins:
        raise InputError("no chain has labels for these features")
    return {"providers": predictor.plan} | summarise(proteins)
