"""Strategies side by side, on the same users with the same luck."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from trustsim.agents.scripted import Adaptive, Fixed, Random
from trustsim.behavior import CellSettings, HabitSettings
from trustsim.fit import Fit
from trustsim.game import ACTS, POINTS, SECONDS, Games
from trustsim.play import Agent, Simulation, simulate
from trustsim.study import Distance
from trustsim.task import Task
from trustsim.trust import OrdinalSettings, SvmSettings

MEASURES = ("trust", "points", "seconds", "reward")
FIXED = [Fixed(act=act).label for act in ACTS]
TRANSFER_STUDY_USERS = 1000  # Enough for the other models, and few enough for an SVM to fit in seconds.


def baselines(task: Task) -> dict[str, Agent]:
    each: list[Fixed | Random | Adaptive] = [*(Fixed(act=act) for act in ACTS), Random(), Adaptive()]
    return {settings.label: settings.build(task) for settings in each}


@dataclass(frozen=True)
class Outcome:
    """How one strategy did."""

    by_user: np.ndarray  # (measure, user)
    trust_by_step: np.ndarray
    act_shares: np.ndarray  # (step, act), in percent
    distance: Distance

    @classmethod
    def of(cls, simulation: Simulation, fit: Fit) -> Outcome:
        games = simulation.games
        totals = games.reactions.sum(axis=0)
        by_user = np.array([games.trust.mean(axis=0), totals[POINTS], totals[SECONDS], simulation.rewards.sum(axis=0)])
        shares = np.array([np.bincount(acts, minlength=len(ACTS)) for acts in games.acts]) * 100 / len(games)
        return cls(by_user, games.trust.mean(axis=1), shares, fit.observed.distance(games))

    @property
    def reward(self) -> float:
        return float(self.by_user[-1].mean())


@dataclass(frozen=True)
class Estimate:
    """A mean, and half the width of its 95 % interval."""

    mean: float
    margin: float


@dataclass(frozen=True)
class Comparison:
    outcomes: dict[str, Outcome]
    refits: list[dict[str, np.ndarray]]  # Each strategy's mean measures under each refit.

    @property
    def best_fixed(self) -> str:
        return max(FIXED, key=lambda name: self.outcomes[name].reward)

    def estimates(self, name: str, against: str | None = None) -> dict[str, Estimate]:
        """A strategy's measures, or by how much they exceed those of another for the same users."""
        by_user = self.outcomes[name].by_user - (self.outcomes[against].by_user if against else 0)
        margin = ndtri(0.975) * by_user.std(axis=1) / np.sqrt(max(by_user.shape[1] - 1, 1))
        if self.refits:
            means = [refit[name] - (refit[against] if against else 0) for refit in self.refits]
            margin = np.hypot(margin, stdtrit(len(means) - 1, 0.975) * np.std(means, axis=0, ddof=1))
        rows = zip(MEASURES, by_user.mean(axis=1).tolist(), margin.tolist(), strict=True)
        return {measure: Estimate(*figures) for measure, *figures in rows}


def outcomes(fit: Fit, task: Task, agents: Mapping[str, Agent], users: int, seed: int) -> dict[str, Outcome]:
    return {name: Outcome.of(simulate(fit, task, agent, users, seed), fit) for name, agent in agents.items()}


def refitted_means(
    fits: Iterable[Fit], task: Task, agents: Mapping[str, Agent], users: int, seed: int
) -> list[dict[str, np.ndarray]]:
    each = (outcomes(fit, task, agents, users, seed) for fit in fits)
    return [{name: outcome.by_user.mean(axis=1) for name, outcome in refit.items()} for refit in each]


def resampled_fits(fit: Fit, games: Games, count: int, seed: int) -> Iterator[Fit]:
    """The same models, fitted on users drawn from the study with replacement."""
    recipe, rng = fit.recipe, np.random.default_rng(seed)
    if isinstance(recipe.trust, OrdinalSettings):
        # An effect that could not be told from zero is still uncertain, and the intervals have to show that.
        recipe = recipe.model_copy(update={"trust": recipe.trust.model_copy(update={"act_effects": "all"})})
    for _ in range(count):
        yield recipe.fit_part(games[rng.integers(len(games), size=len(games))], fit.game, fit.source)


def rival_fits(fit: Fit, games: Games) -> dict[str, Fit]:
    """The fit with each behaviour model and each trust model in place of its own."""
    games = games[:TRANSFER_STUDY_USERS]
    behaviors = [
        fit.behavior if settings.kind == fit.behavior.settings.kind else settings.fit(games, fit.game)
        for settings in (HabitSettings(), CellSettings(kind="complexity"), CellSettings(kind="task_step"))
    ]
    trusts = [
        fit.trust if settings.kind == fit.trust.settings.kind else settings.fit(games, fit.game)
        for settings in (OrdinalSettings(), SvmSettings())
    ]
    return {
        f"{behavior.settings.kind}+{trust.settings.kind}": fit.model_copy(update={"behavior": behavior, "trust": trust})
        for trust in trusts
        for behavior in behaviors
    }
