"""How well predictions match held-out ads, by the paper's measures."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from sklearn.metrics import ndcg_score


@dataclass(frozen=True)
class Quality:
    mae: float
    mape: float
    ndcg_10: float
    ndcg_50: float
    spearman: float
    kendall: float
    pearson: float


def quality(actual: np.ndarray, predicted: np.ndarray) -> Quality:
    """Both are above zero. A prediction that never varies has a correlation of zero."""
    error = np.abs(predicted - actual)
    varies = min(np.ptp(actual), np.ptp(predicted)) > 1e-9 * actual.mean()
    return Quality(
        float(error.mean()),
        float((error / actual).mean()),
        *(float(ndcg_score([actual], [predicted], k=k)) for k in (10, 50)),
        *(
            float(test(actual, predicted).statistic) if varies else 0.0
            for test in (stats.spearmanr, stats.kendalltau, stats.pearsonr)
        ),
    )
