"""Places: what they are, where, how far, and the traffic on the way."""

import re
from random import Random

from ivcds.dialogue import Action, Actions, Goal
from ivcds.domains.base import DONE, NO_MATCH, Answer, Domain, Row, Rows, as_actions, cell, listed, named, phrases
from ivcds.domains.measures import CLEAR, HEAVY, miles, traffic_level
from ivcds.values import canonical, tokens

_PLACES = {
    "gas station": ("Fuelmart", "Redline Gas", "Northstar Fuel"),
    "coffee shop": ("Bean There", "Little Kettle", "Morning Owl"),
    "grocery store": ("Green Basket", "Harvest Pantry", "Corner Larder"),
    "parking garage": ("Union Deck", "Riverside Park and Go"),
    "hospital": ("Mercy General", "Lakeview Medical"),
    "pizza restaurant": ("Forno Rosso", "Slice of Naples"),
    "bakery": ("Crumb", "Golden Loaf"),
    "pharmacy": ("Wellspring Drugs", "Bluebell Chemist"),
    "hotel": ("Juniper Inn", "The Marlowe"),
}
_STREETS = ("Maple St", "Harbor Ave", "Quarry Rd", "Linden Dr", "Foundry Ln", "Orchard Way", "Beacon Ct")
_TRAFFIC = ("no traffic", "no traffic", "moderate traffic", "heavy traffic", "road block nearby")
_ELSEWHERE = (*_PLACES, "car wash", "library", "post office", "bank", "museum", "gym", "zoo", "aquarium")
# Words that people use for one kind of place. They count only when no type is named outright.
_KINDRED = [
    set(canonical(group).split())
    for group in (
        "coffee tea cafe barista",
        "hotel motel rest inn lodging",
        "shopping mall clothes",
        "gas fuel petrol fill",
        "parking park garage",
        "grocery supermarket",
        "hospital clinic",
        "home",
        "restaurant food eat lunch",
    )
]
_VAGUE = set(
    canonical(
        "a an the or of to get for place shop store center station house location spot some address certain"
    ).split()
)
_NEAREST = re.compile(r"\b(?:nearest|closest|closet|shortest)\b", re.IGNORECASE)
_WHAT = {"address": "the address", "distance": "the distance", "traffic_info": "the traffic", "poi": "the name"}


def wants_nearest(preference: str) -> bool:
    return bool(_NEAREST.search(preference))


def words_for_type(kind: str) -> set[str]:
    spoken = set(canonical(kind).split())
    return spoken.union(*(group for group in _KINDRED if group & spoken))


def type_words(text: str) -> list[slice]:
    """Where a text has a word for a common kind of place."""
    return [slice(token.start, token.end) for token in tokens(text) if any(token.word in group for group in _KINDRED)]


def of_type(rows: Rows, wanted: str) -> list[Row]:
    """The rows of a type, as people name it: exactly, else by its telling words, else by their kin."""
    if exact := named(rows, wanted, "poi_type"):
        return exact
    telling = set(canonical(wanted).split()) - _VAGUE
    telling = (telling - {"restaurant", "food", "fast", "my"}) or telling - {"my"}
    telling = telling or ({"home"} if {"my", "house"} & set(canonical(wanted).split()) else set())
    for sought in (telling, words_for_type(" ".join(telling))):
        if found := [row for row in rows if sought & set(canonical(cell(row, "poi_type")).split())]:
            return found
    return []


