"""A regression in which each user has one of a few hidden habits, and keeps it for the whole game."""

from collections.abc import Callable

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax
lazy from scipy.optimize import minimize

from trustsim.behavior.history import FEATURES
from trustsim.likelihood import logistic_between
from trustsim.records import Array, Record

# From outputs (habit, output, step, user) to the answers' probabilities (habit, step, user) and their logs' gradient.
type Likelihood = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class Regression(Record):
    habit_shares: Array
    weights: Array  # (habit, output, feature)

    def probabilities(self, features: np.ndarray, likelihood: Likelihood) -> np.ndarray:
        """Each answer's probability, with the habit inferred from the user's earlier answers alone: (step, user)."""
        given_habit, _ = likelihood(np.tensordot(self.weights, features, 1))
        logs = np.log(given_habit)
        belief = softmax(np.log(self.habit_shares)[:, None, None] + logs.cumsum(axis=1) - logs, axis=0)
        return (belief * given_habit).sum(axis=0)


class Design:
    """Says how parameters make up a regression's weights. Each has a normal prior, whose deviation is `prior`."""

    def __init__(self, habits: int, outputs: int) -> None:
        self.fixed = np.zeros((habits, outputs, FEATURES))
        self._terms: list[np.ndarray] = []
        self._priors: list[float] = []
        self._starts: list[float] = []

    def add(self, shape: np.ndarray, rows: slice | list[int], prior: float, by_habit: bool = False) -> None:
        """A parameter for each feature in `rows`, which moves the outputs in the proportions of `shape`."""
        for row in np.arange(FEATURES)[rows]:
            self.tie(np.asarray(shape)[:, None], [row], prior, by_habit)

    def tie(self, pattern: np.ndarray, rows: slice | list[int], prior: float, by_habit: bool = False) -> None:
        """One parameter for a whole pattern of (output, feature) weights, or one for each habit."""
        habits = len(self.fixed)
        # Habits that started alike would stay alike.
        starts = np.linspace(-prior, prior, habits) / 2 if by_habit and habits > 1 else [0]
        for habit, start in enumerate(starts):
            term = np.zeros_like(self.fixed)
            (term[habit] if by_habit else term)[..., rows] = pattern
            self._terms.append(term)
            self._priors.append(prior)
            self._starts.append(start)

    def fit(self, features: np.ndarray, likelihood: Likelihood) -> Regression:
        """The most probable parameters, with every user's habit summed out."""
        habits, outputs, _ = self.fixed.shape
        _, steps, users = features.shape
        terms, priors = np.array(self._terms), np.array(self._priors)
        used = terms.any(axis=(0, 1, 2)) | self.fixed.any(axis=(0, 1))
        rows = features[used].reshape(used.sum(), -1)
        basis, fixed = terms[..., used].reshape(len(terms), -1), self.fixed[..., used].ravel()
        # The search runs in units in which the curvature is roughly 1 in every direction, and so ends in few steps.
        spread = (terms[..., used] @ (rows @ rows.T)).reshape(len(terms), -1) @ basis.T
        units = np.linalg.inv(np.linalg.cholesky(spread * 0.1 / habits + np.diag(priors**-2.0))).T
        share_unit = 2 / np.sqrt(users)

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            values, log_shares = units @ point[habits:], log_softmax(point[:habits] * share_unit)
            weights = (fixed + values @ basis).reshape(habits * outputs, -1)
            probability, gradient = likelihood((weights @ rows).reshape(habits, outputs, steps, users))
            joint = np.log(probability).sum(axis=1) + log_shares[:, None]
            total = logsumexp(joint, axis=0)
            belief = np.exp(joint - total)
            by_weight = (gradient * belief[:, None, None]).reshape(habits * outputs, -1) @ rows.T
            by_value = values / priors**2 - basis @ by_weight.ravel()
            # One imagined user of each habit keeps every share above zero.
            by_share = (users + habits) * np.exp(log_shares) - belief.sum(axis=1) - 1
            penalty = np.sum((values / priors) ** 2) / 2 - log_shares.sum()
            return penalty - total.sum(), np.concatenate([by_share * share_unit, by_value @ units])

        start = np.concatenate([np.zeros(habits), np.linalg.solve(units, self._starts)])
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 300, "ftol": 1e-7}).x
        weights = self.fixed + np.tensordot(units @ best[habits:], terms, 1)
        return Regression(habit_shares=softmax(best[:habits] * share_unit), weights=weights.round(6))


def choice_likelihood(chosen: np.ndarray, options: int) -> Likelihood:
    """The outputs are the options' log-odds."""
    indicator = (chosen == np.arange(options)[:, None, None]).astype(float)

    def likelihood(outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = softmax(outputs, axis=1)
        return (shares * indicator).sum(axis=1) + 1e-300, indicator - shares

    return likelihood


def mixture_likelihood(lower: np.ndarray, upper: np.ndarray) -> Likelihood:
    """The outputs are the log-odds, then the centres, then the log scales of a mixture of logistics."""

    def likelihood(outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        odds, centres, log_scales = np.split(outputs, 3, axis=1)
        shares, parts = softmax(odds, axis=1), logistic_between(lower, upper, centres, log_scales)
        probability = (shares * parts.probability).sum(axis=1, keepdims=True)
        weight = shares / probability
        gradient = [weight * parts.probability - shares, weight * parts.by_centre, weight * parts.by_log_scale]
        return probability[:, 0], np.concatenate(gradient, axis=1)

    return likelihood
