"""Measures that tell simulated games from real ones."""

import numpy as np
lazy from sklearn.ensemble import HistGradientBoostingClassifier
lazy from sklearn.metrics import roc_auc_score
lazy from sklearn.model_selection import GroupKFold, cross_val_predict

from trustsim.game import DIFFICULTY, HELP, NO_ACT, RATINGS, SECONDS, SUGGESTION, Game, Games

UNIFORM_SHARE = 0.01


def negative_log_likelihood(probabilities: np.ndarray, game: Game) -> np.ndarray:
    """Per step, for each reaction and user. A little of the uniform keeps one impossible answer from ruling it."""
    options = np.array([2, 2, len(game.scores), len(RATINGS), game.longest - game.shortest + 1])
    return -np.log((1 - UNIFORM_SHARE) * probabilities + UNIFORM_SHARE / options[:, None]).mean(axis=0)


def classifier_auc(real: Games, simulated: Games, seed: int) -> float:
    """How well gradient boosting tells the games apart. A user and their simulated twin stay in one fold."""
    summaries = np.concatenate([_summaries(real), _summaries(simulated)])
    is_real, user = np.repeat([1, 0], len(real)), np.tile(np.arange(len(real)), 2)
    classifier = HistGradientBoostingClassifier(max_depth=3, max_bins=64, early_stopping=False, random_state=seed)
    folds = GroupKFold(5, shuffle=True, random_state=seed)
    scores = cross_val_predict(classifier, summaries, is_real, groups=user, cv=folds, method="decision_function")
    return float(roc_auc_score(is_real, scores))


def descriptives(games: Games) -> dict[str, float]:
    """The measures that real and simulated games both have."""
    shares = zip(RATINGS, rating_shares(games).tolist(), strict=True)
    return {
        **{f"icc/{name}": value for name, value in consistency(games).items()},
        **{f"trust/share_{rating}": share for rating, share in shares},
        "trust/block_correlation": block_correlation(games),
    }


def consistency(games: Games) -> dict[str, float]:
    """Intraclass correlations: the share of the variance that lies between users."""
    reactions = games.reactions
    return {
        "log_duration": _intraclass(np.log(np.maximum(reactions[:, SECONDS], 1))),
        "difficulty": _intraclass(reactions[:, DIFFICULTY]),
        "help": _intraclass(reactions[:, HELP]),
        "suggestion": _intraclass(reactions[:, SUGGESTION]),
        "trust": _intraclass(games.trust),
    }


def rating_shares(games: Games) -> np.ndarray:
    return 100 * (games.ratings[..., None] == RATINGS).mean(axis=(0, 1))


def block_correlation(games: Games) -> float:
    earlier, later = games.ratings[:-1].ravel(), games.ratings[1:].ravel()
    return float(np.corrcoef(earlier, later)[0, 1]) if earlier.std() and later.std() else 0.0


def _intraclass(values: np.ndarray) -> float:
    """ICC(1) of (step, user) values, once each step's mean is taken out."""
    steps, values = len(values), values - values.mean(axis=1, keepdims=True)
    between, within = steps * values.mean(axis=0).var(ddof=1), values.var(axis=0, ddof=1).mean()
    return float((between - within) / (between + (steps - 1) * within or 1))


def _summaries(games: Games) -> np.ndarray:
    values = games.reactions.copy()
    values[:, SECONDS] = np.log1p(values[:, SECONDS])
    changes, centred = np.diff(values, axis=0), values - values.mean(axis=0)
    unaided = (games.acts == NO_ACT)[:, None]
    per_reaction = [
        values.mean(axis=0),
        values.std(axis=0),
        *np.quantile(values, [0, 0.5, 1], axis=0),
        abs(changes).mean(axis=0),
        (changes == 0).mean(axis=0),
        centred[len(values) // 2 :].mean(axis=0),
        (centred * centred[:, [SECONDS]]).mean(axis=0),
        (values * unaided).sum(axis=0) / np.maximum(unaided.sum(axis=0), 1),
    ]
    return np.concatenate(per_reaction).T