class Navigate(Domain):
    name = "navigate"
    columns = ("poi", "poi_type", "address", "distance", "traffic_info")
    subject = "poi"
    constraints = ("poi_type", "poi", "distance", "traffic_info", "address")
    requests = ("poi", "address", "distance", "traffic_info", "route")
    questions = {"poi_type": "What kind of place are you looking for?"}  # noqa: RUF012

    def invent(self, random: Random) -> list[dict[str, str]]:
        places = [(name, kind) for kind in random.sample(list(_PLACES), 4) for name in _PLACES[kind]]
        return [
            {
                "poi": name,
                "poi_type": kind,
                "address": f"{random.randint(10, 999)} {random.choice(_STREETS)}",
                "distance": f"{random.randint(2, 9)} miles",
                "traffic_info": random.choice(_TRAFFIC),
            }
            for name, kind in random.sample(places, 7)
        ]

    def sample_goal(self, rows: Rows, random: Random) -> Goal:
        # KVRET's "certain address" rows are named by their address, which would put the answer in the goal.
        row = random.choice([row for row in rows if cell(row, "poi") != cell(row, "address")] or rows)
        by_name = not cell(row, "poi_type") or random.random() < 0.15
        wanted = {"poi": cell(row, "poi")} if by_name else {"poi_type": cell(row, "poi_type")}
        preference = random.random()
        if not by_name and preference < 0.45 and miles(cell(row, "distance")) is not None:
            wanted["distance"] = random.choice(("nearest", "closest"))
        elif not by_name and preference > 0.8 and traffic_level(cell(row, "traffic_info")) is not None:
            wanted["traffic_info"] = "least traffic"
        fitting = self.matches(rows, Goal(constraints=as_actions(wanted)))
        facts = [key for key in ("address", "distance", "traffic_info") if all(cell(row, key) for row in fitting)]
        facts = [key for key in facts if key not in wanted]
        requests = random.sample(facts, min(len(facts), random.choice((1, 1, 2))))
        if random.random() < 0.25 or (by_name and not requests):
            requests = [*requests[:1], "route"]
        return Goal(constraints=as_actions(wanted), requests=tuple(requests) or ("poi",))

    def impossible_goal(self, rows: Rows, random: Random) -> Goal:
        absent = [kind for kind in _ELSEWHERE if not self.candidates(rows, _wanting(kind))]
        return _wanting(random.choice(absent or ["spaceport"]))

    def kind(self, goal: Goal) -> str:
        wanted = dict(goal.constraints)
        if "route" in goal.requests:
            return "route"
        return "best place" if wants_nearest(wanted.get("distance", "")) or "traffic_info" in wanted else "place"

    def candidates(self, rows: Rows, goal: Goal) -> list[Row]:
        """The places of the right name or type, whatever the driver's preferences."""
        wanted = dict(goal.constraints)
        typed = of_type(rows, wanted["poi_type"]) if "poi_type" in wanted else []
        for name in (wanted[key] for key in ("poi", "address", "poi_type") if key in wanted):
            if not (typed and name == wanted["poi_type"]) and (found := named(rows, name, "poi", "address")):
                return found
        return [] if "poi" in wanted else typed

    def matches(self, rows: Rows, goal: Goal) -> list[Row]:
        wanted = dict(goal.constraints)
        found = self.candidates(rows, goal)
        nearness, traffic = wanted.get("distance", ""), wanted.get("traffic_info", "")
        if (limit := miles(nearness)) is not None:
            found = [row for row in found if (miles(cell(row, "distance")) or 0) <= limit]
        if "traffic" in traffic.lower() and found:
            # A wish about traffic is met as well as the places allow.
            bearable = HEAVY - 1 if "heavy" in traffic.lower() else CLEAR
            bearable = max(bearable, min(_traffic(row) for row in found))
            found = [row for row in found if _traffic(row) <= bearable]
        if wants_nearest(nearness) and found:
            least = min(_distance(row) for row in found)
            found = [row for row in found if _distance(row) == least]
        return found

    def needs(self, goal: Goal) -> tuple[str, ...]:
        return goal.requests or (("address",) if "poi" in dict(goal.constraints) else ("poi",))

    def required(self, goal: Goal) -> tuple[str, ...]:
        return (next((key for key in ("poi", "address") if key in dict(goal.constraints)), "poi_type"),)

    def answer(self, rows: Rows, goal: Goal) -> Answer:
        found = self.matches(rows, goal)
        if not found:
            return Answer("Sorry, I couldn't find a place like that nearby.", (NO_MATCH,))
        row = min(found, key=_distance)
        keys = {*self.needs(goal), *dict(goal.constraints)} - {"poi_type"}
        if keys <= {"poi"}:
            keys.add("distance")
        facts = {key: cell(row, key) for key in self.columns if key in keys | {"poi"}}
        if re.fullmatch(r"[\d.]+", facts.get("distance", "")):
            facts["distance"] += " miles"
        details = ", ".join(phrases({"address": "at {}", "distance": "{} away"}, facts))
        text = f"{facts['poi']} is {details}." if details else f"I found {facts['poi']}."
        if traffic := facts.get("traffic_info"):
            text += f" On the way, expect {_traffic_words(traffic)}."
        if "route" not in keys:
            return Answer(text, as_actions(facts))
        call = {"name": "navigate", "arguments": {"poi": facts["poi"]}}
        return Answer(f"{text} I have set the route.", (*as_actions(facts), DONE), (call,))

    def ask(self, actions: Actions, random: Random) -> str:
        wanted = dict(actions)
        requests = [value for key, value in actions if key == "request"]
        nearness = wanted.get("distance", "")
        before = nearness if len(nearness.split()) == 1 else ""
        place = wanted.get("poi") or wanted.get("address")
        kind = place or wanted.get("poi_type", "one" if nearness or "traffic_info" in wanted else "")
        if kind and (nearness or not place):
            article = "the" if before or place or kind == "one" else "an" if kind[0].lower() in "aeiou" else "a"
            place = " ".join(filter(None, (article, before, kind, "" if before else nearness)))
        if place and (traffic := wanted.get("traffic_info")):
            place += f" that lets me {traffic}" if traffic.lower().startswith("avoid") else f" with {traffic}"
        facts = listed([_WHAT[key] for key in requests if key in _WHAT and not (place and key == "poi")])
        sentences = []
        if "route" in requests:
            sentences.append(random.choice(("Take me {}.", "Navigate {}, please.", "Give me directions {}.")))
            sentences[0] = sentences[0].format(f"to {place}" if place else "there")
        elif place:
            sentences.append(random.choice(("Find {}.", "I need {}.", "I'm looking for {}.")).format(place))
        if facts:
            sentences.append(random.choice(("What is {}?", "Tell me {}.", "Can you give me {}?")).format(facts))
        return " ".join(sentences)


def _wanting(kind: str) -> Goal:
    return Goal(constraints=(Action("poi_type", kind),), requests=("address",))


def _distance(row: Row) -> float:
    distance = miles(cell(row, "distance"))
    return float("inf") if distance is None else distance


def _traffic(row: Row) -> int:
    level = traffic_level(cell(row, "traffic_info"))
    return HEAVY if level is None else min(level, HEAVY)


def _traffic_words(traffic: str) -> str:
    """A sheet may say only "heavy" or "none"."""
    if traffic_level(traffic) == CLEAR and "traffic" not in traffic.lower():
        return "no traffic"
    return traffic if len(traffic.split()) > 1 else f"{traffic} traffic"
