"""Sums from which the scores of any set of proteins can be pooled."""

from dataclasses import dataclass, field

import numpy as np

from rawmsa_hooks.scales import Floats

CALIBRATION_BINS = 10
RANKING_BINS = 2000


@dataclass
class Scores:
    """Sums from which any set of proteins can be pooled.

    `shares` holds a numerator and a denominator for each score. `moments` holds, for RSA values x and y, the sums of
    1, x, y, xx, yy and xy. `calibration` holds, for each tenth of probability, the count, the summed probability and
    the number that came true. `ranking` holds the counts of ordered and disordered residues by predicted disorder.
    """

    shares: dict[str, tuple[float, float]] = field(default_factory=dict)
    moments: Floats | None = None
    ranking: Floats | None = None
    calibration: dict[str, Floats] = field(default_factory=dict)

    def count(self, name: str, hits: np.ndarray) -> None:
        """Add a score that is pooled over residues."""
        self.shares[name] = float(hits.sum()), len(hits)

    def calibrate(self, name: str, probability: Floats, hits: np.ndarray) -> None:
        """Add claims and their outcomes."""
        bins = np.minimum(probability * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
        self.calibration[name] = np.array([np.bincount(bins, x, CALIBRATION_BINS) for x in (None, probability, hits)])


def moments_of(x: Floats, y: Floats) -> Floats:
    """The sums that `correlation_from` needs."""
    x, y = x.astype(float), y.astype(float)
    return np.array([len(x), x.sum(), y.sum(), x @ x, y @ y, x @ y])


def correlation_from(moments: Floats) -> Floats:
    """Pearson's r from ... x 6 sums; NaN where either side is constant."""
    n, x, y, xx, yy, xy = np.moveaxis(moments, -1, 0)
    spread = (n * xx - x * x) * (n * yy - y * y)
    return (n * xy - x * y) / np.sqrt(np.where(spread > 1e-9, spread, np.nan))


def correlation(x: Floats, y: Floats) -> float:
    """Pearson's r."""
    return float(correlation_from(moments_of(x, y)))


def ranking_of(probability: Floats, is_true: np.ndarray) -> Floats:
    """The counts that `auc_from` needs: of false and of true cases, by probability in fine bins."""
    bins = np.minimum(probability * RANKING_BINS, RANKING_BINS - 1).astype(int)
    return np.array([np.bincount(bins, cases, RANKING_BINS) for cases in (~is_true, is_true)])


def auc_from(ranking: Floats) -> Floats:
    """The area under the ROC curve from ... x 2 x bins counts; NaN where either class is absent."""
    false, true = ranking[..., 0, :], ranking[..., 1, :]
    pairs = false.sum(-1) * true.sum(-1)
    return (true * (false.cumsum(-1) - false / 2)).sum(-1) / np.where(pairs > 0, pairs, np.nan)
