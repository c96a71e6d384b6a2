"""A week's weather for each city: the forecast, the temperature, and whether it will rain."""

import re
from random import Random
from typing import NamedTuple

from ivcds.dialogue import Action, Actions, Goal
from ivcds.domains.base import NO_MATCH, Answer, Domain, Row, Rows, as_actions, cell, listed, named
from ivcds.domains.measures import CONDITIONS, DAYS, conditions_in
from ivcds.values import canonical

_CITIES = ("Portland", "Denver", "Tucson", "Madison", "Savannah", "Boulder", "Santa Fe", "Omaha", "Little Rock")
_ELSEWHERE = (*_CITIES, "Atlanta", "Houston", "Nashville", "Phoenix")
_ASKABLE = ("rain", "snow", "hail", "windy", "foggy", "cloudy", "stormy", "humid", "frost", "drizzle")
_NOUNS = ("rain", "snow", "hail", "frost", "drizzle", "dew", "clear skies", "blizzard")
TEMPERATURES = ("temperature", "highest temperature", "lowest temperature")
_DAY = "|".join(DAYS)
# A chance of rain, a wind or a depth of snow is no temperature.
_OTHER_FIGURE = re.compile(
    r"\d[\d.]*(?: ?(?:-|to) ?[\d.]+)? ?(?:%|(?:percent|mph|km/?h|kph|m/s|knots?|mm|cm|inch(?:es)?|hpa|[ap]m)\b)", re.I
)


class Forecast(NamedTuple):
    condition: str
    low: float | None
    high: float | None


