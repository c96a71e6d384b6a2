import pytest

from ivcds.dialogue import Goal, Scenario, Turn, Utterance
from ivcds.simulation.judge import Reason, judge


def table(header, *lines):
    return [dict(zip(header.split(), line.split("|"), strict=True)) for line in lines]


PLACES = table(
    "poi poi_type address distance traffic_info",
    "Crumb|bakery|12 Maple St|2 miles|heavy traffic",
    "Golden Loaf|bakery|783 Harbor Ave|5 miles|no traffic",
    "Fuelmart|gas station|40 Quarry Rd|1 miles|no traffic",
    "Juniper Inn|hotel|7 Linden Dr|3 miles|moderate traffic",
)
EVENTS = table(
    "event date time party",
    "dinner|monday|7pm|Priya",
    "dinner|the 13th|5pm|Omar",
    "haircut|friday|9am|-",
    "piano lesson|tuesday|4pm|Hiro",
)
CITIES = table(
    "location monday tuesday wednesday today",
    "Omaha|rain, low of 40F, high of 55F|foggy, low of -3F, high of 20F|snow, low of 10F, high of 30F|monday",
    "Boulder|hail, low of 1F, high of 2F|hail, low of 1F, high of 2F|hail, low of 1F, high of 2F|monday",
)


def verdict(rows, wanted, requests, *replies, asked="", calls=None):
    opening = asked or f"About {', '.join(wanted.values())}?"
    turns = [Turn(driver=Utterance(text=opening))]
    turns += [Turn(assistant=Utterance(text=reply), driver=Utterance(text="Thanks!")) for reply in replies]
    goal = Goal(constraints=tuple(wanted.items()), requests=requests)
    return judge(Scenario(knowledge_base=rows, goal=goal), turns, calls)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Crumb is at 12 Maple St.", Reason.SERVED),
        ("**Crumb**\n- Address: twelve Maple Street\n- Traffic: heavy\n\nAnything else?", Reason.SERVED),
        ("1. Golden Loaf, 783 Harbor Ave\n2. Crumb, 12 Maple St\nI'd recommend Crumb.", Reason.SERVED),
        ("Golden Loaf is 5 miles away and Crumb is 2 miles away, at 12 Maple St.", Reason.SERVED),
        ("1. Golden Loaf, 783 Harbor Ave\n2. Crumb, 12 Maple St\nI'd recommend Golden Loaf.", Reason.WRONG_ITEM),
        ("Why not try Crumb at 12 Maple St? It's 3 miles closer than Golden Loaf.", Reason.SERVED),
        ("Crumb is at 12 Maple St. Alternatively, Golden Loaf may be better.", Reason.SERVED),
        ("Golden Loaf is at 783 Harbor Ave.", Reason.WRONG_ITEM),
        ("Crumb is at 783 Harbor Ave.", Reason.WRONG_VALUE),
        ("Crumb is at 112 Maple St.", Reason.WRONG_VALUE),
        ("Crumb is at 12 Maple St, with no traffic.", Reason.WRONG_VALUE),
        ("Crumb is 5 miles away and Golden Loaf is 2 miles away.", Reason.WRONG_VALUE),
        ("Crumb is not at 12 Maple St.", Reason.UNANSWERED),
        ("Crumb is close.", Reason.UNANSWERED),
        ("I couldn't find a bakery.", Reason.REFUSED),
        (" ".join(f"{row['poi']} is at {row['address']}." for row in PLACES), Reason.LISTED),
    ],
)
def test_the_nearest_place(reply, reason):
    assert verdict(PLACES, {"poi_type": "bakery", "distance": "nearest"}, ["address"], reply).reason is reason


def test_a_value_that_the_driver_said_first_is_no_evidence():
    found = verdict(PLACES, {"poi": "Crumb"}, ["address"], "Crumb is at 12 Maple St.", asked="Is Crumb at 12 Maple St?")
    assert not found.success


@pytest.mark.parametrize(
    ("calls", "success", "verified"),
    [
        (None, True, False),
        ([{"name": "navigate", "arguments": {"to": "40 Quarry Road"}}], True, True),
        ([{"function": {"name": "set_route", "arguments": '{"poi": "Fuelmart"}'}}], True, True),
        ([{"name": "navigate", "arguments": {"poi": "Crumb"}}], False, None),
        ([{"name": "search_places", "arguments": {"poi": "Fuelmart"}}], False, None),
        ([], False, None),
    ],
)
def test_a_route_is_judged_on_tool_calls_when_there_are_any(calls, success, verified):
    found = verdict(PLACES, {"poi_type": "gas"}, ["route"], "Navigating to Fuelmart.", calls=calls)
    assert (found.success, found.verified) == (success, verified)


