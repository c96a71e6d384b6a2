import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import truncnorm
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ivcds.runtime.errors import UserError
from trustsim import measures
from trustsim.agents.scripted import Fixed, replaying
from trustsim.behavior import CellSettings, HabitSettings
from trustsim.behavior.cells import trait_bits
from trustsim.fit import Fit, Recipe
from trustsim.game import DIFFICULTY, HELP, POINTS, SECONDS, STEPS, SUGGESTION, Game, Games
from trustsim.play import simulate
from trustsim.task import Task
from trustsim.trust import OrdinalSettings, SvmSettings, svm
from trustsim.users import GENDER, TRAITS, Population, truncated_normal

PAPER = Recipe(behavior=CellSettings(kind="task_step"), trust=SvmSettings(), population="paper")


def test_the_truncated_normal_is_scipys():
    quantiles = np.linspace(0.01, 0.99, 9)
    expected = truncnorm.ppf(quantiles, (1 - 4) / 0.8, (5 - 4) / 0.8, 4, 0.8)
    assert truncated_normal(quantiles, np.array(4), np.array(0.8), 1, 5) == pytest.approx(expected)


def test_a_matched_population_keeps_the_moments_and_the_papers_is_rounded(random_games):
    traits, rng = random_games(2000).traits, np.random.default_rng(0)
    matched = Population.fit(traits, "matched").sample(20_000, rng)
    assert matched.mean(axis=1) == pytest.approx(traits.mean(axis=1), rel=0.01, abs=0.02)
    assert matched.std(axis=1) == pytest.approx(traits.std(axis=1), rel=0.03)
    assert np.corrcoef(matched[:GENDER]) == pytest.approx(np.corrcoef(traits[:GENDER]), abs=0.04)
    paper = Population.fit(traits, "paper").sample(2000, rng)
    assert np.array_equal(paper, paper.round())
    assert (paper[0].min(), paper[0].max()) == (18, 60)


@pytest.mark.parametrize("settings", [HabitSettings(), CellSettings(kind="complexity")], ids=lambda s: s.kind)
def test_reactions_are_drawn_with_the_probabilities_that_are_scored(settings, shipped, random_games):
    """Where the two agree, the mean of [answer = x] / P(answer) is 1 for any x that is always possible."""
    fit = (
        shipped
        if settings.kind == "habits"
        else shipped.model_copy(update={"behavior": settings.fit(random_games(3000), shipped.game)})
    )
    games = simulate(fit, Task(), Fixed(act="None").build(Task()), 6000, 0).games
    probabilities, answers = fit.behavior.probabilities(fit.game, games)[1:], games.reactions[1:]
    for reaction, answer in [(HELP, 0), (SUGGESTION, 1), (POINTS, 10), (DIFFICULTY, 3), (SECONDS, 30)]:
        weights = (answers[:, reaction] == answer) / probabilities[:, reaction]
        error = weights.std() / np.sqrt(weights.size)
        assert weights.mean() == pytest.approx(1, abs=max(4 * error, 0.02)), reaction


def test_cells_fall_back_as_the_authors_code_does(random_games):
    games = random_games(29)
    games.acts[:], games.reactions[:, [HELP, SUGGESTION]] = 0, 0
    games.traits[1:GENDER] = 3
    games.traits[TRAITS.index("expertise"), :20] = 3.1
    assert list(trait_bits(games.traits)) == [0b100] * 20 + [0b000] * 9
    games.reactions[:, SUGGESTION, :10] = 1
    games.reactions[:, DIFFICULTY] = [1] * 10 + [3] * 10 + [5] * 9
    games.reactions[:, POINTS] = [10] * 10 + [0] * 19
    games.reactions[3, DIFFICULTY] = 4

    by_step = CellSettings(kind="task_step").fit(games, Game.of(games))
    assert by_step.requests[0, 0b100, 0, 1] == 0.5
    assert by_step.requests[0, 0b000, 0, 1] == 10 / 29, "nine rows pool over the traits"
    assert by_step.points[0, 0b100, 0, 1, 1] == 1, "ten rows of a request are enough for points"
    assert by_step.difficulty[0, 0b100, 0, 1, 0] == 2, "but not for difficulty"
    by_complexity = CellSettings(kind="complexity").fit(games, Game.of(games))
    assert by_complexity.difficulty[0, 0b100, 0, 1, 0] == (1 + 4 + 1 + 1) / 4


