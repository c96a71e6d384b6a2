"""The values that a text mentions: names from a knowledge base, and whatever is shaped like an address or a time."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from ivcds.domains.base import Rows, cell
from ivcds.domains.carriers import CARRIERS
from ivcds.domains.cues import NEGATION, plain
from ivcds.domains.measures import (
    BLOCKED,
    COLLISION,
    CONDITIONS,
    DAYS,
    MILES_PER,
    MONTH,
    MONTHS,
    TRAFFIC,
    traffic_level,
)
from ivcds.values import canonical, squash, tokens


class Mention(NamedTuple):
    key: str
    value: str  # as the knowledge base writes it, or else as the text does
    start: int
    end: int


# The shapes are matched against canonical text: lower case, singular, digits for numbers, "st" for "street".
_DAY, _MONTH, _NTH = f"(?:{'|'.join(DAYS)})", f"(?:{MONTH})", r"\d\d?(?:st|nd|rd|th)"
_LENGTH = rf"(?:\d+(?:\.\d+)?|half a|a) (?:{'|'.join(MILES_PER)})"
_LEVEL = "|".join(pattern for level, pattern in TRAFFIC.items() if level < BLOCKED)
_STREET_WORD = r"(?!(?:\d+|mile|km|minute|min|the|on|in|at|of|is|a|to|and|or|with|you|your|that|other|more)\b)[\w.]+"
_STREET = "st|ave|rd|dr|ln|ct|pl|blvd|hwy|pkwy|sq|ter|way|walk|real|circle|crescent|row|plaza"
_DATE = (
    rf"\d{{4}} \d\d \d\d|(?:(?:next|this) )?(?:{_DAY} )?(?:{_MONTH} (?:the )?(?:{_NTH}|\d\d?\b)|\d\d? {_MONTH}"
    rf"|(?:the )?{_NTH}(?: of (?:{_MONTH}|this month))?(?! (?:1|is|option|appointment|meeting|event|floor|time)\b))"
    rf"|(?:(?:next|this) )?{_DAY}|today|tomorrow|tonight"
)
_PERIOD = (
    r"today (?:and|or) tomorrow|(?:the )?day after tomorrow|(?:right )?now|current(?:ly)?|weekly"
    r"|(?:(?:this|next|the) )?(?:(?:up)?coming )?week(?:end)?|(?:next )?(?:\d+|few|several|couple(?: of)?) (?:day|hour)"
)
_FAMILY = "mother|father|sister|brother|aunt|uncle|wife|husband|son|daughter|boss|friend|hr|management|vice president"
_CONDITION = "|".join(condition.pattern for condition in CONDITIONS.values())
_SCHEDULE = {
    "time": r"\d\d?(?::\d\d)?[ap]m|\d\d?:\d\d|(?<= at )(?:1[0-2]|[2-9])(?: [1-5]\d)?",
    "date": _DATE,
    "room": r"(?:conference )?room \d+|\d{2,} conference room(?! \d)",
    "party": rf"{_FAMILY}|(?!the |your |my )\w+ team",
}
FACTS = {
    "navigate": {
        "address": rf"\d+ (?:{_STREET_WORD} ){{1,3}}(?:{_STREET})",
        "distance": _LENGTH,
        "traffic_info": rf"(?:{_LEVEL})(?: amount of)? traffic(?! info| data)|{TRAFFIC[BLOCKED]}|{TRAFFIC[COLLISION]}"
        r"|traffic (?:(?:is|look|seem|will|be|currently|now|there|on|the|way|route|info|condition|very|pretty) ){0,5}"
        rf"(?:{_LEVEL})(?! traffic)|(?:rd|route|way) (?:is|are) clear",
    },
    "schedule": _SCHEDULE,
    "weather": {
        "weather_attribute": _CONDITION,
        "date": rf"(?:the )?day after tomorrow|{_DAY}|today|tomorrow|tonight|weekend|right now|currently",
        "temperature": r"(?:minu )?(?!1 (?!degree|[fc]\b))\d+(?:\.\d+)?(?: degree)?(?: [fc])?"
        r"(?! (?:day|hour|percent|mph|mile|city|week)\b|[.:]\d)",
    },
}
WISHES = {
    "navigate": {
        "address": FACTS["navigate"]["address"],
        "distance": rf"within {_LENGTH}|nearest|closest|nearby|near me|close by|(?:quickest|fastest|shortest|quick)",
        "traffic_info": r"avoid(?:ing)?(?: \w+){0,3}? traffic"
        r"|(?:no|least|less|without)(?: (?:amount of|any|heavy))* traffic",
    },
    "schedule": _SCHEDULE,
    "weather": {
        "weather_attribute": rf"{_CONDITION}|(?:(?:high|low)(?:est)? )?temp(?:erature)?",
        "date": rf"{_PERIOD}|{_DAY} (?:through|to|and) {_DAY}|(?:(?:next|this) )?{_DAY}|today|tomorrow|tonight",
    },
}
_NAMED = {
    "navigate": ("address", "poi", "poi_type", "traffic_info"),
    "schedule": ("event", "party", "room", "agenda", "date", "time"),
    "weather": ("location",),
}
_COMMON = set(canonical("the house hotel inn market cafe coffee parking garage shopping center mall downtown").split())
_COMMON |= set(canonical("restaurant station store farmers appointment activity taking").split())
_PERSON = re.compile(r"(?:\b[Ww]ith (?:(?:your|my|the) )?\**|\b(?=\w+ will (?:be|attend|join)))([A-Z][^\W\d_]+)\b")
_ABOUT_TEMPERATURE = re.compile(r"°|\d ?[fcs]\b|\d ?(?:-|to) ?\d|degree|\blow|\bhigh|temp|between", re.IGNORECASE)
# A denial reaches to the end of its clause. "No traffic" and "no problem" deny nothing else.
_CLAUSE = re.compile(
    r"[,;:!?()\u2013\u2014]|\. |\b(?:but|however|though|although|instead(?! of)|why not|just|only|so|except|because)\b"
    r"|^no (?=it|the)|\bforget\b| - "
    r"|\band (?=it|there|the|you|i\b)|\b(?:no|any|without|heavy) (?:traffic|problem|worries)"
)
_DENIED_AFTER = re.compile(
    r"(?:(?:is|are|will|does) not|isnt|arent|wont|is unlikely|closer|farther|further)\b(?! far| too)"
)
_NOT_NAMES = {
    *CARRIERS,
    "ive",
    "f",
    "c",
    "pm",
    "navigation",
    "nothing",
    "1",
    "both",
    "nobody",
    "they",
    "he",
    "she",
    "dr",
    "mr",
    "mrs",
    "ms",
    *DAYS,
    *MONTHS,
}


class Vocabulary:
    """The names in some rows, ready to be found however they are spelt."""

    def __init__(self, domain: str, rows: Rows = ()) -> None:
        self.domain = domain
        columns = tuple((key, tuple([cell(row, key) for row in rows])) for key in _NAMED[domain])
        self._names, self._beginnings = _index(columns)

    def facts(self, text: str) -> list[Mention]:
        """What an assistant's text says, in order."""
        return without_overlaps([*self.names(text), *_shaped(text, self.domain, wishes=False)])

    def wishes(self, text: str) -> list[Mention]:
        """What a driver's text asks for, in order."""
        names = [mention for mention in self.names(text) if mention.key != "traffic_info"]
        return without_overlaps([*names, *_shaped(text, self.domain, wishes=True)])

    def names(self, text: str) -> Iterator[Mention]:
        spoken = tokens(text)
        for first, token in enumerate(spoken):
            letters = ""
            for place in range(first, len(spoken)):
                letters += spoken[place].word
                entry, end = self._names.get(letters), spoken[place].end
                if entry and (entry[0] != "date" or _plausible("date", text, token.start, end)):
                    yield Mention(*entry, token.start, end)
                if letters not in self._beginnings:
                    break


