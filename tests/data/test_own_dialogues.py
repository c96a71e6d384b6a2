import json
import zipfile
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ivcds.data.convlab import read_convlab
from ivcds.data.jsonl import read_jsonl
from ivcds.data.sample import sample_dialogues
from ivcds.data.sheet import read_csv
from ivcds.data.splits import complete_splits, identities
from ivcds.runtime.errors import UserError
from ivcds.scoring.actions import action_scores, count_actions

SAMPLE = sample_dialogues(40, 0)
SHEET = '''id,speaker,text,actions
a,driver,"Thai food, please [eodu] 🍜",food=thai
a,assistant,Try 寿司.,name=寿司
a,user,Phone?,request=phone
a,user,Bye.,bye
b,system,Hello.,
b,driver,Hi,"note=""x; y=z"""
'''
TYPED = '''Our study;;;;
Dialogue ID;Turn;Role;Utterance;Acts

a;2;Assistant;Try 寿司.;Name = 寿司
;1;Driver;Thai food, please [eodu] 🍜;food=thai;
;3;User;Phone?;request=phone
;10;USER;Bye.;bye
b;1;System;Hello.;
;2;Driver;Hi;"note=""x; y=z"""
'''


def act(intent, slot="", value=None, domain="hotel"):
    return {"intent": intent, "domain": domain, "slot": slot} | ({} if value is None else {"value": value})


def entry(*turns, name="d1", **more):
    said = [{"speaker": who, "utterance": text, "dialogue_acts": {"binary": acts}} for who, text, acts in turns]
    return {"dialogue_id": name, "turns": said, **more}


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return write


def test_a_sheet_becomes_turns_however_it_was_typed(file):
    first, second = clean = read_csv(file("clean.csv", SHEET))
    assert first.turns[0].driver.text == "Thai food, please [eodu] 🍜"
    assert first.turns[1].assistant.actions == (("name", "寿司"),)
    assert first.profile == (("food", "thai"), ("request", "phone"), ("act", "bye"))
    assert (second.turns[0].assistant.actions, second.profile) == ((), (("note", "x; y=z"),))
    assert read_csv(file("typed.csv", TYPED)) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("a,user,Bye", "a,robot,Bye", "row 5, column speaker: 'robot'"),
        ("request=phone", "request: phone", "row 4, column actions"),
        ("food=thai", '"food=thai, area=north"', "row 2, column actions"),
        ("text,", "words,", "no column text"),
        ("b,system,Hello.,\n", "b,system,Hello.,\nb,user,Hi,\n" * 501, "row 6: turns: .* at most 500"),
    ],
    ids=range(5),
)
def test_a_sheets_mistake_is_placed(file, old, new, message):
    with pytest.raises(UserError, match=message):
        read_csv(file("sheet.csv", SHEET.replace(old, new)))


def test_the_unified_format_with_an_unlabelled_system_that_speaks_first(file, tmp_path):
    acts = [act("inform", "area", "north"), act("request", "phone"), act("thank", domain="general")]
    path = file("dialogues.json", [entry(("system", "Hello", []), ("user", "North", acts), ("system", "Bye", []))])
    (dialogue,) = read_convlab(path)
    assert [turn.assistant.actions for turn in dialogue.turns] == [None, None]
    assert dialogue.profile == (("area", "north"), ("request", "phone"), ("act", "thank"))
    assert (dialogue.scenario, dialogue.turns[1].driver) == (None, None)
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.write(path, "data/dialogues.json")
    assert read_convlab(tmp_path / "data.zip") == read_convlab(tmp_path) == [dialogue]


def test_keys_name_their_domain_where_there_are_several(file):
    acts = [act("inform", "area", "north"), act("inform", "day", 3, "train")]
    (dialogue,) = read_convlab(file("dialogues.json", [entry(("user", "North", acts))]))
    assert dialogue.profile == (("hotel area", "north"), ("train day", "3"))


