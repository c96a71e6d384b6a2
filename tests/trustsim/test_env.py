import gymnasium
import numpy as np
import pytest
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from ivcds.runtime.errors import UserError
from trustsim.agents.scripted import Adaptive, Fixed
from trustsim.fit import Recipe
from trustsim.game import ACTS, STEPS
from trustsim.play import simulate
from trustsim.task import Task
from trustsim.trust import SvmSettings
from trustsim.users import TRAITS

ID = "trustsim/ProDial-v0"
WARY = {"act": "Intervention", "trust": -0.5, "trait": "trust_propensity", "at_most": 3}
OPTIONS = [
    {},
    {"observe_trust": "estimated", "observe_traits": True, "budget": "corpus", "effects": [WARY]},
    {"observe_trust": "none", "weights": {"time": 4}, "traits": {"age": 70}},
]
acts_of_a_game = st.lists(st.integers(0, 3), min_size=STEPS, max_size=STEPS)
quick = settings(max_examples=12)


def play(acts, game_seed=0, **options):
    env = gymnasium.make(ID, **options)
    env.reset(seed=game_seed)
    return [env.step(act) for act in acts]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", OPTIONS)
def test_both_checkers_pass(options):
    check_env(gymnasium.make(ID, **options).unwrapped)
    pytest.importorskip("stable_baselines3.common.env_checker").check_env(gymnasium.make(ID, **options).unwrapped)


@seed(0)
@quick
@given(acts_of_a_game, st.integers(0, 1000), st.sampled_from(OPTIONS))
def test_single_and_batched_play_the_same_game(acts, game_seed, options):
    batched = gymnasium.make_vec(ID, 1, **options)
    batched.reset(seed=game_seed)
    for act, (observation, reward, over, _, info) in zip(acts, play(acts, game_seed, **options), strict=True):
        observations, rewards, overs, _, infos = batched.step([act])
        assert observation in batched.single_observation_space
        assert np.array_equal(observations[0], observation)
        assert (rewards[0], overs[0]) == (pytest.approx(reward), over)
        assert all(np.array_equal(infos[key][0], value) for key, value in info.items())


def test_users_in_a_large_batch_fare_as_single_ones_do():
    single, batched = gymnasium.make(ID), gymnasium.make_vec(ID, 5000)
    single.reset(seed=0)
    batched.reset(seed=1)
    alone = []
    for _ in range(400):
        alone.append(sum(single.step(step % 4)[1] for step in range(STEPS)))
        single.reset()
    together = sum(batched.step(np.full(5000, step % 4))[1] for step in range(STEPS))
    assert np.mean(alone) == pytest.approx(together.mean(), abs=3 * together.std() / 20)
    assert np.std(alone) == pytest.approx(together.std(), rel=0.12)


def test_the_batch_restarts_itself_and_suits_gymnasiums_wrappers():
    env = DictInfoToList(RecordEpisodeStatistics(gymnasium.make_vec(ID, 3)))
    first, _ = env.reset(seed=0)
    steps = [env.step(np.zeros(3, int)) for _ in range(STEPS + 1)]
    assert [bool(step[2].all()) for step in steps] == [False] * 11 + [True, False]
    assert steps[-2][4][1]["episode"]["r"] == pytest.approx(sum(step[1][1] for step in steps))
    assert np.array_equal(steps[-1][0], first)


@seed(0)
@quick
@given(acts_of_a_game, acts_of_a_game, st.integers(1, 11), st.sampled_from(OPTIONS))
def test_no_observation_depends_on_a_later_step(acts, others, played, options):
    one, other = play(acts, **options), play(acts[:played] + others[played:], **options)
    assert np.array_equal([step[0] for step in one[:played]], [step[0] for step in other[:played]])


def test_a_rating_exists_only_once_its_block_ends():
    steps = play([0] * STEPS, game_seed=3)
    trust = [step[4]["trust"] for step in steps]
    assert trust[:2] == [0, 0]
    assert all(trust[end] == trust[end + 1] == trust[end + 2] > 0 for end in (2, 5, 8))
    assert [step[0][2] * 5 for step in steps] == pytest.approx(trust)


