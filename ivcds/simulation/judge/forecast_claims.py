"""What a sentence about the weather claims, checked against a city's row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ivcds.domains.base import Row, cell
from ivcds.domains.cues import plain
from ivcds.domains.measures import conditions_in, degrees
from ivcds.domains.mentions import Mention, asserted
from ivcds.domains.weather import days_meant, forecast, holds
from ivcds.values import canonical

_BREAK = re.compile(r"[,;]|\b(?:and|but|while|then|followed|though|however)\b", re.IGNORECASE)
_RANGE = re.compile(r"\W*(?:to|through|thru|until|-|\u2013)\W*", re.IGNORECASE)
_WIDER = re.compile(r"\b(?:week|weeks|weekly|other days)\b")


@dataclass(frozen=True)
class Claim:
    mention: Mention
    what: str  # a condition, "low" or "high"
    true_on: tuple[str, ...]  # the days that bear it out; none for a denial
    dated: bool
    denied: bool
    false: bool


def claims_in(sentence: str, mentions: list[Mention], row: Row, implied: list[str]) -> Iterator[Claim]:
    """`implied` are the days meant where the sentence names none."""
    affirmed = asserted(sentence, mentions)
    parts = _parts(sentence, [mention for mention in mentions if mention.key != "location"])
    days = [_days(sentence, part, row) for part in parts]
    days_lead = bool(parts) and parts[0][0].key == "date"
    if _WIDER.search(plain(sentence)) and not any(days):
        implied = implied if len(implied) > 2 else days_meant("", row)
    for place, part in enumerate(parts):
        facts = [mention for mention in part if mention.key != "date"]
        before = next((found for found in reversed(days[:place]) if found), [])
        after = next((found for found in days[place + 1 :] if found), [])
        nearby = (before or after) if days_lead else [*before, *after]
        for fact in facts:
            denied = fact not in affirmed
            meant = days[place] or (implied if denied and len(implied) > 2 else nearby) or implied
            meant = [*meant, *implied] if not days[place] and _WIDER.search(plain(sentence)) and not denied else meant
            # One condition for named days must hold on each: "rain from Monday to Wednesday".
            each = bool(days[place]) and len(facts) == 1 and "weekend" not in plain(sentence)
            yield _check(sentence, fact, row, meant, dated=any(days), denied=denied, on_each=each)
        if not facts:  # the "Friday" of "rain on Monday and Friday"
            beside = [fact for other in _neighbours(parts, place) for fact in other if fact.key != "date"]
            claims = [_check(sentence, fact, row, days[place], dated=True) for fact in beside if fact in affirmed]
            yield from [claim for claim in claims if not claim.false] or claims[:1]


def _parts(sentence: str, mentions: list[Mention]) -> list[list[Mention]]:
    parts = [mentions[:1]] if mentions else []
    for previous, mention in pairwise(mentions):
        between = sentence[previous.end : mention.start]
        if _BREAK.search(between) and not (previous.key == mention.key == "temperature" and between == " and "):
            parts.append([])
        parts[-1].append(mention)
    return parts


def _neighbours(parts: list[list[Mention]], place: int) -> Iterator[list[Mention]]:
    """The nearest part with a fact, on each side."""
    for side in (reversed(parts[:place]), parts[place + 1 :]):
        yield next((part for part in side if any(mention.key != "date" for mention in part)), [])


def _days(sentence: str, part: list[Mention], row: Row) -> list[str]:
    dates = [mention for mention in part if mention.key == "date"]
    named = [date for date in dates if "weekend" not in date.value.lower()] or dates
    phrases = [date.value for date in named]
    phrases += [
        f"{first.value} to {last.value}"
        for first, last in pairwise(named)
        if _RANGE.fullmatch(sentence[first.end : last.start])
    ]
    return list(dict.fromkeys(day for phrase in phrases for day in days_meant(phrase, row)))


def _is_degrees(said: str, row: Row, day: str, end: str) -> bool:
    actual, value = getattr(forecast(row, day), end), degrees(said)
    if actual is None or value is None:
        return False
    match canonical(said)[-1], canonical(cell(row, day))[-1]:
        case "c", "f":
            return abs(value * 1.8 + 32 - actual) <= 1
        case "f", "c":
            return abs(actual * 1.8 + 32 - value) <= 1
    return value == actual


def _check(
    sentence: str, fact: Mention, row: Row, days: list[str], *, dated: bool, denied: bool = False, on_each: bool = False
) -> Claim:
    if fact.key == "temperature":
        cue = re.match(r" (low|high)(?:[.,]|$| and| in| on)", sentence[fact.end :].lower())
        cue = cue or re.search(r"\b(low|high|min|max)(?:(?!low|high)\D){0,30}$", sentence[: fact.start].lower())
        ends = ("low", "high") if not cue else ("low",) if cue[1] in ("low", "min") else ("high",)
        fits = [(end, day) for end in ends for day in days if _is_degrees(fact.value, row, day, end)]
        true_on = tuple(day for end, day in fits if end == fits[0][0] and not denied)
        return Claim(fact, fits[0][0] if fits else ends[0], true_on, dated, denied, false=not fits and not denied)
    condition = conditions_in(fact.value)[0]
    truths = [holds(condition, forecast(row, day)) for day in days]
    if denied:
        return Claim(fact, condition, (), dated, denied, false=True in truths)
    possible = [truth is not False for truth in truths]
    true_on = tuple(day for day, truth in zip(days, possible, strict=True) if truth)
    return Claim(fact, condition, true_on, dated, denied, false=not (all if on_each else any)(possible))
