import os
import random
import subprocess
import sys

import pytest

from ivcds.data.names import made_up_name, rename, unseen_name
from ivcds.data.sample import sample_dialogues
from ivcds.dialogue import Dialogue
from ivcds.values import locate

KINDS = ("place", "address", "city", "person", "event")


def renamed(text, actions, reply="Thanks."):
    turn = {"assistant": {"text": text, "actions": actions}, "driver": {"text": reply, "actions": actions[:1]}}
    return rename(Dialogue(id="a", split="test", turns=[turn]), lambda kind, _: f"New {kind}", random.Random(0))


def test_words_actions_and_profile_change_together():
    dialogue = renamed("Crumb is at 4 Oak St.", [["poi", "Crumb"], ["address", "4 Oak St"]], reply="go to crumb")
    turn = dialogue.turns[0]
    assert (turn.assistant.text, turn.driver.text) == ("New place is at New address.", "go to new place")
    assert dialogue.profile == turn.driver.actions == turn.assistant.actions[:1] == (("poi", "New place"),)


@pytest.mark.parametrize(
    ("text", "actions", "reply"),
    [
        ("It is at 4 Oak Avenue.", [["address", "4 Oak Ave"]], "Thanks."),
        ("Try Elm Shopping Center.", [["poi", "Elm Shopping Center"], ["poi_type", "shopping center"]], "Thanks."),
        ("Try Crumbs Cafe.", [["poi", "Crumbs Cafe"]], "Crumb's, then."),
    ],
)
def test_a_name_stays_where_the_words_would_no_longer_give_the_labels(text, actions, reply):
    assert renamed(text, actions, reply).turns[0].assistant.text == text


def test_every_label_that_was_said_is_still_said():
    before = sample_dialogues(90, 0)
    after = [rename(dialogue, made_up_name, random.Random(dialogue.id)) for dialogue in before]

    def said(dialogues):
        turns = (turn for dialogue in dialogues for turn in dialogue.turns)
        return [bool(locate(turn.assistant.text, value)) for turn in turns for _, value in turn.assistant.actions]

    assert sum(old != new for old, new in zip(before, after, strict=True)) > 45
    assert said(before) == said(after)


def test_training_never_makes_up_an_unseen_name():
    chance = random.Random(0)
    made_up = {made_up_name(kind, chance).lower() for kind in KINDS for _ in range(3000)}
    assert len(made_up) > 10_000
    assert made_up.isdisjoint(unseen_name(kind, chance).lower() for kind in KINDS for _ in range(300))


def test_made_up_names_are_the_same_in_every_process():
    script = f"""
import random
from ivcds.data.names import made_up_name
print([made_up_name(kind, random.Random(seed)) for kind in {KINDS} for seed in range(200)])"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second
