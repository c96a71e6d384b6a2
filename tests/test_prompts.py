from hypothesis import given
from hypothesis import strategies as st

from ivcds.dialogue import Action, Dialogue
from ivcds.prompts import Ablation, PromptFormat, PromptStyle, as_text, examples, parse_actions

DIALOGUE = Dialogue(
    id="a",
    split="train",
    turns=[
        {"driver": {"text": "Find a bakery.", "actions": [["poi_type", "bakery"]]}},
        {
            "assistant": {
                "text": "Crumb is at 4 Oak Avenue.",
                "actions": [["address", "4 oak ave"], ["monday", "rain"], ["poi", "crumb"]],
            },
            "driver": {"text": "Thanks!", "actions": [["greeting", "thank"]]},
        },
        {"assistant": {"text": "Bye.", "actions": None}, "driver": {"text": "Ta.", "actions": [["greeting", "thank"]]}},
        {"assistant": {"text": "Drive safely.", "actions": []}},
    ],
)


def test_only_labelled_turns_are_asked():
    asked = [(example.turn, example.request.task) for example in examples(DIALOGUE, Ablation())]
    assert asked == [(0, "pol"), (0, "nlg"), (1, "nlu"), (1, "pol"), (1, "nlg"), (2, "pol"), (2, "nlg"), (3, "nlu")]


def test_a_request_holds_neither_its_answer_nor_a_later_turn():
    for example in examples(DIALOGUE, Ablation()):
        request = example.request
        assert request.history == DIALOGUE.turns[: example.turn]
        assert request.task == "nlg" or request.driver_actions is None
        assert request.task != "nlu" or request.assistant.actions is None


def test_unsaid_items_keep_their_repeats():
    unsaid = [example.request.unsaid() for example in examples(DIALOGUE, Ablation()) if example.request.task == "pol"]
    thank = Action("greeting", "thank")
    assert unsaid == [(Action("poi_type", "bakery"), thank, thank), (thank, thank), (thank,)]


def test_spoken_labels_follow_the_words_and_leave_the_reference_alone():
    example = next(example for example in examples(DIALOGUE, Ablation()) if example.request.task == "nlu")
    once = PromptFormat.learn(PromptStyle(spoken_labels=True), [DIALOGUE])
    often = PromptFormat.learn(PromptStyle(spoken_labels=True), [DIALOGUE] * 3)
    assert as_text(once.answer(example).content) == "[poi] Crumb [address] 4 Oak Ave"
    assert as_text(often.answer(example).content) == "[poi] Crumb [address] 4 Oak Ave [monday] rain"
    assert len(example.reference.actions) == 3


values = st.text(st.characters(exclude_characters="["), min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.builds(Action, st.from_regex(r"[a-z_]+", fullmatch=True), values)).map(tuple))
def test_actions_survive_being_written_and_read(actions):
    assert parse_actions(as_text(actions)) == actions


@given(st.lists(st.sampled_from([*"[]ab_ \n", "[poi]", "[eoda]"]) | st.text(max_size=3)).map("".join))
def test_any_text_parses_to_actions_with_values(text):
    assert all(key and value.strip() for key, value in parse_actions(text))
