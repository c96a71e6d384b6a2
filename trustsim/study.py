"""The games that a simulator is fitted on, where they came from, and how far the acts in them reach."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ivcds.runtime.errors import UserError
from ivcds.runtime.files import checksum
from trustsim.game import ACTS, BLOCK_STEPS, BLOCKS, NO_ACT, POINTS, Games
from trustsim.records import Record
lazy from ivcds.runtime.downloads import fetch
lazy from trustsim.corpus import PRODIAL, read_games

FEWEST_USERS = 10
MOST_SCORES = 20


class Source(Record):
    path: Path | None  # None is the ProDial corpus.
    sha256: str
    users: int

    @property
    def is_corpus(self) -> bool:
        return self.sha256 == PRODIAL.sha256

    def __str__(self) -> str:
        return f"{self.path.name if self.path else 'the ProDial corpus'} ({self.users:,} users)"


@dataclass(frozen=True)
class Study:
    games: Games
    source: Source

    @classmethod
    def read(cls, path: Path | None) -> Self:
        """Reads a CSV file in the corpus's columns, or with no path the corpus, which is downloaded if need be."""
        file = path or fetch(PRODIAL)
        games = read_games(file)
        if len(games) < FEWEST_USERS:
            raise UserError(f"{file}: a fit needs at least {FEWEST_USERS} users, and there are {len(games)}")
        if (scores := len(np.unique(games.reactions[:, POINTS]))) > MOST_SCORES:
            raise UserError(
                f"{file}: the pointsTask columns hold {scores} different scores; the limit is {MOST_SCORES}"
            )
        # Spreadsheets keep only 15 digits of 4.333333333333333, and that should not change the fit.
        games.traits.round(6, out=games.traits)
        return cls(games, Source(path=path and path.resolve(), sha256=checksum(file), users=len(games)))


def act_counts(acts: np.ndarray) -> dict[str, np.ndarray]:
    """For each game, the counts of acts that a strategy may push beyond anything that was observed."""
    proactive = (acts != NO_ACT).reshape(BLOCKS, BLOCK_STEPS, -1)
    return {
        **{f"{act}s in a game": (acts == code).sum(axis=0) for code, act in enumerate(ACTS) if code != NO_ACT},
        "proactive acts in a game": proactive.sum(axis=(0, 1)),
        "proactive acts in a block": proactive.sum(axis=1).max(axis=0),
    }


class Observed(Record):
    """The least and the most of each of `act_counts` that any user of a study met."""

    ranges: dict[str, tuple[int, int]]

    @classmethod
    def of(cls, games: Games) -> Self:
        return cls(ranges={name: (int(n.min()), int(n.max())) for name, n in act_counts(games.acts).items()})

    def distance(self, games: Games) -> Distance:
        counts = act_counts(games.acts)
        beyond = {name: abs(n - n.clip(*self.ranges[name])) for name, n in counts.items()}
        furthest = np.max(list(beyond.values()), axis=0)
        name = max(beyond, key=lambda name: beyond[name].sum())
        where = "-"
        if furthest.any():
            lowest, highest = self.ranges[name]
            where = f"{counts[name][beyond[name] > 0].mean():.1f} {name} (observed: {lowest} to {highest})"
        return Distance(100 * float(np.mean(furthest > 0)), float(furthest.mean()), where)


@dataclass(frozen=True)
class Distance:
    share: float  # Of games with some count outside its observed range, in percent.
    acts: float  # How many acts outside it the furthest count lies, on average over all games.
    where: str