@pytest.mark.parametrize("two_ratings", [False, True])
def test_the_saved_svm_predicts_as_scikit_learn_does(study, two_ratings):
    games = replace(study.games, trust=study.games.trust.clip(3, 4)) if two_ratings else study.games
    game = Game.of(games)
    model = SvmSettings().fit(games, game)
    rows = np.concatenate([svm.features(game, model.durations, games, step) for step in range(STEPS)])
    assert rows.shape[1] == 57
    scaled = StandardScaler().fit_transform(rows)
    expected = SVC(gamma="auto").fit(scaled, games.trust.ravel()).predict(scaled)
    assert np.array_equal(np.concatenate([model.predict(game, games, step) for step in range(STEPS)]), expected)


@pytest.mark.parametrize("effect", [0, -0.4])
def test_a_known_effect_on_trust_is_recovered_and_no_other(random_games, effect):
    games = random_games(3000, effects=[{"act": "Suggestion", "trust": effect}])
    model = OrdinalSettings().fit(games, Game.of(games))
    found = model.effects["Suggestion"]
    assert found.low < effect < found.high < found.low + 0.06
    assert [act for act, each in model.effects.items() if each.found] == ["Suggestion"] * bool(effect)
    assert model.weights[:3] == pytest.approx([0, effect, 0], abs=0.03)


def test_the_best_guess_reads_no_ratings_and_no_later_steps(shipped, random_games):
    games, other = random_games(300), random_games(300, seed=1)
    changed = replace(games, trust=other.trust, reactions=np.concatenate([games.reactions[:6], other.reactions[6:]]))
    guess, again = (shipped.trust.best_guess(shipped.game, each) for each in (games, changed))
    assert np.array_equal(guess[:2], again[:2])
    assert not np.array_equal(guess[2:], again[2:])


def test_the_expected_rating_is_the_mean_of_sampled_ones(shipped, random_games):
    games = random_games(1)[np.zeros(40_000, int)]
    raters = shipped.trust.raters(shipped.game, games, np.random.default_rng(0))
    for step in (2, 5, 8, 11):
        games.trust[step] = raters.rate(step, -0.5)
    expected = shipped.trust.expected([drive[:1] for drive in raters._drives])
    assert games.trust[11].mean() == pytest.approx(expected[0], abs=0.02)


def test_the_classifier_catches_users_with_no_habits_and_passes_true_twins(shipped, random_games):
    games = random_games(300)
    twins = simulate(shipped, Task(), replaying(games.acts), games.traits, 1).games
    shuffled = replace(
        twins, reactions=np.array([np.roll(step, at, axis=1) for at, step in enumerate(twins.reactions)])
    )
    assert measures.classifier_auc(games, twins, 0) < 0.6
    assert measures.classifier_auc(games, shuffled, 0) > 0.8
    assert abs(measures.consistency(shuffled)["difficulty"]) < 0.05 < 0.25 < measures.consistency(twins)["difficulty"]


@pytest.mark.parametrize("recipe", [Recipe(), PAPER], ids=["default", "paper"])
def test_a_saved_fit_plays_the_same_games(recipe, study, tmp_path):
    fit, agent = recipe.fit(study), Fixed(act="Suggestion").build(Task())
    fit.save(tmp_path)
    loaded = Fit.load(tmp_path)
    before, after = (simulate(each, Task(), agent, 50, 0) for each in (fit, loaded))
    assert loaded.recipe == recipe
    assert np.array_equal(before.games.reactions, after.games.reactions)
    assert np.array_equal(before.rewards, after.rewards)


@pytest.mark.parametrize("behavior", [HabitSettings(), CellSettings(kind="complexity")], ids=lambda s: s.kind)
def test_a_narrow_study_can_be_fitted_and_played(behavior, study):
    """Ten users of one age, who met no act, never asked for help and all gave the same rating."""
    games = Games.join([study.games[:10]])
    games.acts[:], games.reactions[:, HELP], games.trust[:], games.traits[0] = 0, 0, 4, 30
    fit = Recipe(behavior=behavior).fit(replace(study, games=games))
    played = simulate(fit, Task(), Fixed(act="Intervention").build(Task()), 200, 0).games
    assert np.isfinite(played.reactions).all()
    assert played.trust.mean() == pytest.approx(4, abs=0.2)
    assert all(effect.high - effect.low > 5 for effect in fit.trust.effects.values())


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 2}, "format version 2 is newer"), ({"game": {}}, "game.scores: missing")],
)
def test_a_newer_or_damaged_fit_is_refused(shipped, tmp_path, change, message):
    (tmp_path / "fit.json").write_text(json.dumps(shipped.model_dump(mode="json") | change))
    with pytest.raises(UserError, match=message):
        Fit.load(tmp_path)
