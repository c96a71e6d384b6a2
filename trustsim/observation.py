"""What an agent sees before a step, as numbers from 0 to 1. Nothing in it comes from a step not yet played."""

import math

import numpy as np

from trustsim.game import COMPLEXITY, POINTS, SECONDS, STEPS
from trustsim.play import Play
from trustsim.task import Task
from trustsim.users import GENDER, GENDERS, LIMITS, MEASURED

_LOWEST, _HIGHEST = np.array(list(LIMITS.values()), float).T[..., None]
_GENDER_CODES = np.arange(len(GENDERS))[:, None]


def observed_names(task: Task) -> list[str]:
    return [
        "step",
        "complexity",
        *(["trust"] if task.observe_trust != "none" else []),
        "points",
        "seconds",
        *(f"{limit}_left" for limit in task.budget.limits),
        *([*MEASURED, *GENDERS] if task.observe_traits else []),
    ]


def observe(play: Play, task: Task) -> np.ndarray:
    """(user, entry), in the order of `observed_names`. Trust, points and seconds are 0 until there are any.

    `task` need not be the one being played: a saved policy goes on seeing what it saw in training.
    """
    step, game, games = play.step, play.game, play.games
    entries: list[np.ndarray | float] = [step / STEPS, (COMPLEXITY[step % STEPS] - 3) / 2]
    if task.observe_trust != "none":
        entries.append(play.shown_trust(task.observe_trust) / 5.0)
    last = games.reactions[max(step - 1, 0)]
    entries += [last[POINTS] * (game.points_scale / 4), np.log1p(last[SECONDS]) / math.log1p(game.longest or 1)]
    if limits := task.budget.limits:
        left = task.budget.left(games.acts[:step])
        entries += [np.maximum(left[name], 0) / max(limit, 1) for name, limit in limits.items()]
    if task.observe_traits:
        entries += [*(games.traits[:GENDER] - _LOWEST) / (_HIGHEST - _LOWEST), *(games.traits[GENDER] == _GENDER_CODES)]
    observation = np.empty((len(entries), play.users), np.float32)
    for row, entry in enumerate(entries):
        observation[row] = entry
    return np.ascontiguousarray(observation.T)
