"""The default trust model: an ordinal regression per block, in which the earlier ratings carry over.

The hidden scale is cut at 1.5 and 4.5, and at two fitted places between, so every weight is in rating points.
"""

from functools import cached_property
from itertools import product
from typing import ClassVar, Literal

import numpy as np
from scipy.special import expit, ndtri
lazy from scipy.optimize import approx_fprime, minimize

from trustsim.game import ACTS, BLOCK_STEPS, BLOCKS, POINTS, RATINGS, REACTIONS, SUGGESTION, Act, Game, Games, typical
from trustsim.likelihood import FAR, logistic_between
from trustsim.records import Array, Record
from trustsim.users import TRAITS, standardise

# Advice is any proactive act, or a suggestion that was asked for. Points lost in spite of it cost the most trust.
_SIGNALS = (*REACTIONS, "advice", "points lost after advice")

# The features in order, each with the deviation of its normal prior. Acts are hardly shrunk: they are to be measured.
_PRIORS = {
    **dict.fromkeys(ACTS[1:], 3.0),
    **{f"block {block + 1}": 3.0 for block in range(BLOCKS)},
    **{trait: 0.3 if trait == "trust_propensity" else 0.05 for trait in TRAITS},
    **{f"{trait}, first block": 0.3 if trait == "trust_propensity" else 0.05 for trait in TRAITS},
    **{f"{signal} in the block": 0.2 for signal in _SIGNALS},
    **{f"{signal} before the block": 0.05 for signal in _SIGNALS},
    "last rating": 1.0,
    "mean of earlier ratings": 1.0,
}
_CARRIED = 2
_LAST_AND_MEAN = {n: np.array([np.eye(n)[-1], np.full(n, 1 / n)]) for n in range(1, BLOCKS)}
_PLACES = len(ACTS) ** np.arange(BLOCK_STEPS)[::-1]  # Numbers a run of three acts.
_THIRDS = np.full(BLOCK_STEPS, 1 / BLOCK_STEPS)


class ActEffect(Record):
    """What one act adds to its block's rating, against no act, with a 95 % interval."""

    estimate: float
    low: float
    high: float

    @property
    def found(self) -> bool:
        return self.low > 0 or self.high < 0


class OrdinalSettings(Record):
    kind: Literal["ordinal"] = "ordinal"
    # `found` simulates only the effects whose interval leaves out zero, so that no agent learns to exploit noise.
    act_effects: Literal["found", "all"] = "found"

    def fit(self, games: Games, game: Game) -> Ordinal:
        means = typical(_signals(game, games, slice(None)), games.acts)
        blocks = _Blocks(_by_acts(means), game, games)
        features = np.stack(
            [np.vstack([blocks.features(block), *_carried(games.ratings[:block])]) for block in range(BLOCKS)],
            axis=1,
        )
        priors = np.array(list(_PRIORS.values()))
        values, errors = _maximise(features, games.ratings, priors)
        effects = {
            act: ActEffect(estimate=value, low=value - margin, high=value + margin)
            for act, value, margin in zip(ACTS[1:], values, ndtri(0.975) * errors, strict=False)
        }
        if self.act_effects == "found":
            features[: len(effects)] *= np.array([effect.found for effect in effects.values()])[:, None, None]
            values, _ = _maximise(features, games.ratings, priors)
        weights, log_scales, cuts = _unpack(values.round(6))
        return Ordinal(
            settings=self, typical=means, weights=weights, scales=np.exp(log_scales), cuts=cuts, effects=effects
        )


class Ordinal(Record):
    steps_per_rating: ClassVar[int] = BLOCK_STEPS

    settings: OrdinalSettings
    typical: Array
    weights: Array
    scales: Array  # Of each block's noise.
    cuts: Array
    effects: dict[Act, ActEffect]

    @cached_property
    def by_acts(self) -> np.ndarray:
        return _by_acts(self.typical)

    def raters(self, game: Game, games: Games, rng: np.random.Generator) -> OrdinalRaters:
        return OrdinalRaters(self, game, games, rng)

    def without_act_effects(self) -> Ordinal:
        return self.model_copy(update={"weights": self.weights * (np.arange(len(self.weights)) >= len(self.effects))})

    def best_guess(self, game: Game, games: Games) -> np.ndarray:
        """Each block's rating, from the game up to its end and none of the user's ratings: (block, user)."""
        blocks = _Blocks(self.by_acts, game, games)
        drives = [self.drive(blocks, block) for block in range(BLOCKS)]
        return np.array([self.expected(drives[: block + 1]) for block in range(BLOCKS)]).round().astype(int)

    def drive(self, blocks: _Blocks, block: int) -> np.ndarray:
        """Where a block leaves each user on the hidden scale, before their earlier ratings and chance."""
        return self.weights[:-_CARRIED].dot(blocks.features(block)) + 3.0

    def carry(self, earlier: np.ndarray) -> np.ndarray:
        return self.weights[-_CARRIED:].dot(_carried(earlier))

    def expected(self, drives: list[np.ndarray]) -> np.ndarray:
        """The mean of the last block's rating, over every course that the earlier ratings could have taken."""
        courses, chances = np.zeros((0, 1)), np.ones((1, len(drives[0])))
        for block, drive in enumerate(drives):
            centres = drive + self.carry(courses)[:, None]
            above = expit((centres - self.cuts[:, None, None]) / self.scales[block])
            if block < len(drives) - 1:
                chances = (-np.diff(above, axis=0, prepend=1, append=0) * chances).reshape(-1, len(drive))
                courses = np.vstack([np.tile(courses, len(RATINGS)), RATINGS.repeat(courses.shape[1])])
        return 1 + (above.sum(axis=0) * chances).sum(axis=0)


