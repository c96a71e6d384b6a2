"""Which features each reaction of the default behaviour depends on, and how strongly they are shrunk."""

import numpy as np

from trustsim.behavior.history import (
    ACT,
    CONSTANT,
    FAMILIAR,
    INTERVENTION_AT,
    LAST,
    NOW,
    PACE_CHANGE,
    RATED,
    RATING_CHANGE,
    RATING_REPEATED,
    RECENT,
    STEP,
    SURPRISES,
    TRAIT,
    USUAL,
)
from trustsim.behavior.regression import Design
from trustsim.game import DIFFICULTY, HELP, POINTS, RATINGS, SECONDS, Game

NEVER = -60.0  # Log-odds of a score that a step does not offer.
DURATION_PARTS = 2


def request(habits: int, reaction: int) -> Design:
    design, asks = Design(habits, 2), np.array([0, 1])
    design.add(asks, CONSTANT, 3)
    design.add(asks, CONSTANT, 3, by_habit=True)
    design.add(asks, ACT, 3)
    design.add(asks, STEP, 0.4)
    design.tie(asks[:, None] * np.linspace(-1, 1, STEP.stop - STEP.start), STEP, 0.6, by_habit=True)
    _add_context(design, asks, reaction, 0.5)
    if reaction == HELP:
        # So few ask for help that having asked says far more than any other reaction's past does.
        design.add(asks, _rows(USUAL, [HELP]), 6)
    return design


def points(game: Game) -> Design:
    design = Design(1, len(game.scores))
    design.fixed[0, :, STEP] = NEVER * (1 - game.offered.T)
    more, nothing = game.scores * game.points_scale, game.scores == game.scores[0]
    for score in np.eye(len(game.scores)):
        design.add(score, STEP, 2)
        design.add(score, INTERVENTION_AT, 1)
    design.add(more, ACT, 1)
    design.add(nothing, ACT, 3)
    design.add(nothing, _rows(NOW, range(POINTS)), 0.5)
    _add_context(design, more, POINTS, 0.25)
    return design


def difficulty(habits: int) -> Design:
    design = Design(habits, len(RATINGS))
    harder, same = RATINGS - 3, np.eye(len(RATINGS))
    distance = abs(RATINGS[:, None] - RATINGS)
    for rating in same:
        design.add(rating, CONSTANT, 2)
    design.add(harder, STEP, 0.5)
    design.add(harder, ACT, 0.15)
    _add_context(design, harder, DIFFICULTY, 0.25)
    design.add(harder**2, TRAIT, 0.05)
    design.add(harder**2, _rows(USUAL, [RATING_CHANGE, RATING_REPEATED]), 0.2)
    design.add(harder**2, STEP, 0.1)
    for memory in (LAST, RECENT, USUAL):
        rated = _rows(memory, range(RATED, RATED + len(RATINGS)))
        design.tie(same, rated, 1)
        design.tie(-distance, rated, 1)
    design.tie(same, FAMILIAR, 1)
    design.tie(-distance, _rows(LAST, range(RATED, RATED + len(RATINGS))), 3, by_habit=True)
    return design


def seconds(habits: int, mean: float) -> Design:
    design = Design(habits, 3 * DURATION_PARTS)
    odds, centres, scales = np.split(np.eye(3 * DURATION_PARTS), 3)
    slower, wider = centres.sum(axis=0), scales.sum(axis=0)
    design.fixed[..., CONSTANT.start] = (mean + np.linspace(-0.7, 0.7, DURATION_PARTS)) @ centres - 1.2 * wider
    for output in (*odds, *centres, *scales):
        design.add(output, CONSTANT, 1)
        design.add(output, ACT, 0.4)
        design.add(output, _rows(NOW, range(POINTS)), 0.4)
        design.add(output, _rows(USUAL, [SECONDS, PACE_CHANGE]), 0.3)
    for shape in (slower, wider, odds[0]):
        design.add(shape, CONSTANT, 0.5, by_habit=True)
    design.add(slower, STEP, 0.3)
    design.add(slower, INTERVENTION_AT, 0.1)
    design.add(wider, STEP, 0.1)
    _add_context(design, slower, SECONDS, 0.15)
    _add_context(design, odds[0], SECONDS, 0.3)
    return design


def _add_context(design: Design, shape: np.ndarray, reaction: int, prior: float) -> None:
    """The user's traits, their earlier reactions in this step, and their past, above all of this same reaction."""
    design.add(shape, TRAIT, prior / 4)
    design.add(shape, _rows(NOW, range(reaction)), 2 * prior)
    design.add(shape, _rows(USUAL, range(SURPRISES)), prior)
    design.add(shape, _rows(LAST, range(SURPRISES)), prior / 4)
    design.add(shape, [memory.start + reaction for memory in (LAST, RECENT, USUAL)], 4 * prior)


def _rows(block: slice, offsets: range | list[int]) -> list[int]:
    return [block.start + offset for offset in offsets]
