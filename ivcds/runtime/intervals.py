"""95 % intervals by resampling, for any score that is a function of summed counts."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 2000


def resampled_totals(counts: ArrayLike) -> NDArray[np.float64]:
    """Column sums of each bootstrap resample of the rows.

    The seed is fixed, so tables with the same rows in the same order get the same resamples, and can be paired.
    """
    rows = np.asarray(counts, dtype=np.float64)
    random = np.random.default_rng(0)
    draws = (np.bincount(random.integers(len(rows), size=len(rows)), minlength=len(rows)) for _ in range(RESAMPLES))
    return np.stack([times_drawn @ rows for times_drawn in draws])


def interval(resampled: ArrayLike) -> tuple[float, float]:
    low, high = np.percentile(np.asarray(resampled), [2.5, 97.5])
    return float(low), float(high)
