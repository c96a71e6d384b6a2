"""Distances, traffic, weather, times and dates: when two ways of saying one mean the same."""

import calendar
import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from ivcds.values import canonical, same_name

DAYS = tuple(day.name.lower() for day in calendar.Day)  # in English, whatever the locale
MONTHS = tuple(month.name.lower() for month in calendar.Month)
MONTH = "|".join([*MONTHS, "jan", "mar", "jun", "jul"])  # these four are names too, so `values` doesn't respell them

CLEAR, LIGHT, MODERATE, HEAVY, BLOCKED, COLLISION = range(6)
# Patterns here are matched against canonical text: lower case, singular, and "road" spelt "rd".
TRAFFIC = {
    COLLISION: r"(?:car )?(?:collision|colision|accident|crash)(?: nearby)?",
    BLOCKED: r"(?:rd ?block(?:ed|age)?|rd closure|blocked rd)(?: nearby)?",
    HEAVY: r"heavy|heavier|congested|bad|dense|(?:a )?lot of",
    MODERATE: r"moderate|medium",
    LIGHT: r"light|low|little",
    CLEAR: r"no|none|clear|zero|free|without(?: any)?|(?:isnt|not|wont|shouldnt)(?: be| have)? any",
}
MILES_PER = {"mile": 1.0, "km": 0.621371, "meter": 0.000621371, "m": 0.000621371, "feet": 1 / 5280, "ft": 1 / 5280}


class Condition(NamedTuple):
    pattern: str
    akin: tuple[str, ...] = ()  # a day with one of these arguably has this condition too


CONDITIONS = {
    "rain": Condition(r"rain(?:y|ing|fall)?|shower", ("drizzle", "storm")),
    "drizzle": Condition(r"drizzl(?:e|y|ing)"),
    "snow": Condition(r"snow(?:y|ing|fall)?", ("blizzard",)),
    "blizzard": Condition(r"blizzard"),
    "hail": Condition(r"hail(?:ing)?"),
    "storm": Condition(r"(?:thunder)?storm(?:y|ing)?", ("blizzard",)),
    "cloud": Condition(r"cloudy?", ("overcast",)),
    "overcast": Condition(r"overcast", ("cloud",)),
    "fog": Condition(r"fog(?:gy)?", ("mist",)),
    "mist": Condition(r"mist(?:y|ing)?"),
    "wind": Condition(r"windy?|breezy"),
    "frost": Condition(r"frosty?"),
    "sleet": Condition(r"sleet(?:ing)?"),
    "haze": Condition(r"haz[ey]"),
    "dew": Condition(r"dewy?"),
    "humid": Condition(r"humid(?:ity)?"),
    "clear": Condition(r"clear(?: sky)?|sunny|sunshine"),
    "dry": Condition(r"dry"),
    "hot": Condition(r"hot"),
    "warm": Condition(r"warm", ("hot",)),
    "cold": Condition(r"cold|chilly", ("frost", "snow", "blizzard")),
}


@lru_cache(maxsize=4096)
def conditions_in(text: str) -> tuple[str, ...]:
    spoken = canonical(text)
    return tuple(name for name, condition in CONDITIONS.items() if re.search(rf"\b(?:{condition.pattern})\b", spoken))


@lru_cache(maxsize=4096)
def traffic_level(text: str) -> int | None:
    spoken = canonical(text)
    return next((level for level, pattern in TRAFFIC.items() if re.search(rf"\b(?:{pattern})\b", spoken)), None)


def _length(text: str) -> tuple[float, str] | None:
    spoken = re.sub(r"\bhalf (?:a )?(?=mile|km)", "0.5 ", canonical(text))
    found = re.search(rf"(\d+(?:\.\d+)?)(?: ({'|'.join(MILES_PER)})\b)?", re.sub(r"\ba (?=mile|km)", "1 ", spoken))
    return (float(found[1]), found[2] or "") if found else None


@lru_cache(maxsize=65536)
def miles(text: str) -> float | None:
    length = _length(text)
    return length and length[0] * MILES_PER.get(length[1], 1.0)


def degrees(text: str) -> float | None:
    found = re.search(r"\d+(?:\.\d+)?", canonical(text))
    return found and float(found.group()) * (-1 if re.match(r"-|\u2212|minus", text.lower()) else 1)


def _same_distance(one: str, other: str) -> bool:
    first, second = _length(one), _length(other)
    if not first or not second:
        return False
    if first[1] == second[1] or not first[1] or not second[1]:
        return first[0] == second[0]
    return abs((miles(one) or 0) - (miles(other) or 0)) < 0.06  # converted, then rounded to a tenth


def _same_time(one: str, other: str) -> bool:
    first, second = (re.search(r"\b(\d+)(?:[: ](\d\d))?([ap]m)?\b", canonical(text)) for text in (one, other))
    if not first or not second:
        return False
    same_half = first[3] == second[3] or not first[3] or not second[3]
    return same_half and int(first[1]) == int(second[1]) and (first[2] or "00") == (second[2] or "00")


def date_parts(text: str) -> dict[str, str]:
    """The weekday, month and day of the month that a date gives, as far as it gives them."""
    spoken = canonical(text)
    if iso := re.match(r"(\d{4}) (\d\d?) (\d\d?)\b", spoken):
        year, month, day = map(int, iso.groups())
        if year and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]:
            return {"weekday": DAYS[date(year, month, day).weekday()], "month": MONTHS[month - 1][:3], "day": str(day)}
    if re.fullmatch(r"\d+(?:[ .]\d+){1,2}", spoken):
        return {}  # 01/02 could be either month, so it only equals itself
    patterns = {
        "weekday": rf"\b({'|'.join(DAYS)})\b",
        "month": rf"\b(?=(?:{MONTH})\b)(\w{{3}})",
        "day": r"\b0?(\d\d?)(?:st|nd|rd|th)?\b(?! (?:day|week|hour))",
        "relative": r"\b(today|tomorrow)\b",
    }
    spoken = spoken.replace("tonight", "today")
    return {part: found[1] for part, pattern in patterns.items() if (found := re.search(pattern, spoken))}


def _same_date(one: str, other: str) -> bool:
    first, second = date_parts(one), date_parts(other)
    shared = first.keys() & second.keys()
    return bool(shared - {"month"}) and all(first[part] == second[part] for part in shared)


def _same_traffic(one: str, other: str) -> bool:
    return traffic_level(one) is not None and traffic_level(one) == traffic_level(other)


def _same_room(one: str, other: str) -> bool:
    """People shorten "conference room 102" to "room 102", or turn it round."""
    first, second = (set(canonical(text).split()) - {"conference", "meeting", "room", "the"} for text in (one, other))
    return first == second != set()


def _same_weather(one: str, other: str) -> bool:
    return bool(set(conditions_in(one)) & set(conditions_in(other)))


def _same_thing(one: str, other: str) -> bool:
    """The same but for small words: "your mom" and "mother", "go over the budget" and "go over budget"."""
    return same_name(_less_small_words(one), _less_small_words(other))


@lru_cache(maxsize=65536)
def _less_small_words(text: str) -> str:
    return re.sub(r"\b(?:the|my|your|our|a|an|to)\b", "", canonical(text))


_COMPARISONS = {
    "distance": _same_distance,
    "time": _same_time,
    "date": _same_date,
    "room": _same_room,
    "traffic_info": _same_traffic,
    "weather_attribute": _same_weather,
}


@lru_cache(maxsize=65536)
def agree(key: str, one: str, other: str) -> bool:
    """Whether two values of a key mean the same."""
    return same_name(one, other) or _COMPARISONS.get(key, _same_thing)(one, other)
