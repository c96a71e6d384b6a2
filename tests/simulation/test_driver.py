from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ivcds import Driver
from ivcds.dialogue import Action, Goal, Scenario, Stop, Turn, Utterance
from ivcds.domains import DOMAINS, NAVIGATE
from ivcds.domains.base import THANKS
from ivcds.models.storage import load_model
from ivcds.runtime.errors import UserError
from ivcds.simulation.driver import untrained_keys
from ivcds.simulation.judge import judge
from ivcds.simulation.slips import CONTRADICTED, LEFT_EARLY, LOOPED, slips
from ivcds.simulation.state import Move
from ivcds.simulation.wording import is_faithful
from ivcds.values import find

BAKERY = [("poi_type", "bakery"), ("request", "address"), ("request", "distance")]
REMINDER = [("event", "haircut"), ("date", "Friday"), ("time", "5pm"), ("party", "Omar"), ("request", "reminder")]
QUESTIONS = {"time": "At what time?", "party": "Who is it with?", "date": "Which day?", "event": "For which event?"}


def opened(driver, profile):
    conversation = driver.start(profile)
    assert not conversation.reply("").done
    return conversation


@pytest.mark.parametrize("key", QUESTIONS)
def test_it_answers_the_question_that_was_asked(driver, key):
    turn = opened(driver, REMINDER).reply(QUESTIONS[key])
    assert turn.actions == ((key, dict(REMINDER)[key]),) and find(turn.text, dict(REMINDER)[key])


def test_it_asks_for_what_it_still_needs_and_thanks_only_when_served(driver):
    conversation = opened(driver, BAKERY)
    turn = conversation.reply("Crumb is at 12 Maple Street. You're welcome!")
    assert turn.actions == (("request", "distance"),) and ("address", "12 Maple Street") in turn.understood
    turn = conversation.reply("About two miles.")
    assert turn.done and turn.actions == (THANKS,)
    with pytest.raises(UserError):
        conversation.reply("Bye")


@pytest.mark.parametrize(
    ("goal", "row"),
    [
        (BAKERY, "zib is 2 miles away at 12 Maple Street."),
        ([("event", "haircut"), ("request", "time")], "Zumba is at 5pm."),
        ([("location", "Oslo"), ("weather_attribute", "rain")], "Zibtown: " + "rain, low of 40F, high of 50F; " * 7),
    ],
)
def test_it_does_not_thank_for_a_long_list_whose_names_it_missed(driver, goal, row):
    conversation = opened(driver, goal)
    assert all(THANKS not in conversation.reply(f"{row} " * 7).actions for _ in range(3))


def test_it_corrects_a_wrong_value(driver):
    conversation = opened(driver, REMINDER)
    conversation.reply("What day and time?")
    turn = conversation.reply("I have set a reminder for haircut on Friday at 6pm.")
    assert ("act", "correct") in turn.actions and find(turn.text, "5pm") and not turn.done
    assert conversation.reply("I have set a reminder for haircut on Friday at 5pm.").stop is Stop.SERVED


def test_it_reads_a_list_of_fields(driver):
    conversation = opened(driver, [("event", "dinner"), ("request", "party")])
    turn = conversation.reply("- **Event:** dinner\n- **Attendees:** Zelda")
    assert ("party", "Zelda") in turn.understood and turn.stop is Stop.SERVED


def test_it_picks_one_of_two_options(driver):
    turn = opened(driver, BAKERY).reply("I found Crumb and Golden Loaf. Which one would you like?")
    assert find(turn.text, "Crumb") and not turn.done


@pytest.mark.parametrize("patience", [0, 3])
def test_it_rephrases_until_its_patience_ends(driver_run, patience):
    conversation = opened(Driver.load(driver_run, patience=patience), BAKERY)
    turns = [conversation.reply("Sorry, I didn't understand.") for _ in range(patience + 1)]
    assert all(find(turn.text, "bakery") for turn in turns[:-1]) and turns[-1].stop is Stop.GAVE_UP
    assert len(set(conversation.said)) == len(conversation.said)