@lru_cache(maxsize=16)  # every turn and every verdict of a run may read the same large knowledge base
def _index(columns: tuple[tuple[str, tuple[str, ...]], ...]) -> tuple[dict[str, tuple[str, str]], set[str]]:
    """The key and value that each spelling stands for, and every start of a spelling."""
    named = [(key, value) for key, values in columns for value in dict.fromkeys(values) if squash(value)]
    short = [(form, (key, value)) for key, value in named for form in _short_forms(key, value)]
    uses = Counter(form for form, _ in short)
    names = {form: entry for form, entry in short if uses[form] == 1}
    for key, value in reversed(named):
        # A cell such as "slow" means traffic only next to that word.
        following = "traffic" if key == "traffic_info" and " " not in value else ""
        names[squash(value) + following] = (key, value)
    return names, {name[:length] for name in names for length in range(1, len(name))}


def without_overlaps(mentions: Iterable[Mention]) -> list[Mention]:
    """The longest wins, and among equals the first given."""
    kept: list[Mention] = []
    taken: set[int] = set()
    for mention in sorted(mentions, key=lambda mention: mention.start - mention.end):
        if taken.isdisjoint(span := range(mention.start, mention.end)):
            kept.append(mention)
            taken.update(span)
    return sorted(kept, key=lambda mention: mention.start)


