"""What a user's next reaction may depend on, as one matrix of features that fitting and simulating both fill."""

from itertools import accumulate

import numpy as np

from trustsim.game import ACTS, DIFFICULTY, INTERVENTION, RATINGS, REACTIONS, SECONDS, STEPS
from trustsim.users import TRAITS, standardise

# What a step leaves behind: how far each reaction lay from the typical one, then the entries below.
SURPRISES = len(REACTIONS)
PACE_CHANGE, RATING_CHANGE, RATING_REPEATED, RATED = range(SURPRISES, SURPRISES + 4)
TRACES = RATED + len(RATINGS)

_SIZES = (1, len(TRAITS), STEPS, STEPS, len(ACTS) - 1, SURPRISES, TRACES, TRACES, TRACES, len(RATINGS))
FEATURES = sum(_SIZES)
CONSTANT, TRAIT, STEP, INTERVENTION_AT, ACT, NOW, LAST, RECENT, USUAL, FAMILIAR = (
    slice(end - size, end) for size, end in zip(_SIZES, accumulate(_SIZES), strict=True)
)

_SETTLED = slice(STEP.start, NOW.stop)
_MEMORY = slice(LAST.start, USUAL.stop)


def settled_features(typical: np.ndarray) -> np.ndarray:
    """The features that the step and the act settle: (step, feature, act).

    `NOW` is this step's reactions less the typical ones. Only the second half of that is known beforehand.
    """
    table = np.zeros((STEPS, FEATURES, len(ACTS)), np.float32)
    table[:, STEP] = np.eye(STEPS)[..., None]
    table[:, INTERVENTION_AT, INTERVENTION] = np.eye(STEPS)
    table[:, ACT] = np.eye(len(ACTS))[1:]
    table[:, NOW] = -typical
    return table[:, _SETTLED].copy()


def _rating_traces() -> np.ndarray:
    """The traces from RATING_CHANGE on, for each pair of last and new rating. A last rating of 0 is none."""
    last, new = np.divmod(np.arange(6 * len(RATINGS)), len(RATINGS))
    change, known = abs(new + 1 - last), last > 0
    # The constants are roughly the corpus's means, so that "nothing known yet" is zero.
    return np.vstack([known * (change - 0.8), known * ((change == 0) - 0.45), RATINGS[:, None] == new + 1], dtype="f")


_RATING_TRACES, _PAIRS_AFTER = _rating_traces(), RATINGS * len(RATINGS)
# Turns LAST, RECENT and USUAL into the next RECENT and USUAL. USUAL counts two imagined typical steps too.
_REMEMBER = np.array([[[0.35, 0.65, 0], [1 / (step + 3), 0, (step + 2) / (step + 3)]] for step in range(STEPS)], "f")


class History:
    """`LAST` is the previous step's traces, `RECENT` their fading mean and `USUAL` their mean over the game so far.

    A single user's step costs what its NumPy calls cost, so tables stand in for arithmetic wherever they can.
    """

    def __init__(self, settled: np.ndarray, traits: np.ndarray) -> None:
        self.features = features = np.zeros((FEATURES, traits.shape[1]), np.float32)
        features[CONSTANT] = 1
        features[TRAIT] = standardise(traits)
        self._table, self._rating = settled, np.zeros(traits.shape[1], int)
        # Views of the features, made once.
        last, usual, self._memory = features[LAST], features[USUAL], features[_MEMORY].reshape(3, -1)
        self._settled, self._now, self._familiar = features[_SETTLED], features[NOW], features[FAMILIAR]
        self._surprises, self._pace_change, self._rated = last[:SURPRISES], last[PACE_CHANGE], last[RATING_CHANGE:]
        self._pace, self._usual_pace, self._usual_ratings = last[SECONDS], usual[SECONDS], usual[RATED:]

    def begin(self, step: int, acts: np.ndarray) -> None:
        self._table[step].take(acts, 1, self._settled, "clip")

    def end(self, step: int, scaled: np.ndarray, difficulty: np.ndarray) -> None:
        """Takes the reactions on the scale of `Game.scaled`, and the difficulty again, counted from 0."""
        np.add(self._now, scaled, self._surprises)
        if step:
            np.subtract(abs(self._pace - self._usual_pace), 0.6, self._pace_change)
        _RATING_TRACES.take(self._rating + difficulty, 1, self._rated, "clip")
        self._rating = _PAIRS_AFTER[difficulty]
        self._memory[1:] = _REMEMBER[step].dot(self._memory)
        np.log1p(self._usual_ratings * (2.0 * step + 6), self._familiar)


def features_of(typical: np.ndarray, traits: np.ndarray, acts: np.ndarray, scaled: np.ndarray) -> np.ndarray:
    """The features at each step of finished games: (feature, step, user)."""
    history = History(settled_features(typical), traits)
    features = np.empty((FEATURES, *acts.shape))
    for step in range(STEPS):
        history.begin(step, acts[step])
        features[:, step] = history.features
        features[NOW, step] += scaled[step]
        history.end(step, scaled[step], scaled[step, DIFFICULTY].astype(int) - 1)
    return features
