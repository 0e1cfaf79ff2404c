"""Run providers over labelled chains."""

from collections.abc import Iterable
from typing import Any

from rawmsa_hooks import InputError, Prediction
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


def evaluate(predictor: Predictor, chains: Iterable[Chain]) -> dict[str, Any]:
    """Predict each chain through the hooks, and return the summary of its scores."""
    proteins = [score_chain(predictor.predict_chain([chain.alignment]), chain) for chain in chains]
    if not proteins:
        raise InputError("there is no chain to evaluate on")
    return {"providers": predictor.plan} | summarise(proteins)
