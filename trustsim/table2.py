"""Table 2 of Kraus et al., computed their way: the study's own users and acts, simulated by a fit on all of them.

Its "KL" compares paired raw values, not distributions, so it does not measure realism: a constant scores better.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
lazy from scipy.stats import entropy, ttest_ind

from trustsim.behavior import CellSettings
from trustsim.game import DIFFICULTY, HELP, POINTS, SECONDS, STEPS, SUGGESTION, Game, Games

METHODS: tuple[Literal["complexity", "task_step"], ...] = ("complexity", "task_step")
STATISTICS = ("kl", "mse")
ROWS = {
    "game_score": [POINTS],
    "duration": [SECONDS],
    "difficulty": [DIFFICULTY],
    "help_request": [HELP],
    "suggestion_request": [SUGGESTION],
    "overall": [POINTS, SECONDS, DIFFICULTY, HELP, SUGGESTION],
}
# From the paper: for each method, the mean and the deviation of KL and of MSE.
QUOTED = {
    "game_score": (((0.369, 0.185), (73.19, 64.6)), ((0.354, 0.166), (70.94, 64.7))),
    "duration": (((0.261, 0.064), (1722, 844)), ((0.244, 0.079), (1530, 104))),
    "difficulty": (((0.145, 0.011), (1.909, 0.155)), ((0.149, 0.008), (1.887, 0.217))),
    "help_request": (((0.029, 0.009), (0.088, 0.028)), ((0.031, 0.011), (0.097, 0.035))),
    "suggestion_request": (((0.084, 0.006), (0.352, 0.025)), ((0.082, 0.010), (0.337, 0.034))),
    "overall": (((0.178, 0.151), (359.5, 780)), ((0.172, 0.142), (320.6, 765))),
}


@dataclass(frozen=True)
class Row:
    means: np.ndarray  # (method, statistic)
    deviations: np.ndarray  # Over the steps.
    p_values: np.ndarray  # (statistic,): Student's t-test between the methods.


def table2(games: Games, methods: list[CellSettings], repeats: int, seed: int) -> dict[str, Row]:
    """Each figure is worked out for one simulation, as in the paper. Repeats are averaged, and p is their median."""
    game, rng = Game.of(games), np.random.default_rng(seed)
    distances = np.empty((len(methods), len(STATISTICS), repeats, STEPS, games.reactions.shape[1]))
    for index, method in enumerate(methods):
        model = method.fit(games, game)
        for repeat in range(repeats):
            simulated, players = np.empty_like(games.reactions), model.players(game, games.traits, rng)
            for step in range(STEPS):
                players.react(step, games.acts[step], simulated[step])
            distances[index, :, repeat] = paired_distances(games.reactions, simulated)
    rows = {}
    for name, reactions in ROWS.items():
        values = distances[..., reactions].reshape(*distances.shape[:3], -1)
        p_values = np.median(np.nan_to_num(ttest_ind(values[0], values[1], axis=-1).pvalue, nan=1), axis=-1)
        rows[name] = Row(values.mean(axis=(2, 3)), values.std(axis=3, ddof=1).mean(axis=2), p_values)
    return rows


def paired_distances(real: np.ndarray, simulated: np.ndarray) -> np.ndarray:
    """KL and MSE for each step and reaction. The reactions that can be zero have 1 added for KL."""
    offset = (real.min(axis=(0, 2)) < 1)[:, None]
    return np.array([entropy(real + offset, simulated + offset, axis=2), ((real - simulated) ** 2).mean(axis=2)])
