from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ivcds.dialogue import Action, Turn, Utterance
from ivcds.models.codec import TooLong, key_token
from ivcds.prompts import Request, Segment

THANK = Action("greeting", "thank")
OPENING = Turn(driver=Utterance(text="Hi", actions=(Action("poi", "Crumb"),)))
REQUEST = Request("nlg", Utterance(text="Done.", actions=()), (THANK,), (Action("poi", "Crumb"), THANK), (OPENING,))


@pytest.fixture(scope="module")
def codec(tiny_model):
    return tiny_model().codec


def test_the_papers_format_has_five_marked_segments(tiny_model):
    codec = tiny_model(start_markers=True).codec
    assert codec.tokenizer.decode(codec.prompt(REQUEST, 0)[0]) == (
        "[sodp][poi] Crumb[greeting] thank[eodp][soau][eoau][soaa][eoaa][soda][poi] Crumb[eoda][sodu] Hi[eodu]"
        "[soau] Done.[eoau][soaa][eoaa][soda][greeting] thank[eoda][sodu]"
    )


pieces = st.sampled_from(["[eodu]", "[poi]", "<|endoftext|>", "🚗", "東京", " ", ".", " n't"]) | st.text(max_size=5)


@given(st.lists(pieces, min_size=1).map("".join).map(str.strip).filter(bool))
@example(text="a _ b")
def test_any_text_stays_text_and_comes_back_whole(codec, text):
    assert max(codec.text(text)) < codec.tokenizer.eos_token_id
    assert codec.prediction("nlg", codec.text(text)).text == text
    actions = (Action("poi", text), THANK)
    assert codec.prediction("pol", codec.body(Segment("da", actions))).actions == actions


@given(data=st.data())
def test_whatever_a_network_writes_parses_to_actions_with_known_keys(codec, data):
    added = st.sampled_from([*codec.key_ids.values(), *codec.end.values()])
    tokens = data.draw(st.lists(added | st.integers(0, len(codec.tokenizer) - 1)))
    assert all(key in codec.key_ids and value.strip() for key, value in codec.prediction("nlu", tokens).actions)


def test_a_key_never_takes_a_markers_token():
    assert key_token("eodu") != "[eodu]"


def test_a_long_dialogue_loses_its_oldest_turns_and_nothing_else(codec):
    history = tuple(Turn(driver=Utterance(text=f"This is turn {number}.")) for number in range(100))
    prompt, dropped = codec.prompt(replace(REQUEST, history=history), room=80)
    assert codec.context - 80 - 10 < len(prompt) <= codec.context - 80
    assert prompt == codec.prompt(replace(REQUEST, history=history[dropped:]), room=0)[0]


def test_a_turn_that_cannot_fit_is_refused(codec):
    with pytest.raises(TooLong):
        codec.prompt(replace(REQUEST, assistant=Utterance(text="word " * 400)), room=80)