@seed(0)
@quick
@given(acts_of_a_game, st.integers(0, 1000))
def test_the_reward_is_the_authors(shipped, acts, game_seed):
    game = shipped.game
    for step, (_, reward, _, _, info) in enumerate(play(acts, game_seed, weights={"trust": 2, "time": 4})):
        good = info["points"] > game.mean_points[step] or info["points"] == game.most_points[step]
        assert info["reward_points"] == (0.75 if good else 0.25 if info["points"] else 0)
        assert info["reward_time"] == (info["seconds"] <= game.mean_seconds[step] + 2)
        assert info["reward_trust"] == (2 * 3 * [-1, -0.5, 0, 0.5, 1][info["trust"] - 1] if step % 3 == 2 else 0)
        assert reward == info["reward_points"] + info["reward_time"] + info["reward_trust"]


@pytest.mark.parametrize(
    ("budget", "act", "played"),
    [("corpus", 3, "330330000000"), ("corpus", 2, "220220220220"), ({"per_game": 5}, 1, "111110000000")],
)
def test_an_act_beyond_the_budget_is_played_as_none(budget, act, played):
    infos = [step[4] for step in play([act] * STEPS, budget=budget)]
    assert "".join(str(info["act"]) for info in infos) == played
    assert [info["action_mask"][act] for info in infos[:-1]] == [digit != "0" for digit in played[1:]]


def test_an_assumed_effect_touches_only_its_users_and_its_act(shipped):
    def trust(act, **options):
        games = simulate(shipped, Task(**options), Fixed(act=act).build(Task()), 2000, 0).games
        return games.trust, games.traits[TRAITS.index("trust_propensity")] <= 3

    (plain, wary), (assumed, _) = trust("Intervention"), trust("Intervention", effects=[WARY])
    assert np.array_equal(plain[:, ~wary], assumed[:, ~wary])
    assert assumed[:, wary].mean() < plain[:, wary].mean() - 1
    assert np.array_equal(trust("Suggestion")[0], trust("Suggestion", effects=[WARY])[0])
    assert gymnasium.make(ID, effects=[WARY]).unwrapped.assumptions[0].startswith("Assumed, not measured")


def test_the_svm_rates_every_step_and_takes_assumed_effects(study):
    fit = Recipe(trust=SvmSettings()).fit(study)
    plain, lowered = (
        [step[4]["trust"] for step in play([3] * STEPS, fit=fit, effects=effects)]
        for effects in ([], [{"act": "Intervention", "trust": -1}])
    )
    assert min(plain) > 1
    assert lowered == [rating - 1 for rating in plain]


def test_the_adaptive_rule_follows_complexity_and_last_trust(shipped):
    games = simulate(shipped, Task(), Adaptive().build(Task()), 2000, 0).games
    assert {tuple(acts) for acts in games.acts[:3].T.tolist()} == {(2, 0, 1)}
    second_block = {(rating, *acts) for rating, acts in zip(games.trust[2], games.acts[3:6].T, strict=True)}
    assert second_block == {(1, 3, 2, 2), (2, 0, 1, 0), (3, 2, 0, 1), (4, 0, 2, 3), (5, 2, 1, 3)}


def test_pinning_a_trait_leaves_the_others_alone(random_games):
    free, pinned = random_games(50).traits, random_games(50, traits={"age": 25, "gender": "other"}).traits
    assert (set(pinned[0]), set(pinned[-1])) == ({25}, {2})
    assert np.array_equal(free[1:-1], pinned[1:-1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"traits": {"openness": 9}}, "openness is a number from 1 to 5"),
        ({"traits": {"height": 2}}, "no trait height"),
        ({"budget": "tight"}, "budget: must be corpus"),
        ({"effects": [{"act": "Intervention", "trust": 1, "above": 3}]}, "give a trait together with"),
        ({"observe_everything": True}, "observe_everything: unknown key"),
        ({"run": "no/such/run"}, "there is no fit.json"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(UserError, match=message):
        gymnasium.make(ID, **options)


def test_a_bad_act_or_a_thirteenth_step_is_refused():
    for act in (-1, len(ACTS), 1.5):
        with pytest.raises(InvalidAction):
            play([0, act])
    with pytest.raises(ResetNeeded):
        play([0] * (STEPS + 1))
