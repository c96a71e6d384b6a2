import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ivcds.dialogue import Action
from ivcds.domains import DOMAINS
from ivcds.domains.base import CHOOSE, DONE, NO_MATCH, NOT_UNDERSTOOD, OFFER
from ivcds.domains.cues import acts_in, own_sentences, requests_in, sentences
from ivcds.domains.measures import agree
from ivcds.domains.mentions import Vocabulary, asserted
from ivcds.values import canonical, find, tokens

WORDS = "five twenty first hundred oh 5 17:30 p.m. am half past May St no traffic miles rain , . - ** ² ٣ 😀 9999999"


@pytest.mark.parametrize(
    ("key", "one", "other"),
    [
        ("time", "5pm", "five p.m."),
        ("time", "5pm", "5:00 PM"),
        ("time", "17:30", "half past five in the evening"),
        ("time", "12pm", "noon"),
        ("date", "the 21st", "Friday, May twenty-first"),
        ("date", "2027-01-12", "Tuesday the 12th"),
        ("address", "783 Arcadia Pl", "seven eighty-three Arcadia Place"),
        ("address", "408 Quay Ave", "four oh eight Quay Avenue"),
        ("poi", "P.F. Changs", "PF Chang\N{RIGHT SINGLE QUOTATION MARK}s"),
        ("poi", "Café Noir", "cafe noir"),
        ("poi", "Mu\N{COMBINING DIAERESIS}ller", "Müller"),
        ("date", "15 Jan 2027", "January 15th"),
        ("distance", "1 miles", "a mile"),
        ("distance", "2.5 km", "two point five kilometres"),
        ("distance", "8 km", "5 miles"),
        ("traffic_info", "none", "no traffic"),
        ("party", "mother", "your mom"),
        ("room", "conference room 102", "room one hundred and two"),
    ],
)
def test_spellings_of_one_value_agree(key, one, other):
    assert agree(key, one, other)


@pytest.mark.parametrize(
    ("key", "one", "other"),
    [
        ("time", "5pm", "5am"),
        ("time", "5pm", "5:30 PM"),
        ("date", "the 1st", "the 21st"),
        ("date", "May 3", "June 3"),
        ("address", "783 Arcadia Pl", "83 Arcadia Pl"),
        ("distance", "2 miles", "2 km"),
        ("traffic_info", "no traffic", "heavy traffic"),
    ],
)
def test_different_values_do_not(key, one, other):
    assert not agree(key, one, other)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text() | st.lists(st.sampled_from(WORDS.split())).map(" ".join))
def test_any_text_can_be_read_and_holds_itself(text):
    spans = [(token.start, token.end) for token in tokens(text)]
    assert spans == sorted(spans) and all(0 <= start < end <= len(text) for start, end in spans)
    assert find(text, text) or not canonical(text).removeprefix("the ")
    for domain in DOMAINS:
        mentions = Vocabulary(domain).facts(text)
        assert set(asserted(text, mentions)) <= set(mentions)
        assert all(text[mention.start : mention.end] == mention.value for mention in mentions)
        assert all(key in ("act", "request") for key, _ in acts_in(text, domain))


def test_sentences_survive_abbreviations_and_lists():
    text = "P.F. Chang's is 2.5 miles off. It's at 5 p.m. on Monday.\n1. **Crumb**"
    assert sentences(text) == ("P.F. Chang's is 2.5 miles off.", "It's at 5 p.m. on Monday.", "**Crumb**")


def test_an_echo_is_not_the_assistants_own():
    said = ["Set a reminder for dinner."]
    assert own_sentences("Okay, set a reminder for dinner.", said) == ()
    assert own_sentences("I'll set a reminder for dinner.", said) != ()


@pytest.mark.parametrize(
    ("domain", "text", "acts"),
    [
        ("weather", "Which city?", [Action("request", "location")]),
        ("schedule", "Please tell me the day and time.", [Action("request", "date"), Action("request", "time")]),
        ("navigate", "Which one would you like?", [CHOOSE]),
        ("navigate", "There is no bakery, would you like a cafe?", [NO_MATCH, OFFER]),
        ("navigate", "There is no traffic. What else can I do?", []),
        ("navigate", "Navigation started.", [DONE]),
        ("navigate", "I can set a route if you like.", []),
        ("schedule", "I couldn't set the reminder.", []),
        ("weather", "Sorry, I didn't catch that.", [NOT_UNDERSTOOD]),
    ],
)
def test_acts(domain, text, acts):
    assert list(acts_in(text, domain)) == acts


def test_a_wish_about_traffic_is_not_a_question_about_it():
    assert requests_in("How is the traffic?", "navigate") == ["traffic_info"]
    assert requests_in("What is the bakery with the least traffic?", "navigate") == []