def asserted(sentence: str, mentions: Iterable[Mention]) -> list[Mention]:
    """Without the values that are denied or only wished for: "no rain", "to avoid heavy traffic", "within 2 miles"."""
    kept = []
    previous, denied = None, False
    for mention in mentions:
        before, after = plain(sentence[max(mention.start - 200, 0) : mention.start]), sentence[mention.end :][:40]
        clause = _CLAUSE.split(before)[-1]
        continues = bool(previous and previous.key == mention.key and sentence[previous.end : mention.start] == ", ")
        if mention.key == "traffic_info" and (traffic_level(mention.value) or 0) >= BLOCKED:
            clause = clause.replace("avoid", "")  # "to avoid the road block" says that there is one
        if previous and re.match(r"\W*(?:it will|itll|it is|its)\b", plain(sentence[previous.end : mention.start])):
            clause = plain(sentence[previous.end : mention.start])  # a transcript with no punctuation
        denied = (bool(continues) and denied) or bool(NEGATION.search(clause) or _DENIED_AFTER.match(plain(after)))
        if not denied and not clause.endswith(("within", "in a", "than", "unlike", "under")):
            kept.append(mention)
        previous = mention
    return kept


def proper_names(text: str) -> list[str]:
    """Runs of capitalised words, inside a sentence or as its subject: names with no knowledge base to confirm them."""
    name = r"[A-Z][\w'\u2019&-]*(?:\.? (?:& |and )?[A-Z][\w'\u2019&-]*)*"
    runs = re.findall(rf"(?<=[\w,:] ){name}|^(?:[A-Z]\.)*{name}(?= is | has )", re.sub(r'[*_"]', "", text))
    return [run for run in runs if not {*canonical(run).split()} <= _NOT_NAMES]


def _short_forms(key: str, value: str) -> set[str]:
    """How people shorten a name: "Jill" for "jills house", "12 High" for "12 High St, Leeds"."""
    spoken = canonical(value.split(",")[0] if key == "address" else value).split()
    forms = []
    if key == "address":
        forms = [spoken, spoken[:-1]] if len(spoken) > 2 else [spoken]
    elif key in ("poi", "location", "event"):
        forms = [[word for word in spoken if word not in _COMMON], *(spoken[:size] for size in range(2, len(spoken)))]
    elif key == "agenda":
        forms = [[word for word in spoken if word != "the"], [*spoken[:-1], "the", *spoken[-1:]], spoken[-2:]]
    elif key == "party":
        forms = [spoken[:1]]
    return {"".join(form) for form in forms if len("".join(form)) > 2 and not {*form} <= _COMMON | {"and", "of"}}


@lru_cache(maxsize=8192)
def _shaped(text: str, domain: str, *, wishes: bool) -> tuple[Mention, ...]:
    spoken, line = tokens(text), canonical(text)
    starts = [0, *accumulate(len(token.word) + 1 for token in spoken)]
    mentions = []
    for key, shape in (WISHES if wishes else FACTS)[domain].items():
        for found in re.finditer(rf"(?<![^ ])(?:{shape})(?![^ ])", line):
            start = spoken[bisect_right(starts, found.start()) - 1].start
            end = spoken[bisect_right(starts, found.end()) - 1].end
            if key == "temperature" and re.search(r"(?<![\w°])[-\u2212]$", text[max(start - 2, 0) : start]):
                start -= 1
            if _plausible(key, text, start, end):
                mentions.append(Mention(key, text[start:end], start, end))
    people = _PERSON.finditer(text) if domain == "schedule" else ()
    mentions += [
        Mention("party", found[1], *found.span(1)) for found in people if canonical(found[1]) not in _NOT_NAMES
    ]
    return tuple(mentions)


def _plausible(key: str, text: str, start: int, end: int) -> bool:
    value = text[start:end]
    if key == "address":  # not "two pizza places"
        return not value.islower() or bool(re.search(r"\b(?:st|street|ave|avenue|rd|road|lane|blvd)$", value))
    if key == "date":  # not "the first is at 5"
        return not re.fullmatch(r"(?:the )?(?:first|second|third)", value, re.IGNORECASE) or bool(
            re.search(r"\b(?:on|for|is|date:?) \W*$", text[max(start - 12, 0) : start], re.IGNORECASE)
        )
    if key == "weather_attribute":
        return not re.search(r"\b(?:stay|keep|dress|just to be) $", text[max(start - 12, 0) : start], re.IGNORECASE)
    if key == "temperature":  # not "I found 3 things", nor "20%"
        return text[end : end + 1] != "%" and bool(_ABOUT_TEMPERATURE.search(text[max(start - 200, 0) : end + 200]))
    return True