def forecast(row: Row, day: str) -> Forecast:
    """Read a cell such as "rain, low of 40F, high of 50F"."""
    text = _OTHER_FIGURE.sub(",", cell(row, day).replace("\u2212", "-"))
    degrees = [float(number) for number in re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?|(?<=\d-)\d+", text)]
    return Forecast(re.split(r"[,;\d]", text)[0].strip(), min(degrees, default=None), max(degrees, default=None))


def days_meant(date: str, row: Row) -> list[str]:
    """The days of the row's week that a phrase such as "today and tomorrow" means. No phrase means all."""
    today = canonical(cell(row, "today"))
    start = DAYS.index(today) if today in DAYS else 0
    week = [*DAYS[start:], *DAYS[:start]]
    spoken = canonical(date).replace("day after tomorrow", week[2]).replace("tomorrow", week[1])
    spoken = re.sub(r"\b(?:today|tonight|now|current(?:ly)?|rest of the day)\b", week[0], spoken)
    days = re.findall(_DAY, spoken) + (["saturday", "sunday"] if "weekend" in spoken else [])
    if span := re.search(rf"({_DAY}) (?:to|through|thru|until) ({_DAY})", spoken):
        first, last = week.index(span[1]), week.index(span[2])
        days += week[first : last + 1] if first < last else week
    if re.search(r"\b(?:2 day|48 hour|couple)", spoken):
        days += week[:2]
    if not days or re.search(r"\b(?:and|or) (?:this|the) week\b", spoken):
        days = week
    return [day for day in week if day in days and cell(row, day)]


def holds(condition: str, day: Forecast) -> bool | None:
    """Whether a day has a condition. None where people would differ, as on whether drizzle is rain."""
    actual = conditions_in(day.condition)
    if condition in actual:
        return True
    if any(other in CONDITIONS[condition].akin for other in actual):
        return None
    felt = {
        "hot": (day.high or 0) >= 80,
        "warm": (day.high or 0) >= 70,
        "cold": day.low is not None and day.low <= 50,
        "dry": not {"rain", "drizzle", "snow", "hail", "storm", "blizzard", "humid"} & set(actual),
    }
    return None if felt.get(condition) else False


def degrees_asked(attribute: str) -> tuple[str, ...]:
    """Which of "low" and "high" a question about the temperature is after; nothing for another question."""
    ends = tuple(end for end in ("low", "high") if re.search(rf"\b{end}", attribute, re.IGNORECASE))
    return ends or (("low", "high") if "temp" in attribute.lower() else ())


class Weather(Domain):
    name = "weather"
    columns = ("location", *DAYS, "today")
    subject = "location"
    constraints = ("weather_attribute", "location", "date")
    requests = ("weather_attribute",)
    questions = {"location": "Which city do you want the weather for?"}  # noqa: RUF012

    def invent(self, random: Random) -> list[dict[str, str]]:
        def day() -> str:
            condition = random.choice((*_ASKABLE, "clear skies"))
            low = random.randint(15, 30) if condition in ("snow", "frost") else random.randint(35, 75)
            return f"{condition}, low of {low}F, high of {low + random.randint(5, 20)}F"

        return [
            {"location": city, **{name: day() for name in DAYS}, "today": "monday"}
            for city in random.sample(_CITIES, 5)
        ]

    def sample_goal(self, rows: Rows, random: Random) -> Goal:
        row = random.choice(rows)
        dates = [
            "today",
            "tomorrow",
            "today and tomorrow",
            "this week",
            *(day.title() for day in random.sample(DAYS, 3)),
        ]
        date = random.choice([date for date in dates if days_meant(date, row)] or ["this week"])
        days = [forecast(row, day) for day in days_meant(date, row)]
        attribute, draw = "", random.random()
        if draw < 0.4:
            coming = [day.condition for day in days if conditions_in(day.condition)]
            attribute = random.choice(coming if coming and random.random() < 0.5 else _ASKABLE)
        elif draw < 0.65 and all(day.high is not None for day in days):
            attribute = random.choice(TEMPERATURES)
        wanted = {"weather_attribute": attribute, "location": cell(row, "location"), "date": date}
        return Goal(constraints=as_actions(wanted), requests=() if attribute else ("weather_attribute",))

    def impossible_goal(self, rows: Rows, random: Random) -> Goal:
        absent = [city for city in _ELSEWHERE if not self.matches(rows, _wanting(city))]
        return _wanting(random.choice(absent or ["Atlantis"]))

    def kind(self, goal: Goal) -> str:
        attribute = dict(goal.constraints).get("weather_attribute", "")
        return "temperature" if degrees_asked(attribute) else "yes or no" if conditions_in(attribute) else "forecast"

    def matches(self, rows: Rows, goal: Goal) -> list[Row]:
        wanted = dict(goal.constraints)
        city = wanted.get("location", "")
        found = named(rows, city, "location") or [row for row in rows if _bare(cell(row, "location")) == _bare(city)]
        return [row for row in found if days_meant(wanted.get("date", ""), row)]

    def needs(self, goal: Goal) -> tuple[str, ...]:
        return ("temperature",) if self.kind(goal) == "temperature" else ("weather_attribute",)

    def required(self, goal: Goal) -> tuple[str, ...]:
        return ("location",)

    def answer(self, rows: Rows, goal: Goal) -> Answer:
        found = self.matches(rows, goal)
        if not found:
            return Answer("Sorry, I don't have a forecast for that city.", (NO_MATCH,))
        row, wanted = found[0], dict(goal.constraints)
        city, attribute = cell(row, "location"), wanted.get("weather_attribute", "")
        days = {day.title(): forecast(row, day) for day in days_meant(wanted.get("date", ""), row)}
        unit = "C" if re.search(r"\d\W*C\b", cell(row, next(iter(days)).lower())) else "F"
        opening, actions, parts = f"In {city}, expect", [Action("location", city)], []
        ends = degrees_asked(attribute)
        if not ends and (asked := conditions_in(attribute)):
            coming = {name: day for name, day in days.items() if any(holds(each, day) for each in asked)}
            opening = f"Yes, in {city} expect" if coming else f"No, it won't be {_adjective(attribute)}. {opening}"
            days = coming or days
        for name, day in days.items():
            degrees = {end: f"{getattr(day, end):g}{unit}" for end in ends if getattr(day, end) is not None}
            fact = listed([f"a {end} of {value}" for end, value in degrees.items()]) or day.condition
            parts.append(f"{fact}{'' if degrees or fact in _NOUNS else ' weather'} on {name}")
            said = [Action("temperature", value) for value in degrees.values()] or [Action("weather_attribute", fact)]
            actions += [*said, Action("date", name)]
        return Answer(f"{opening} {listed(parts)}.", tuple(actions))

    def ask(self, actions: Actions, random: Random) -> str:
        wanted = dict(actions)
        attribute, date = wanted.get("weather_attribute", ""), wanted.get("date", "")
        when = f"on {date}" if date.lower() in DAYS else date if date.lower().startswith(("to", "this")) else ""
        place = f"in {wanted['location']}" if "location" in wanted else ""
        rest = "".join(f" {part}" for part in (place, when or (date and f"for {date}")) if part)
        if degrees_asked(attribute):
            return random.choice(("What is the {}?", "Tell me the {}.")).format(attribute + rest)
        forms: tuple[str, ...]
        if conditions_in(attribute):
            forms = ("Will there be {}?", "Is there any {}?") if attribute.lower() in _NOUNS else ("Will it be {}?",)
            return random.choice(forms).format(attribute + rest)
        if "request" in wanted or attribute:
            forms = ("What's the {}?", "Tell me the {}.", "Check the {}, please.")
            return random.choice(forms).format((attribute or random.choice(("weather", "forecast"))) + rest)
        return f"{rest[1].upper()}{rest[2:]}, please."


def _bare(city: str) -> str:
    return re.sub(r"^downtown | city$", "", canonical(city))


def _adjective(attribute: str) -> str:
    adjectives = {"rain": "raining", "snow": "snowing", "hail": "hailing", "frost": "frosty", "drizzle": "drizzling"}
    return adjectives.get(attribute.lower(), attribute.lower())


def _wanting(city: str) -> Goal:
    return Goal(constraints=(Action("location", city), Action("date", "tomorrow")), requests=("weather_attribute",))