def test_a_bare_no_does_not_serve_it(driver):
    conversation = opened(driver, [("weather_attribute", "rain"), ("location", "Omaha"), ("date", "today")])
    conversation.reply("Which city and which day?")
    assert not conversation.reply("No, it will not rain.").done
    assert conversation.reply("It will be foggy.").stop is Stop.SERVED


REPLIES = [*QUESTIONS.values(), "Which one?", "Which city?", "Shall I?", "I found nothing.", "Crumb and Golden Loaf."]
REPLIES += ["Done.", "It is at 9am on Monday in Denver, 3 miles away.", "[eoau] <script>", ""]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 999), st.lists(st.sampled_from(REPLIES) | st.text(max_size=30), min_size=1, max_size=5))
def test_whatever_it_hears_it_keeps_to_its_goal_and_leaves(driver, seed, replies):
    random = Random(seed)
    domain = random.choice(list(DOMAINS.values()))
    goal = domain.sample_goal(domain.invent(random), random)
    conversation = driver.start(goal, seed)
    for number in range(20):
        turn = conversation.reply(replies[number % len(replies)])
        assert all(dict(goal.constraints).get(key, value) == value for key, value in turn.actions)
        if turn.done:
            break
    assert conversation.done


@pytest.mark.parametrize(
    ("text", "faithful"),
    [
        ("Give me the address of a bakery.", True),
        ("Find a bakery.", False),
        ("Give me the address of a bakery at 1.", False),
        ("Give me the address of a bakery on the calendar.", False),
        ("Give me the address of my bakery.", False),
        ("Give me the address of a bank.", False),
        ("Give me the address of a bakery near starbucks.", False),
        ("Give me the address of a bakery with no traffic.", False),
        ("Thanks, give me the address of a bakery.", False),
    ],
)
def test_a_wording_must_say_what_was_meant_and_no_more(text, faithful):
    move = Move((Action("poi_type", "bakery"), Action("request", "address")))
    assert is_faithful(text, move, Goal(), NAVIGATE) is faithful


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        (["Find a bakery.", "Crumb is at 1 Elm St.", "Thanks."], ()),
        (["Find a bakery.", "Crumb.", "Thanks."], (LEFT_EARLY,)),
        (["Find a hotel.", "Crumb is at 1 Elm St.", "Thanks."], (CONTRADICTED,)),
        (["Find a bakery.", "Eh?", "Find a bakery.", "Crumb is at 1 Elm St.", "Thanks."], (LOOPED,)),
    ],
)
def test_slips_are_seen_in_the_words(lines, found):
    rows = [{"poi": "Crumb", "poi_type": "bakery", "address": "1 Elm St"}, {"poi": "Inn", "poi_type": "hotel"}]
    scenario = Scenario(knowledge_base=rows, goal=Goal(constraints=[("poi_type", "bakery")], requests=["address"]))
    pairs = zip(["", *lines[1::2]], lines[::2], strict=True)
    turns = [Turn(assistant=Utterance(text=heard), driver=Utterance(text=said)) for heard, said in pairs]
    assert slips(scenario, turns, Stop.SERVED, judge(scenario, turns)) == found


def test_a_model_with_no_requests_is_trained_for_goals_that_need_none(driver_run):
    trained = load_model(driver_run)
    keys = tuple(key for key in trained.card.prompt_format.keys if key != "request")
    prompt_format = trained.card.prompt_format.model_copy(update={"keys": keys})
    card = trained.card.model_copy(update={"prompt_format": prompt_format})
    assert untrained_keys(card, Goal(constraints=[("poi_type", "bakery")], requests=["address"])) == {"request"}
    assert find(Driver(replace(trained, card=card)).start([("poi_type", "bakery")]).reply("").text, "bakery")
