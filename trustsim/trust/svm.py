"""The paper's trust estimator: a support vector machine on 57 features, asked at every step."""

from itertools import combinations
from typing import ClassVar, Literal

import numpy as np
from pydantic import PositiveFloat
lazy from sklearn.preprocessing import StandardScaler
lazy from sklearn.svm import SVC

from ivcds.runtime.errors import UserError
from trustsim.game import ACTS, BLOCK_STEPS, COMPLEXITY, SECONDS, STEPS, Game, Games
from trustsim.records import Array, Record
from trustsim.users import GENDER, GENDERS

MOST_USERS = 3000  # Fitting takes time that grows with the square of the users.
_USERS_AT_ONCE = 512


class SvmSettings(Record):
    kind: Literal["svm"] = "svm"
    cost: PositiveFloat = 1.0

    def fit(self, games: Games, game: Game) -> Svm:
        if len(games) > MOST_USERS:
            raise UserError(f"trust=svm fits at most {MOST_USERS:,} users, not {len(games):,}. Use trust=ordinal")
        if np.ptp(games.trust) == 0:
            raise UserError("trust=svm needs at least two different trust ratings")
        seconds = games.reactions[:, SECONDS]
        durations = np.stack([seconds.mean(axis=1), np.maximum(seconds.std(axis=1), 1e-6)], axis=1)
        rows = np.concatenate([features(game, durations, games, step) for step in range(STEPS)])
        scaler = StandardScaler().fit(rows)
        gamma = 1 / rows.shape[1]
        machine = SVC(C=self.cost, gamma=gamma).fit(scaler.transform(rows), games.trust.ravel())

        # scikit-learn packs the weights of all one-against-one machines together, and flips their sign for two classes.
        pairs = list(combinations(range(len(machine.classes_)), 2))
        owner = np.arange(len(machine.classes_)).repeat(machine.n_support_)
        weights = [machine.dual_coef_[b - 1] * (owner == a) + machine.dual_coef_[a] * (owner == b) for a, b in pairs]
        sign = 1 if len(pairs) > 1 else -1
        return Svm(
            settings=self,
            durations=durations,
            centre=scaler.mean_,
            scale=scaler.scale_ / np.sqrt(gamma),
            vectors=(machine.support_vectors_ * np.sqrt(gamma)).round(7),
            weights=sign * np.array(weights),
            intercepts=sign * machine.intercept_,
            pairs=machine.classes_[pairs],
        )


class Svm(Record):
    """Its support vectors are rows of the study that it was fitted on: share it only where the study may go."""

    steps_per_rating: ClassVar[int] = 1

    settings: SvmSettings
    durations: Array  # Each step's mean and deviation.
    centre: Array
    scale: Array
    vectors: Array
    weights: Array
    intercepts: Array
    pairs: Array  # The two ratings that each machine decides between.

    def raters(self, game: Game, games: Games, rng: np.random.Generator) -> SvmRaters:
        return SvmRaters(self, game, games, rng)

    def without_act_effects(self) -> Svm:
        """The acts cannot be taken out of a kernel machine, so assumed effects come on top of its own."""
        return self

    def best_guess(self, game: Game, games: Games) -> np.ndarray:
        return np.array([self.predict(game, games, step) for step in range(BLOCK_STEPS - 1, STEPS, BLOCK_STEPS)])

    def predict(self, game: Game, games: Games, step: int) -> np.ndarray:
        rows = (features(game, self.durations, games, step) - self.centre) / self.scale
        lengths = np.einsum("vf,vf->v", self.vectors, self.vectors)
        decisions = []
        for start in range(0, len(rows), _USERS_AT_ONCE):
            some = rows[start : start + _USERS_AT_ONCE]
            kernel = 2 * some @ self.vectors.T
            kernel -= lengths
            kernel -= (some**2).sum(axis=1, keepdims=True)
            decisions.append(np.exp(kernel, out=kernel) @ self.weights.T + self.intercepts)
        winners = np.where(np.concatenate(decisions) > 0, *self.pairs.T)
        return (winners[..., None] == np.arange(6)).sum(axis=1).argmax(axis=1)


class SvmRaters:
    def __init__(self, model: Svm, game: Game, games: Games, rng: np.random.Generator) -> None:
        self._model, self._game, self._games, self._rng = model, game, games, rng

    def rate(self, step: int, shift: np.ndarray | float) -> np.ndarray:
        self._predicted = self._model.predict(self._game, self._games, step)
        # Rounding at random moves the mean rating by the shift, even where that is a fraction.
        moved = self._predicted + np.floor(shift + self._rng.random(len(self._predicted)))
        return moved.clip(1, 5).astype(int)

    def estimate(self) -> np.ndarray:
        return self._predicted


def features(game: Game, durations: np.ndarray, games: Games, step: int) -> np.ndarray:
    """(user, 57): 15 of this step, their means over the last three steps and over all so far, and 12 personal."""
    each = np.array([_step_features(game, durations, games, past) for past in range(step + 1)])
    recent, overall = each[-3:].mean(axis=0) * (step >= 2), each.mean(axis=0) * (step >= 1)
    personal = [games.traits[:GENDER], games.traits[GENDER] == np.arange(len(GENDERS))[:, None]]
    return np.concatenate([each[-1], recent, overall, *personal]).T


def _step_features(game: Game, durations: np.ndarray, games: Games, step: int) -> np.ndarray:
    asked_help, asked_suggestion, points, difficulty, seconds = games.reactions[step]
    task = [game.most_points[step], *np.equal(COMPLEXITY[step], (3, 4, 5))]
    return np.vstack(
        [
            games.acts[step] == np.arange(len(ACTS))[:, None],
            difficulty,
            np.outer(task, np.ones(len(games))),
            [asked_suggestion, 1 - asked_suggestion, asked_help, 1 - asked_help],
            points,
            (seconds - durations[step, 0]) / durations[step, 1],
        ]
    )
