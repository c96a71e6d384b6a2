import json
import os
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from ivcds.data.kvret_full import read_kvret_full
from ivcds.data.kvret_raw import read_kvret_raw
from ivcds.data.released import read_released
from ivcds.dialogue import Goal
from ivcds.prompts import spoken_values
from ivcds.runtime.errors import UserError
from ivcds.simulation.judge import judge
from ivcds.values import normalise

DATA = Path(os.environ.get("IVCDS_DATA_DIR", "absent"))
ARCHIVE = DATA / "kvret/kvret_dataset_public.zip"
RELEASED = [DATA / f"ivcds/{name}_data_with_dp.json" for name in ("train", "dev", "test")]
needs_corpus = pytest.mark.skipif(
    not all(path.exists() for path in [ARCHIVE, *RELEASED]), reason="KVRET is not in IVCDS_DATA_DIR"
)
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def original(intent, rows, *lines):
    """A made-up dialogue in KVRET's format. An assistant's line is its text and its slots."""
    turns = [
        {"turn": "driver", "data": {"utterance": line}}
        if isinstance(line, str)
        else {"turn": "assistant", "data": {"utterance": line[0], "slots": line[1], "requested": {}}}
        for line in lines
    ]
    return {"dialogue": turns, "scenario": {"kb": {"items": rows}, "task": {"intent": intent}}}


@pytest.fixture
def archive(tmp_path):
    week = dict.fromkeys(DAYS, "dry, low of 10F, high of 20F") | {"friday": "hail, low of 30F, high of 45F"}
    dialogues = [
        original(
            "navigate",
            [{"poi": "Juniper Inn", "poi_type": "rest stop", "address": "4 Elm St"}],
            "Any hotel around?",
            ("Juniper Inn is one. Would you like directions?", {"poi_type": "rest stop "}),
            "What is the address of Juniper Inn?",
            ("4 Elm Street.", {"poi": "Juniper Inn"}),
        ),
        original(
            "weather",
            [{"location": "omaha", **week}],
            "Omaha on Friday?",
            ("Between 30F and 45F.", {"location": "Omaha"}),
            "Thanks",
            ("Bye", {}),
        ),
        original("schedule", None, "Remind me of chess at 5pm", ("Which day?", {"event": "chess", "time": "5pm"})),
    ]
    with zipfile.ZipFile(tmp_path / "kvret.zip", "w") as files:
        for name in ("train", "dev", "test"):
            files.writestr(f"kvret_{name}_public.json", json.dumps(dialogues if name == "train" else []))
    return tmp_path / "kvret.zip"


def test_raw_follows_the_paper(archive):
    place, weather = read_kvret_raw(archive)
    assert [turn.driver.actions for turn in place.turns] == [(("poi_type", "rest stop"),), (("poi", "Juniper Inn"),)]
    assert [turn.assistant.actions for turn in place.turns] == [(), (("poi", "Juniper Inn"),)]
    assert weather.turns[1].assistant.actions == (("friday", "hail, low of 30F, high of 45F"),)
    assert weather.profile == (("location", "Omaha"), ("greeting", "thank"))


def test_full_adds_requests_acts_and_reminders_and_keeps_answers_out_of_goals(archive):
    place, _, reminder = read_kvret_full(archive)
    assert place.scenario.goal == Goal(constraints=[("poi_type", "hotel")], requests=["address"])
    assert place.turns[1].assistant.actions == (("poi", "Juniper Inn"), ("act", "offer"))
    assert place.turns[2].assistant.actions == (("address", "4 Elm Street"),)
    assert reminder.turns[0].driver.actions == (("event", "chess"), ("time", "5pm"), ("request", "reminder"))
    assert reminder.turns[1].assistant.actions == (("request", "date"),)


def test_another_file_is_refused(tmp_path):
    (tmp_path / "kvret.zip").write_text("not a zip")
    with pytest.raises(UserError, match="not the KVRET archive"):
        read_kvret_raw(tmp_path / "kvret.zip")


@needs_corpus
@pytest.mark.parametrize("speaker", ["assistant", "driver"])
def test_raw_labels_agree_with_the_released_ones(speaker):
    def labels(dialogues):
        said = (getattr(turn, speaker) for dialogue in dialogues for turn in dialogue.turns)
        return Counter((side.text.strip(), key, normalise(value)) for side in said for key, value in side.actions)

    ours, theirs = labels(read_kvret_raw(ARCHIVE)), labels(read_released(*RELEASED))
    assert 200 * (ours & theirs).total() / (ours.total() + theirs.total()) >= 97


@needs_corpus
def test_full_labels_were_all_said_and_most_real_answers_pass_the_judge():
    dialogues = read_kvret_full(ARCHIVE)
    sides = [side for each in dialogues for turn in each.turns for side in (turn.assistant, turn.driver) if side]
    assert all(value in side.text for side in sides for value in spoken_values(side.actions))
    judged = [each for each in dialogues if each.split == "validation" and each.scenario.knowledge_base]
    assert sum(judge(each.scenario, each.turns).success for each in judged) / len(judged) > 0.83
