"""Who plays: gender by its share, and every other trait from a truncated normal."""

from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np
from scipy.special import ndtr, ndtri
lazy from scipy.optimize import least_squares

from trustsim.records import Array, Record

Trait = Literal[
    "age",
    "technical_affinity",
    "trust_propensity",
    "expertise",
    "neuroticism",
    "extraversion",
    "openness",
    "agreeableness",
    "conscientiousness",
]
MEASURED: tuple[Trait, ...] = get_args(Trait)
TRAITS = (*MEASURED, "gender")
GENDER = TRAITS.index("gender")
GENDERS = ("male", "female", "other")
LIMITS: dict[str, tuple[int, int]] = {trait: (1, 120) if trait == "age" else (1, 5) for trait in MEASURED}
PAPER_AGES = (18, 60)


class Population(Record):
    """`paper` uses each trait's raw mean and deviation, independently, and rounds what it draws.

    `matched` picks normals that have the study's mean and deviation once truncated, and keeps the correlations.
    """

    kind: Literal["matched", "paper"]
    centre: Array
    spread: Array
    lowest: Array
    highest: Array
    mixing: Array  # Turns independent normal draws into correlated ones.
    gender_shares: Array

    @classmethod
    def fit(cls, traits: np.ndarray, kind: Literal["matched", "paper"]) -> Self:
        values = traits[:GENDER]
        centre, spread = values.mean(axis=1), np.maximum(values.std(axis=1), 1e-3)
        lowest, highest = np.array(list(LIMITS.values()), float).T
        mixing = np.eye(len(MEASURED))
        if kind == "paper":
            lowest[0], highest[0] = PAPER_AGES
        else:
            lowest[0], highest[0] = values[0].min(), values[0].max()
            scaled = (values - centre[:, None]) / spread[:, None]
            correlation = scaled @ scaled.T / values.shape[1] * 0.999
            np.fill_diagonal(correlation, 1)
            mixing = np.linalg.cholesky(correlation)
            centre, spread = np.array(list(map(_before_truncation, centre, spread, lowest, highest, strict=True))).T
        shares = np.bincount(traits[GENDER].astype(int), minlength=len(GENDERS)) / traits.shape[1]
        return cls(
            kind=kind, centre=centre, spread=spread, lowest=lowest, highest=highest, mixing=mixing, gender_shares=shares
        )

    @cached_property
    def _columns(self) -> np.ndarray:
        return np.array([self.centre, self.spread, self.lowest, self.highest])[..., None]

    def sample(self, users: int, rng: np.random.Generator) -> np.ndarray:
        """(trait, user)."""
        traits = np.empty((len(TRAITS), users))
        quantiles = ndtr(self.mixing @ rng.standard_normal((len(MEASURED), users)))
        traits[:GENDER] = truncated_normal(quantiles, *self._columns)
        traits[GENDER] = self.gender_shares[:-1].cumsum().searchsorted(rng.random(users))
        traits = traits.round(0 if self.kind == "paper" else 2)
        traits[0] = traits[0].round()
        return traits


def truncated_normal(
    quantiles: np.ndarray,
    centre: np.ndarray,
    spread: np.ndarray,
    lowest: np.ndarray | float,
    highest: np.ndarray | float,
) -> np.ndarray:
    """`scipy.stats.truncnorm.ppf`, without its checks: they take longer than a whole step of the environment."""
    start, end = ndtr((lowest - centre) / spread), ndtr((highest - centre) / spread)
    return np.minimum(np.maximum(centre + spread * ndtri(start + quantiles * (end - start)), lowest), highest)


def standardise(traits: np.ndarray) -> np.ndarray:
    """Traits on comparable scales around zero, with gender as "is female"."""
    scaled = traits - 3
    scaled[0] = (traits[0] - 40) / 12
    scaled[GENDER] = traits[GENDER] == GENDERS.index("female")
    return scaled


def trait_code(trait: str, value: float | str) -> float:
    """The number that stands for a trait's value, as given by a person."""
    if trait not in TRAITS:
        raise ValueError(f"there is no trait {trait}. Choose from {', '.join(TRAITS)}")
    if trait == "gender":
        if value not in GENDERS:
            raise ValueError(f"gender is one of {', '.join(GENDERS)}, not {value!r}")
        return GENDERS.index(str(value))
    lowest, highest = LIMITS[trait]
    if isinstance(value, str) or not lowest <= value <= highest:
        raise ValueError(f"{trait} is a number from {lowest} to {highest}, not {value!r}")
    return value


def _before_truncation(mean: float, deviation: float, lowest: float, highest: float) -> np.ndarray:
    """The normal that comes closest to this mean and deviation once it is truncated."""
    quantiles = (np.arange(400) + 0.5) / 400

    def miss(normal: np.ndarray) -> list[float]:
        values = truncated_normal(quantiles, normal[0], normal[1], lowest, highest)
        return [values.mean() - mean, values.std() - deviation]

    bounds = ([mean - 3 * deviation, deviation / 2], [mean + 3 * deviation, 4 * deviation])
    return least_squares(miss, [mean, deviation], bounds=bounds).x