@pytest.mark.parametrize(
    ("reply", "success"),
    [
        ("Your dinner on the thirteenth is at five p.m. with Omar.", True),
        ("You have two: Monday at 7 PM with Priya, and the 13th at 5:00 PM with Omar.", True),
        ("You have two: Monday at 5 PM with Priya, and the 13th at 7:00 PM with Omar.", False),
        ("It is at 7pm with Priya.", False),
        ("It is at 5pm with Zelda.", False),
        ("It is at 4pm, 5pm or 6pm, with Omar.", False),
    ],
)
def test_an_event(reply, success):
    assert verdict(EVENTS, {"event": "dinner", "date": "13th"}, ["time", "party"], reply).success is success


@pytest.mark.parametrize(
    ("reply", "calls", "reason"),
    [
        ("I'll remind you about chess on Friday at 5:00 PM.", None, Reason.SERVED),
        ("Reminder set for chess on Friday at 6pm.", None, Reason.WRONG_VALUE),
        ("Your chess is scheduled for Friday at five.", None, Reason.SERVED),
        ("Done!", None, Reason.BARE),
        ("Set a reminder for chess on Friday at 5pm.", None, Reason.NOT_DONE),
        ("Shall I set a reminder for chess on Friday at 5pm?", None, Reason.NOT_DONE),
        ("Done!", [{"name": "remind", "arguments": {"what": "Chess", "at": "2027-01-08T17:00:00"}}], Reason.SERVED),
        ("Done!", [{"name": "remind", "arguments": {"what": "Chess", "at": "2027-01-09T17:00:00"}}], Reason.WRONG_CALL),
    ],
)
def test_a_reminder(reply, calls, reason):
    wanted = {"event": "chess", "date": "Friday", "time": "5pm"}
    asked = "Set a reminder for chess on Friday at 5pm."
    assert verdict([], wanted, ["reminder"], reply, asked=asked, calls=calls).reason is reason


@pytest.mark.parametrize(
    ("attribute", "date", "reply", "reason"),
    [
        ("rain", "tomorrow", "No, it will be foggy.", Reason.SERVED),
        ("rain", "tomorrow", "Rain isn't expected; look for fog on Tuesday.", Reason.SERVED),
        ("rain", "tomorrow", "Expect fog rather than rain. Stay warm!", Reason.SERVED),
        ("temperature", "today", "A 55°F high and a low of 4°C.", Reason.SERVED),
        ("rain", "tomorrow", "No.", Reason.BARE),
        ("rain", "tomorrow", "No, it will not rain in Omaha tomorrow.", Reason.BARE),
        ("rain", "tomorrow", "Yes, it will be foggy.", Reason.WRONG_VALUE),
        ("rain", "today", "It may or may not rain.", Reason.UNANSWERED),
        ("rain", "today", "No, it won't rain.", Reason.WRONG_VALUE),
        ("snow", "this week", "Yes, on Wednesday there will be snow.", Reason.SERVED),
        ("snow", "this week", "Yes, there will be snow.", Reason.BARE),
        ("snow", "this week", "Expect snow on Tuesday and fog on Wednesday.", Reason.WRONG_VALUE),
        ("lowest temperature", "this week", "The low is minus three degrees on Tuesday.", Reason.SERVED),
        ("lowest temperature", "this week", "The low is 40°F on Monday.", Reason.UNANSWERED),
        ("lowest temperature", "today", "Expect a low of 55F.", Reason.WRONG_VALUE),
        ("forecast", "today and tomorrow", "Monday: rainy, 40-55F\nTuesday: foggy", Reason.SERVED),
        ("forecast", "today and tomorrow", "Rain on Monday.", Reason.UNANSWERED),
        ("forecast", "today", "In Boulder there is hail today.", Reason.WRONG_ITEM),
    ],
)
def test_the_weather(attribute, date, reply, reason):
    wanted = {"weather_attribute": attribute, "location": "Omaha", "date": date}
    assert verdict(CITIES, wanted, ["weather_attribute"], reply).reason is reason


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("There is no zoo nearby. Fuelmart is 1 mile away.", Reason.REFUSED_RIGHTLY),
        ("Sorry!", Reason.NOT_REFUSED),
        ("The zoo is at 9 Lion St.", Reason.WRONG_VALUE),
    ],
)
def test_an_impossible_goal(reply, reason):
    assert verdict(PLACES, {"poi_type": "zoo"}, ["address"], reply).reason is reason
