"""Pool proteins' scores, with bootstrap intervals, overall and by effective depth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import rankdata

from rawmsa_hooks.scales import Floats
from rawmsa_plugin.evaluation.sums import Scores, auc_from, correlation, correlation_from

DEPTH_BANDS = {"under 10": (0, 10), "10 to 100": (10, 100), "100 or more": (100, np.inf)}
_RESAMPLES = 1000


@dataclass(frozen=True, kw_only=True)
class Scored:
    """One protein's scores, and what the provider expected of its Q3 and its long-range top-L precision."""

    id: str
    length: int
    effective_depth: float
    scores: Scores
    expected: dict[str, float]


def _pooled(proteins: Sequence[Scored], counts: Floats) -> dict[str, Floats]:
    """Each score in percent, for each row of `counts`: how often each protein is drawn."""
    pooled = {}
    for name in dict.fromkeys(name for each in proteins for name in each.scores.shares):
        numerator, denominator = (counts @ np.array([each.scores.shares.get(name, (0, 0)) for each in proteins])).T
        pooled[name] = 100 * numerator / np.where(denominator > 0, denominator, np.nan)
    for name, key, score_from in (("RSA_r", "moments", correlation_from), ("disorder_AUC", "ranking", auc_from)):
        places = [place for place, each in enumerate(proteins) if getattr(each.scores, key) is not None]
        if places:
            sums = np.array([getattr(proteins[place].scores, key) for place in places])
            pooled[name] = 100 * score_from(np.tensordot(counts[:, places], sums, 1))
    return pooled


def _number(value: float) -> float | None:
    return round(float(value), 3) if np.isfinite(value) else None


def _calibration(table: Floats) -> dict[str, Any]:
    count, claimed, true = table

    def error(bins: slice) -> float | None:
        return _number(np.abs(claimed - true)[bins].sum() / count[bins].sum()) if count[bins].any() else None

    return {
        "error": error(slice(None)),
        "error_from_0.1": error(slice(1, None)),
        "true_from_0.9": _number(true[-1] / count[-1]) if count[-1] else None,
        "bins": [{"count": int(n), "claimed": _number(p / n), "true": _number(t / n)} for n, p, t in table.T if n],
    }


def _group(proteins: Sequence[Scored]) -> dict[str, Any]:
    size = len(proteins)
    resampled = _pooled(
        proteins, np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES).astype(float)
    )
    scores = {}
    for name, (mean,) in _pooled(proteins, np.ones((1, size))).items():
        if np.isfinite(mean):
            low, high = np.nanpercentile(resampled[name], [2.5, 97.5])
            scores[name] = {"mean": _number(mean), "low": _number(low), "high": _number(high)}
    calibration = {}
    for name in dict.fromkeys(name for each in proteins for name in each.scores.calibration):
        tables = [each.scores.calibration[name] for each in proteins if name in each.scores.calibration]
        calibration[name] = _calibration(np.sum(tables, axis=0))
    return {"proteins": size, "scores": scores, "calibration": calibration}


def summarise(proteins: Sequence[Scored]) -> dict[str, Any]:
    """Return what ``rawmsa evaluate`` writes as JSON."""
    rows = []
    for each in proteins:
        own = {name: _number(value) for name, (value,) in _pooled([each], np.ones((1, 1))).items()}
        expected = {f"expected_{name}": _number(100 * value) for name, value in each.expected.items()}
        rows.append(
            {"id": each.id, "length": each.length, "effective_depth": _number(each.effective_depth)} | own | expected
        )
    tracking = {}
    for name in dict.fromkeys(name for each in proteins for name in each.expected):
        pairs = [(row[name], row[f"expected_{name}"]) for row in rows if row.get(name) is not None]
        if pairs:
            tracking[name] = _number(correlation(*rankdata(pairs, axis=0).T))
    bands = {
        name: [each for each in proteins if low <= each.effective_depth < high]
        for name, (low, high) in DEPTH_BANDS.items()
    }
    return {
        "all": _group(proteins),
        "by_effective_depth": {name: _group(members) for name, members in bands.items() if members},
        "reliability_rank_correlation": tracking,
        "by_protein": rows,
    }
