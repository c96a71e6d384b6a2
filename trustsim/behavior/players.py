"""Draws reactions from the default behaviour model, in few enough NumPy calls to be fast for one user too."""

from itertools import accumulate

import numpy as np

from trustsim.behavior.designs import DURATION_PARTS
from trustsim.behavior.history import FEATURES, NOW, History, settled_features
from trustsim.behavior.regression import Regression
from trustsim.game import DIFFICULTY, HELP, POINTS, RATINGS, REACTIONS, SECONDS, STEPS, SUGGESTION, Game

_RATINGS = RATINGS.astype(np.float32)


class Sampler:
    """The weights of all the regressions in one matrix, so that a step reads the features only once."""

    def __init__(self, regressions: list[Regression], typical: np.ndarray) -> None:
        each = [regression.weights for regression in regressions]
        self.settled = settled_features(typical)
        self.weights = np.concatenate([weights.reshape(-1, FEATURES) for weights in each], dtype=np.float32)
        # Every habit answers alike to the earlier reactions of the same step.
        self.now = [weights[0, :, NOW].astype(np.float32) for weights in each]
        sizes = [weights.shape[1] for weights in each]
        self.rows = [slice(end - size, end) for size, end in zip(sizes, accumulate(sizes), strict=True)]

        self._habit_edges = [regression.habit_shares[:-1].cumsum() for regression in regressions]
        self._regression = np.arange(len(each)).repeat(sizes)
        starts = accumulate((len(weights) * weights.shape[1] for weights in each), initial=0)
        first_habit = [start + np.arange(size) for size, start in zip(sizes, starts, strict=False)]
        self._first_habit, self._stride = np.concatenate(first_habit)[:, None], np.repeat(sizes, sizes)[:, None]

    def draw_habits(self, users: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """For each output and user, its place in `weights @ features` under the habit that the user drew."""
        habits = np.array([edges.searchsorted(rng.random(len(users))) for edges in self._habit_edges])
        return (self._first_habit + self._stride * habits[self._regression]) * len(users) + users


class HabitPlayers:
    def __init__(self, sampler: Sampler, game: Game, traits: np.ndarray, rng: np.random.Generator) -> None:
        self._sampler, self._history = sampler, History(sampler.settled, traits)
        self._users = users = np.arange(traits.shape[1])
        self._own = sampler.draw_habits(users, rng)
        self._scores, self._scaled_scores = game.scores, (game.scores * game.points_scale).astype(np.float32)
        self._shortest = np.array(game.shortest, np.float32)
        self._longest = np.array(np.log(game.longest - game.shortest + 0.1), np.float32)

        self._scaled = np.zeros((len(REACTIONS), len(users)), np.float32)
        self._outputs = np.empty(self._own.shape, np.float32)
        self._outputs_of = [self._outputs[rows] for rows in sampler.rows]
        # All luck is drawn before any act is known, so one seed pairs users across strategies.
        # The option whose log-odds are highest after Gumbel noise is a draw from the options' shares.
        self._log_odds = self._outputs[: -2 * DURATION_PARTS]
        self._luck = _minus_gumbel((STEPS, *self._log_odds.shape), rng)
        self._pace = rng.logistic(size=(STEPS, len(users))).astype(np.float32)

    def react(self, step: int, acts: np.ndarray, reactions: np.ndarray) -> None:
        history, scaled, outputs, now = self._history, self._scaled, self._outputs_of, self._sampler.now
        history.begin(step, acts)
        self._sampler.weights.dot(history.features).take(self._own, None, self._outputs, "clip")
        self._log_odds -= self._luck[step]

        # `scaled` still holds the last step's values of the reactions yet to be drawn, and those have no weight.
        scaled[HELP] = _asks(outputs[HELP])
        scaled[SUGGESTION] = _asks(outputs[SUGGESTION] + now[SUGGESTION].dot(scaled))
        score = (outputs[POINTS] + now[POINTS].dot(scaled)).argmax(0)
        scaled[POINTS] = self._scaled_scores[score]
        difficulty = (outputs[DIFFICULTY] + now[DIFFICULTY].dot(scaled)).argmax(0)
        scaled[DIFFICULTY] = _RATINGS[difficulty]

        mixture = (outputs[SECONDS] + now[SECONDS].dot(scaled)).reshape(3, DURATION_PARTS, -1)
        chosen = mixture[1:, mixture[0].argmax(0), self._users]
        beyond = np.rint(np.exp(np.minimum(chosen[0] + np.exp(chosen[1]) * self._pace[step], self._longest)))
        scaled[SECONDS] = np.log1p(beyond)
        history.end(step, scaled, difficulty)

        reactions[:] = scaled
        reactions[POINTS], reactions[SECONDS] = self._scores[score], beyond + self._shortest


def _asks(log_odds: np.ndarray) -> np.ndarray:
    return log_odds[1] > log_odds[0]


def _minus_gumbel(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """In single precision and in place, which is several times as fast as `rng.gumbel`."""
    noise = rng.random(shape, np.float32)
    np.log(np.maximum(noise, 1e-12, out=noise), out=noise)
    return np.log(np.negative(noise, out=noise), out=noise)
