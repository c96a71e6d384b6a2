"""The default behaviour: each user has lasting habits, and each reaction depends on their game so far."""

from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from trustsim.behavior import designs
from trustsim.behavior.history import features_of
from trustsim.behavior.players import HabitPlayers, Sampler
from trustsim.behavior.regression import Likelihood, Regression, choice_likelihood, mixture_likelihood
from trustsim.game import HELP, RATINGS, SECONDS, SUGGESTION, Game, Games, typical
from trustsim.likelihood import FAR
from trustsim.records import Array, Record


class HabitSettings(Record):
    """How many habits there are of asking for help, of asking for suggestions, of rating difficulty and of pace."""

    kind: Literal["habits"] = "habits"
    help: int = Field(default=3, ge=1, le=8)
    suggestion: int = Field(default=2, ge=1, le=8)
    difficulty: int = Field(default=3, ge=1, le=8)
    seconds: int = Field(default=1, ge=1, le=8)

    def fit(self, games: Games, game: Game) -> Habits:
        scaled = game.scaled(games.reactions)
        means = typical(scaled, games.acts)
        features = features_of(means, games.traits, games.acts, scaled)
        each = [
            designs.request(self.help, HELP),
            designs.request(self.suggestion, SUGGESTION),
            designs.points(game),
            designs.difficulty(self.difficulty),
            designs.seconds(self.seconds, scaled[:, SECONDS].mean()),
        ]
        fitted = [design.fit(features, given) for design, given in zip(each, _likelihoods(game, games), strict=True)]
        return Habits(settings=self, typical=means, regressions=fitted)


class Habits(Record):
    settings: HabitSettings
    typical: Array
    regressions: list[Regression]  # In the order of REACTIONS, which is the order in which they are drawn.

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.regressions, self.typical)

    def players(self, game: Game, traits: np.ndarray, rng: np.random.Generator) -> HabitPlayers:
        return HabitPlayers(self._sampler, game, traits, rng)

    def probabilities(self, game: Game, games: Games) -> np.ndarray:
        """The probability of each reaction that the users gave, knowing only their past: (step, reaction, user)."""
        features = features_of(self.typical, games.traits, games.acts, game.scaled(games.reactions))
        pairs = zip(self.regressions, _likelihoods(game, games), strict=True)
        return np.stack([regression.probabilities(features, likelihood) for regression, likelihood in pairs], axis=1)


def _likelihoods(game: Game, games: Games) -> list[Likelihood]:
    asked_help, asked_suggestion, points, difficulty, seconds = games.reactions.swapaxes(0, 1)
    beyond = seconds - game.shortest
    lower = np.where(beyond > 0, np.log(np.maximum(beyond - 0.5, 0.5)), -FAR)
    upper = np.where(seconds < game.longest, np.log(beyond + 0.5), FAR)
    return [
        choice_likelihood(asked_help, 2),
        choice_likelihood(asked_suggestion, 2),
        choice_likelihood(game.scores.searchsorted(points), len(game.scores)),
        choice_likelihood(difficulty - 1, len(RATINGS)),
        mixture_likelihood(lower, upper),
    ]
