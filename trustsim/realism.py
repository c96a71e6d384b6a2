"""How real a simulator looks on users that its fit never saw."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import KFold

from trustsim import measures
from trustsim.agents.scripted import replaying
from trustsim.fit import Recipe
from trustsim.game import RATINGS, REACTIONS, Game, Games
from trustsim.play import simulate
from trustsim.study import Study
from trustsim.task import Task

TWINS = 16  # Simulated games per user and split. The classifier judges the first, and the other measures pool them.


@dataclass(frozen=True)
class Realism:
    by_split: dict[str, np.ndarray]  # Each measure, for each way of splitting the users into folds.
    simulated: Games


def held_out(recipe: Recipe, study: Study, folds: int, splits: int, seed: int) -> Realism:
    seeds = np.random.default_rng(seed).integers(2**31, size=splits).tolist()
    each, simulated = zip(*(_cross_validate(recipe, study, folds, split) for split in seeds), strict=True)
    return Realism({name: np.array([split[name] for split in each]) for name in each[0]}, Games.join(list(simulated)))


def _cross_validate(recipe: Recipe, study: Study, folds: int, seed: int) -> tuple[dict[str, float], Games]:
    games, game = study.games, Game.of(study.games)
    tested, losses, guesses, twins = [], [], [], []
    for fold, (train, test) in enumerate(KFold(folds, shuffle=True, random_state=seed).split(range(len(games)))):
        fit, unseen = recipe.fit_part(games[train], game, study.source), games[test]
        tested.append(unseen)
        losses.append(measures.negative_log_likelihood(fit.behavior.probabilities(game, unseen), game))
        guesses.append(fit.trust.best_guess(game, unseen))
        script = unseen[np.arange(len(unseen)).repeat(TWINS)]
        twins.append(simulate(fit, Task(), replaying(script.acts), script.traits, seed + fold).games)
    real, simulated = Games.join(tested), Games.join(twins)
    loss, guess = np.concatenate(losses, axis=1).mean(axis=1), np.concatenate(guesses, axis=1)
    kappa = cohen_kappa_score(
        real.ratings.ravel(), guess.ravel(), labels=RATINGS, weights="quadratic", replace_undefined_by=0.0
    )
    return {
        "nll": loss.sum(),
        **{f"nll/{name}": value for name, value in zip(REACTIONS, loss, strict=True)},
        "auc": measures.classifier_auc(real, simulated[::TWINS], seed),
        "trust/kappa": kappa,
        **measures.descriptives(simulated),
    }, simulated
