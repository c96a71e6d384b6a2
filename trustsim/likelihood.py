"""The likelihood that ratings and durations share: a logistic variable, seen only to lie between two edges."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

FAR = 1e3  # An edge that stands for infinity, and keeps gradients finite.


class Between(NamedTuple):
    """A probability, and its derivatives."""

    probability: np.ndarray
    by_lower: np.ndarray
    by_upper: np.ndarray
    by_centre: np.ndarray
    by_log_scale: np.ndarray


def logistic_between(lower: np.ndarray, upper: np.ndarray, centre: np.ndarray, log_scale: np.ndarray) -> Between:
    precision = np.exp(-np.clip(log_scale, -20, 20))
    start, end = (lower - centre) * precision, (upper - centre) * precision
    below, within = expit(start), expit(end)
    at_start, at_end = below * (1 - below), within * (1 - within)
    return Between(
        probability=within - below + 1e-12,
        by_lower=-at_start * precision,
        by_upper=at_end * precision,
        by_centre=(at_start - at_end) * precision,
        by_log_scale=at_start * start - at_end * end,
    )
