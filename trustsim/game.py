"""The 12-step game: its acts, the record of games played, and the scores and times that a study's steps allow.

In every array of this package, users run along the last axis.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np

from trustsim.records import Array, Record

Act = Literal["None", "Notification", "Suggestion", "Intervention"]
ACTS: tuple[Act, ...] = get_args(Act)
NO_ACT, INTERVENTION = ACTS.index("None"), ACTS.index("Intervention")

STEPS, BLOCK_STEPS, BLOCKS = 12, 3, 4
COMPLEXITY = (3, 4, 5) * BLOCKS
RATINGS = np.arange(1, 6)

REACTIONS = ("help", "suggestion", "points", "difficulty", "seconds")
HELP, SUGGESTION, POINTS, DIFFICULTY, SECONDS = range(len(REACTIONS))

_POOLING_USERS = 30


@dataclass(frozen=True)
class Games:
    """Whole games, real or simulated, one per user."""

    traits: np.ndarray  # (trait, user)
    acts: np.ndarray  # (step, user), positions in ACTS
    reactions: np.ndarray  # (step, reaction, user)
    trust: np.ndarray  # (step, user); a block's rating stands at each of its steps

    @classmethod
    def unplayed(cls, traits: np.ndarray) -> Self:
        shape = (STEPS, traits.shape[1])
        return cls(traits, np.zeros(shape, int), np.zeros((STEPS, len(REACTIONS), shape[1])), np.zeros(shape, int))

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(
            *(np.concatenate(arrays, axis=-1) for arrays in zip(*(vars(p).values() for p in parts), strict=True))
        )

    def __len__(self) -> int:
        return self.traits.shape[1]

    def __getitem__(self, users: np.ndarray | slice) -> Self:
        return type(self)(*(array[..., users] for array in vars(self).values()))

    @property
    def ratings(self) -> np.ndarray:
        """Trust at the end of each block: (block, user)."""
        return self.trust[BLOCK_STEPS - 1 :: BLOCK_STEPS]


class Game(Record):
    """What a study's steps pay and how long they take."""

    scores: Array  # Every number of points that some step pays, rising.
    offered: Array  # (step, score): 1 where the step can pay it.
    shortest: int
    longest: int
    mean_points: Array
    mean_seconds: Array

    @classmethod
    def of(cls, games: Games) -> Self:
        points, seconds = games.reactions[:, POINTS], games.reactions[:, SECONDS]
        scores = np.unique(points)
        return cls(
            scores=scores,
            offered=np.array([np.isin(scores, paid) for paid in points]),
            shortest=int(seconds.min()),
            longest=int(seconds.max()),
            mean_points=points.mean(axis=1),
            mean_seconds=seconds.mean(axis=1),
        )

    @cached_property
    def most_points(self) -> np.ndarray:
        return (self.offered * self.scores).max(axis=1)

    @cached_property
    def score_rewards(self) -> np.ndarray:
        """(step, score): 0 for no points, .25 below the step's mean, .5 at it, and .75 above it or at the most."""
        mean, most = self.mean_points[:, None], self.most_points[:, None]
        cases = [self.scores == 0, (self.scores > mean) | (self.scores == most), self.scores == mean]
        return np.select(cases, [0, 0.75, 0.5], 0.25)

    def log_seconds(self, seconds: np.ndarray) -> np.ndarray:
        """The logarithm of the time spent beyond the least, which is close to normal."""
        return np.log(seconds - (self.shortest - 1))

    @cached_property
    def points_scale(self) -> float:
        return 4 / float(self.scores[-1] or 1)

    def scaled(self, reactions: np.ndarray) -> np.ndarray:
        """Reactions (step, reaction, user) as models take them: points run up to 4, and seconds are logarithms."""
        scaled = reactions.copy()
        scaled[:, POINTS] *= self.points_scale
        scaled[:, SECONDS] = self.log_seconds(reactions[:, SECONDS])
        return scaled


def typical(values: np.ndarray, acts: np.ndarray) -> np.ndarray:
    """The mean at each step under each act: from (step, kind, user) to (step, kind, act).

    Few users share a step and an act, so their mean is drawn toward what the act does at all steps.
    """
    centre, spread = values.mean(axis=2, keepdims=True), values.std(axis=2, keepdims=True)
    given = acts[..., None] == np.arange(len(ACTS))
    totals, users = (values - centre) @ given, given.sum(axis=1, keepdims=True)
    at_all_steps = spread * totals.sum(axis=0) / np.maximum((spread * users).sum(axis=0), 1e-9)
    return centre + (totals + _POOLING_USERS * at_all_steps) / (users + _POOLING_USERS)