class OrdinalRaters:
    def __init__(self, model: Ordinal, game: Game, games: Games, rng: np.random.Generator) -> None:
        self._model, self._games, self._rng = model, games, rng
        self._blocks = _Blocks(model.by_acts, game, games)
        self._drives: list[np.ndarray] = []

    def rate(self, step: int, shift: np.ndarray | float) -> np.ndarray:
        model, block = self._model, step // BLOCK_STEPS
        drive = model.drive(self._blocks, block) + shift
        self._drives.append(drive)
        noise = self._rng.logistic(scale=model.scales[block], size=len(drive))
        return 1 + model.cuts.searchsorted(drive + model.carry(self._games.ratings[:block]) + noise)

    def estimate(self) -> np.ndarray:
        return self._model.expected(self._drives).round().astype(int)


class _Blocks:
    """Gives the features of each block in turn, reading no step beyond it."""

    def __init__(self, by_acts: np.ndarray, game: Game, games: Games) -> None:
        self._by_acts, self._game, self._games = by_acts, game, games
        self._traits = standardise(games.traits)
        self._no_traits = np.zeros_like(self._traits)
        self._before = np.zeros((len(_SIGNALS), len(games)))

    def features(self, block: int) -> np.ndarray:
        steps = slice(block * BLOCK_STEPS, (block + 1) * BLOCK_STEPS)
        settled = self._by_acts[block].take(_PLACES.dot(self._games.acts[steps]), axis=1)
        # Signals count against what is typical of the acts, so an act's own weight is its whole effect.
        surprise = _THIRDS.dot(_signals(self._game, self._games, steps).reshape(BLOCK_STEPS, -1))
        surprise = surprise.reshape(len(_SIGNALS), -1) - settled[-len(_SIGNALS) :]
        first = self._no_traits if block else self._traits
        features = np.concatenate([settled[: -len(_SIGNALS)], self._traits, first, surprise, self._before])
        self._before += (surprise - self._before) / (block + 1.0)
        return features


def _by_acts(means: np.ndarray) -> np.ndarray:
    """For each block and each run of three acts: the count of each act, which block it is, and the typical signals."""
    given = np.eye(len(ACTS))[list(product(range(len(ACTS)), repeat=BLOCK_STEPS))]
    counts = np.tile(given.sum(axis=1).T[1:], (BLOCKS, 1, 1))
    which = np.eye(BLOCKS)[..., None].repeat(len(given), axis=2)
    expected = np.einsum("bska,rsa->bkr", means.reshape(BLOCKS, BLOCK_STEPS, -1, len(ACTS)), given) / BLOCK_STEPS
    return np.concatenate([counts, which, expected], axis=1)


def _signals(game: Game, games: Games, steps: slice) -> np.ndarray:
    reactions = games.reactions[steps]
    advised = np.logical_or(games.acts[steps], reactions[:, SUGGESTION])[:, None]
    lost = advised * (1.0 - reactions[:, POINTS, None] / np.maximum(game.most_points[steps, None, None], 1e-9)) * 2.0
    return np.concatenate([game.scaled(reactions), advised, lost], axis=1)


def _carried(earlier: np.ndarray) -> np.ndarray:
    if not len(earlier):
        return np.zeros((_CARRIED, earlier.shape[1]))
    return _LAST_AND_MEAN[len(earlier)].dot(earlier) - 3.0


def _unpack(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights, each block's log scale, and the cuts. Only the first block, with no past, has its own scale."""
    first, later, second_cut, third_cut = values[-4:]
    log_scales = np.array([first] + [later] * (BLOCKS - 1)) - 1
    return values[:-4], log_scales, np.array([1.5, 2.5 + second_cut, 3.5 + third_cut, 4.5])


def _maximise(features: np.ndarray, ratings: np.ndarray, priors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The most probable parameters, and their standard errors with each user as one cluster."""
    precision = np.concatenate([priors, [1, 1, 0.2, 0.2]]) ** -2.0

    def by_user(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, log_scales, cuts = _unpack(values)
        edges = np.array([-FAR, *cuts, FAR])
        centres = 3 + np.tensordot(weights, features, 1)
        rated = logistic_between(edges[ratings - 1], edges[ratings], centres, log_scales[:, None])
        lower, upper, centre, scale = np.array(rated[1:]) / rated.probability
        by_cut = [(upper * (ratings == below) + lower * (ratings == below + 1)).sum(axis=0) for below in (2, 3)]
        scores = np.vstack([np.einsum("fbu,bu->fu", features, centre), scale[0], scale[1:].sum(axis=0), *by_cut])
        return np.log(rated.probability).sum(), scores

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        fit, scores = by_user(values)
        return precision @ values**2 / 2 - fit, precision * values - scores.sum(axis=1)

    bounds = [(None, None)] * (len(priors) + 2) + [(-0.9, 0.49), (-0.49, 0.9)]
    options = {"ftol": 1e-12, "maxcor": 40}
    best = minimize(loss, np.zeros(len(precision)), jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    inverse = np.linalg.inv(approx_fprime(best, lambda values: loss(values)[1], 1e-6))
    errors = np.sqrt(((inverse @ by_user(best)[1]) ** 2).sum(axis=1))
    # The data say nothing about an act that was never given, and then the prior is all that is known.
    return best, np.where(errors > 0, errors, precision**-0.5)
