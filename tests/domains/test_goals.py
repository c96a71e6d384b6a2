from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ivcds.data.sample import sample_dialogues
from ivcds.dialogue import SPLITS, Goal
from ivcds.domains import DOMAINS, KINDS, NAVIGATE, require_domain
from ivcds.domains.base import actions_of
from ivcds.domains.measures import DAYS
from ivcds.domains.weather import days_meant
from ivcds.prompts import spoken_values
from ivcds.runtime.errors import UserError
from ivcds.values import find, says


@pytest.mark.parametrize("domain", DOMAINS.values(), ids=list(DOMAINS))
@settings(derandomize=True, max_examples=60, deadline=None)
@given(seed=st.integers(0, 10**6))
def test_sampled_goals_can_be_met_and_said_and_hold_no_answer(domain, seed):
    random = Random(seed)
    rows = domain.invent(random)
    goal = domain.sample_goal(rows, random)
    assert require_domain(goal) is domain and domain.kind(goal) in KINDS
    assert domain.possible(rows, goal)
    assert not domain.possible(rows, domain.impossible_goal(rows, random))
    assert not {*goal.requests} & dict(goal.constraints).keys()
    assert all(find(domain.ask(actions_of(goal), random), value) for _, value in goal.constraints)


def test_preferences_choose_among_places():
    rows = [
        {"poi": "Near", "poi_type": "rest stop", "distance": "1 mile", "traffic_info": "heavy traffic"},
        {"poi": "Far", "poi_type": "rest stop", "distance": "9 km", "traffic_info": "no traffic"},
    ]

    def names(**wanted):
        return [row["poi"] for row in NAVIGATE.matches(rows, Goal(constraints=tuple(wanted.items())))]

    assert names(poi_type="hotels") == ["Near", "Far"]
    assert names(poi_type="hotel", distance="closest") == ["Near"]
    assert names(poi_type="hotel", traffic_info="avoid heavy traffic") == ["Far"]
    assert names(poi_type="hotel", distance="within 6 miles") == ["Near", "Far"]
    assert names(poi_type="bakery") == []


def test_days_are_counted_from_today():
    row = dict.fromkeys(DAYS, "rain") | {"today": "saturday"}
    assert days_meant("today and tomorrow", row) == ["saturday", "sunday"]
    assert days_meant("the day after tomorrow", row) == ["monday"]
    assert days_meant("Sunday through Tuesday", row) == ["sunday", "monday", "tuesday"]
    assert len(days_meant("this week", row)) == 7


def test_a_goal_with_a_foreign_key_is_refused_by_name():
    with pytest.raises(UserError, match="cannot have 'phone'"):
        require_domain(Goal(constraints=[("poi_type", "bakery")], requests=["phone"]))


def test_the_sample_covers_everything_and_says_its_labels():
    dialogues = sample_dialogues(9, seed=0)
    assert {(each.domain, each.split) for each in dialogues} == {(name, split) for name in DOMAINS for split in SPLITS}
    assert dialogues == sample_dialogues(9, seed=0) != sample_dialogues(9, seed=1)
    sides = [side for each in sample_dialogues(90, 0) for turn in each.turns for side in (turn.assistant, turn.driver)]
    assert all(says(side.text, value) for side in sides for value in spoken_values(side.actions))
