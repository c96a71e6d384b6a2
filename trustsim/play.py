"""The dynamics: any number of users play the game in step. Every environment and command runs on this."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from trustsim.fit import Fit
from trustsim.game import ACTS, NO_ACT, POINTS, SECONDS, STEPS, Game, Games
from trustsim.task import REWARD_PARTS, Task, TrustShown

SPARE_SECONDS = 2
_FOR_TIME = np.array([0, 0.25])
USERS_AT_ONCE = 4096  # Their features fit in the processor's cache.

# Gives each user's next act. It has its own random numbers, so that the users' draws are the same for every agent.
type Agent = Callable[[Play, np.random.Generator], np.ndarray]


class Play:
    """Games under way. `first_user` is the place of the first of them in a longer simulation."""

    def __init__(self, fit: Fit, task: Task, traits: np.ndarray, rng: np.random.Generator, first_user: int = 0) -> None:
        self.game, self.task, self.first_user = fit.game, task, first_user
        self.games = Games.unplayed(traits)
        self.users = traits.shape[1]
        self.step = 0
        self.trust = np.zeros(self.users, int)  # The latest rating, or 0 before the first.
        self._estimate: np.ndarray | None = self.trust
        self._players = fit.behavior.players(fit.game, traits, rng)
        trust = fit.trust.without_act_effects() if task.effects and not task.keep_fitted_effects else fit.trust
        self._raters = trust.raters(fit.game, self.games, rng)
        self._span = fit.trust.steps_per_rating
        self.allowed = task.budget.allowed(self.games.acts[:0])  # (user, act)
        self._everyone = np.arange(self.users)
        self._shifts = np.zeros((len(ACTS), self.users))
        for effect in task.effects:
            self._shifts[ACTS.index(effect.act)] += effect.shifts(traits)

    @property
    def over(self) -> bool:
        return self.step == STEPS

    def shown_trust(self, shown: TrustShown) -> np.ndarray:
        if shown == "estimated":
            if self._estimate is None:
                self._estimate = self._raters.estimate()
            return self._estimate
        return self.trust if shown == "true" else np.zeros(self.users, int)

    def advance(self, acts: np.ndarray) -> np.ndarray:
        """Plays a step, and gives the parts of its reward before weighting: (part, user).

        An act beyond the budget is played as no act. A rating is paid when it is given, for every step that it covers.
        """
        step, games = self.step, self.games
        games.acts[step] = acts
        if self.task.budget.limits:
            games.acts[step] = acts = np.where(self.allowed[self._everyone, acts], acts, NO_ACT)
            self.allowed = self.task.budget.allowed(games.acts[: step + 1])
        reactions = games.reactions[step]
        self._players.react(step, acts, reactions)
        self.step += 1

        parts = np.zeros((len(REWARD_PARTS), self.users))
        parts[1], parts[2] = task_rewards(self.game, step, reactions)
        if self.step % self._span == 0:
            span = slice(self.step - self._span, self.step)
            shift = self._shifts[games.acts[span], self._everyone].sum(axis=0) if self.task.effects else 0.0
            games.trust[span] = self.trust = self._raters.rate(step, shift)
            self._estimate = None
            parts[0] = (self.trust - 3) * (self._span / 2)
        return parts


def task_rewards(game: Game, step: int, reactions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rewards for a step's points and for its time."""
    for_points = game.score_rewards[step].take(game.scores.searchsorted(reactions[POINTS]))
    return for_points, _FOR_TIME.take(reactions[SECONDS] <= game.mean_seconds[step] + SPARE_SECONDS)


@dataclass(frozen=True)
class Simulation:
    games: Games
    rewards: np.ndarray  # (part, user): each game's total, weighted.


def simulate(fit: Fit, task: Task, agent: Agent, users: int | np.ndarray, seed: int) -> Simulation:
    """Plays with this many fresh users, or with the users who have these traits.

    One seed gives the same users and the same luck under every agent, so results can be compared in pairs.
    """
    rng, agents_rng = np.random.default_rng(seed).spawn(2)
    games, rewards = [], []
    for first, traits in _batches(fit, task, users, rng):
        play = Play(fit, task, traits, rng, first)
        parts = np.sum([play.advance(agent(play, agents_rng)) for _ in range(STEPS)], axis=0)
        games.append(play.games)
        rewards.append(task.weight_of_parts[:, None] * parts)
    return Simulation(Games.join(games), np.concatenate(rewards, axis=1))


def _batches(
    fit: Fit, task: Task, users: int | np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[int, np.ndarray]]:
    traits = task.pin(fit.population.sample(users, rng) if isinstance(users, int) else users.copy())
    for first in range(0, traits.shape[1], USERS_AT_ONCE):
        yield first, traits[:, first : first + USERS_AT_ONCE]