def test_camrests_requests_count(data_dir):
    dialogues = read_convlab(data_dir / "convlab/camrest/data.zip")
    assert Counter(dialogue.split for dialogue in dialogues) == {"train": 406, "validation": 135, "test": 135}
    totals = Counter()
    for actions in (turn.driver.actions for dialogue in dialogues for turn in dialogue.turns if turn.driver):
        totals.update(count_actions(tuple(action for action in actions if action.key != "request"), actions))
    assert 60 < action_scores(totals, False)["f1"] < 80


def test_a_task_with_no_labels_is_skipped_and_said_to_be(ivcds, file, tmp_path, capsys):
    rows = "".join(f"{n},driver,I want thing number {n}\n{n},assistant,Here it is\n" for n in range(20))
    data = ["data=csv", f"data.path={file('words.csv', 'id,speaker,text\n' + rows)}"]
    assert ivcds("train", "model=lexicon", *data, "logger=none", f"hydra.run.dir={tmp_path}/run") == 0
    assert "NLU and POL: no labels" in capsys.readouterr().out
    assert {
        name.split("/")[1]
        for name in json.loads((tmp_path / "run/metrics.json").read_text())
        if name.startswith("test/")
    } == {"nlg"}


@given(st.integers(0, 1000), st.randoms(use_true_random=False))
def test_a_seeded_split_keeps_repeats_together_whatever_the_order(seed, chance):
    own = [dialogue.model_copy(update={"split": None}) for dialogue in SAMPLE]
    own += [dialogue.model_copy(update={"id": f"copy{dialogue.id}", "scenario": None}) for dialogue in own[:8]]
    own += [
        a.model_copy(update={"id": f"again{a.id}", "turns": b.turns[:1]})
        for a, b in zip(own[8:16], own[16:], strict=False)
    ]
    split = complete_splits(own, seed)
    places = {(identity, dialogue.split) for dialogue in split for identity in identities(dialogue)}
    assert len(places) == len(dict(places))
    assert {dialogue.split for dialogue in split} == {"train", "validation", "test"}
    shuffled = complete_splits(chance.sample(own, len(own)), seed)
    assert {each.id: each.split for each in shuffled} == {each.id: each.split for each in split}


def test_missing_validation_comes_from_training_alone():
    given = [dialogue for dialogue in SAMPLE if dialogue.split != "validation"]
    moves = {(old.split, new.split) for old, new in zip(given, complete_splits(given, 0), strict=True)}
    assert moves == {("train", "train"), ("train", "validation"), ("test", "test")}


@pytest.mark.parametrize(
    ("turns", "place"),
    [
        ([{"user": {"text": "Hi"}}], "turns.0.driver"),
        ([{"driver": {"content": "Hi"}}], "turns.0.driver.text"),
        ([{"driver": {"text": "Hi"}}, {"system": {"text": "Yes?"}, "driver": {"text": "Bye"}}], "turns.1.assistant"),
        ([{"assistant": {"text": "Yes?"}}, {"driver": {"text": "Bye"}}], "turns.0.driver"),
    ],
)
def test_words_under_another_name_are_not_lost_unnoticed(file, turns, place):
    with pytest.raises(UserError, match=f"line 1: {place}: missing"):
        read_jsonl(file("own.jsonl", json.dumps({"id": 1, "turns": turns})))


def test_a_null_assistant_is_silent(file):
    turns = [{"assistant": None, "driver": {"text": "Hi"}}]
    (dialogue,) = read_jsonl(file("own.jsonl", json.dumps({"id": 1, "turns": turns})))
    assert dialogue.turns[0].assistant.text == ""


def test_a_key_is_the_same_in_any_case_and_with_spaces_around_it(tmp_path):
    said = {"text": "Thai, please", "actions": [[" Food ", "Thai"]]}
    (tmp_path / "own.jsonl").write_text(json.dumps({"id": 1, "turns": [{"driver": said}]}))
    assert read_jsonl(tmp_path / "own.jsonl")[0].profile == (("food", "Thai"),)
