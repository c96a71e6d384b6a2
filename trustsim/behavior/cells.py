"""The paper's two dialogue managers: each step is drawn afresh from the corpus rows of a matching cell."""

from itertools import product
from typing import Literal

import numpy as np
from scipy.special import ndtr

from trustsim.game import ACTS, COMPLEXITY, DIFFICULTY, HELP, POINTS, SECONDS, STEPS, SUGGESTION, Game, Games
from trustsim.records import Array, Record
from trustsim.users import TRAITS, truncated_normal

BIT_TRAITS = [TRAITS.index(trait) for trait in ("expertise", "trust_propensity", "technical_affinity")]
KINDS_OF_USER, REQUESTS = 8, 4
ENOUGH_ROWS = 10


class CellSettings(Record):
    kind: Literal["complexity", "task_step"]
    # The authors' code looks duration up as if no request was made.
    duration_by_request: bool = False

    def fit(self, games: Games, game: Game) -> Cells:
        bits, requests = trait_bits(games.traits), _requests(games.reactions)
        shape = (STEPS, KINDS_OF_USER, len(ACTS), REQUESTS)
        shares, points = np.zeros(shape), np.zeros((*shape, len(game.scores)))
        difficulty, seconds = np.zeros((*shape, 2)), np.zeros((*shape, 2))
        for step, kind, act in product(*map(range, shape[:3])):
            steps = np.equal(COMPLEXITY, COMPLEXITY[step]) if self.kind == "complexity" else np.arange(STEPS) == step
            cell = _cell(games.acts[steps] == act, bits == kind)
            asked = requests[steps][cell]
            rated, took = (games.reactions[steps, reaction][cell] for reaction in (DIFFICULTY, SECONDS))
            # Steps of one complexity pay differently, so points always come from the step itself.
            paid_cell = _cell(games.acts[step] == act, bits == kind)
            paid, paid_asked = games.reactions[step, POINTS][paid_cell], requests[step][paid_cell]
            for request in range(REQUESTS):
                at = (step, kind, act, request)
                shares[at] = np.mean(asked == request)
                difficulty[at] = _normal(_narrowed(rated, asked == request, ENOUGH_ROWS + 1))
                seconds[at] = _normal(_narrowed(took, asked == request * self.duration_by_request, ENOUGH_ROWS + 1))
                points[at] = np.mean(
                    _narrowed(paid, paid_asked == request, ENOUGH_ROWS)[:, None] == game.scores, axis=0
                )
        return Cells(settings=self, requests=shares, points=points, difficulty=difficulty, seconds=seconds)


class Cells(Record):
    """Tables by step, trait bits, act and request. `difficulty` and `seconds` hold a mean and a deviation."""

    settings: CellSettings
    requests: Array
    points: Array
    difficulty: Array
    seconds: Array

    def players(self, game: Game, traits: np.ndarray, rng: np.random.Generator) -> CellPlayers:
        return CellPlayers(self, game, trait_bits(traits), rng)

    def probabilities(self, game: Game, games: Games) -> np.ndarray:
        """The probability of each reaction that the users gave: (step, reaction, user)."""
        cell = (np.arange(STEPS)[:, None], trait_bits(games.traits), games.acts)
        request = _requests(games.reactions)
        at = (*cell, request)
        asked_help, _, points, difficulty, seconds = games.reactions.swapaxes(0, 1)
        p_help = self.requests[*cell, 2 * asked_help.astype(int)] + self.requests[*cell, 2 * asked_help.astype(int) + 1]
        each = [
            p_help,
            np.divide(self.requests[at], p_help, out=np.full_like(p_help, 0.5), where=p_help > 0),
            self.points[*at, game.scores.searchsorted(points)],
            _rounds_to(difficulty, self.difficulty[at], 1, 5),
            _rounds_to(seconds, self.seconds[at], game.shortest, game.longest),
        ]
        return np.stack(each, axis=1)


class CellPlayers:
    def __init__(self, cells: Cells, game: Game, bits: np.ndarray, rng: np.random.Generator) -> None:
        self.cells, self.game, self.bits, self.rng = cells, game, bits, rng

    def react(self, step: int, acts: np.ndarray, reactions: np.ndarray) -> None:
        cells, game = self.cells, self.game
        draws = self.rng.random((4, len(acts)))
        request = _pick(cells.requests[step, self.bits, acts], draws[0])
        at = (step, self.bits, acts, request)
        reactions[HELP], reactions[SUGGESTION] = np.divmod(request, 2)
        reactions[POINTS] = game.scores[_pick(cells.points[at], draws[1])]
        rated, took = cells.difficulty[at].T, cells.seconds[at].T
        reactions[DIFFICULTY] = np.rint(truncated_normal(draws[2], rated[0], rated[1], 1, 5))
        reactions[SECONDS] = np.rint(truncated_normal(draws[3], took[0], took[1], game.shortest, game.longest))


def trait_bits(traits: np.ndarray) -> np.ndarray:
    """The paper's "000" to "111", as numbers."""
    return np.array([4, 2, 1]) @ (traits[BIT_TRAITS] > 3)


def _requests(reactions: np.ndarray) -> np.ndarray:
    return (2 * reactions[:, HELP] + reactions[:, SUGGESTION]).astype(int)


def _cell(same_act: np.ndarray, same_traits: np.ndarray) -> np.ndarray:
    """Too few rows pool over the traits. A study that never tried the act here pools over the acts too."""
    if np.sum(same_act & same_traits) >= ENOUGH_ROWS:
        return same_act & same_traits
    return same_act if same_act.any() else ~same_act


def _narrowed(values: np.ndarray, same_request: np.ndarray, least: int) -> np.ndarray:
    return values[same_request] if same_request.sum() >= least else values


def _normal(values: np.ndarray) -> tuple[float, float]:
    return values.mean(), max(values.std(ddof=min(1, len(values) - 1)), 1e-3)


def _pick(shares: np.ndarray, draws: np.ndarray) -> np.ndarray:
    return (shares[:, :-1].cumsum(axis=1) <= draws[:, None]).sum(axis=1)


def _rounds_to(values: np.ndarray, normal: np.ndarray, lowest: float, highest: float) -> np.ndarray:
    def below(edge: np.ndarray | float) -> np.ndarray:
        return ndtr((np.clip(edge, lowest, highest) - normal[..., 0]) / normal[..., 1])

    return (below(values + 0.5) - below(values - 0.5)) / (below(highest) - below(lowest))
