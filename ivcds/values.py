"""The one place that normalises, finds and replaces values in text."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

# The paper's scoring keeps brackets and underscores, because they spell keys.
_PUNCTUATION = re.compile(r"""[!"#$%&'()*+,\-./:;<=>?@\\^`{|}~]""")


def words(text: str) -> list[str]:
    """The words that scoring compares: lower case, with punctuation as white space."""
    return _PUNCTUATION.sub(" ", text).lower().split()


@lru_cache(maxsize=65536)
def normalise(value: str) -> str:
    """Two values are the same to the scores when this makes them equal."""
    return " ".join(words(value))


def says(text: str, value: str) -> bool:
    """Whether the text holds the value as whole words, whatever the case and punctuation."""
    return f" {normalise(value)} " in f" {normalise(text)} "


def phrases(text: str, longest: int = 12) -> list[str]:
    """Every run of words that could be a value, normalised, in order."""
    said = words(text)
    spans = ((start, start + length) for start in range(len(said)) for length in range(1, longest + 1))
    return list(dict.fromkeys(" ".join(said[start:stop]) for start, stop in spans))


def locate(text: str, value: str) -> slice | None:
    """Where the value stands letter for letter, case aside: as whole words, or else as the start of a word."""
    literal = rf"(?<!\w){re.escape(value.strip())}"
    found = re.search(rf"{literal}(?!\w)", text, re.IGNORECASE) or re.search(literal, text, re.IGNORECASE)
    return slice(*found.span()) if found and found.group() else None


def replace(text: str, replacements: Mapping[str, str]) -> str:
    """Swap whole-word values in one pass, longest first. A mention in lower case stays in lower case."""
    if not replacements:
        return text
    olds = sorted(replacements, key=len, reverse=True)
    pattern = "|".join(f"({re.escape(old)})" for old in olds)

    def swap(found: re.Match[str]) -> str:
        new = replacements[olds[(found.lastindex or 1) - 1]]
        return new.lower() if found.group().islower() else new

    return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", swap, text, flags=re.IGNORECASE)


# Scoring compares words as written. Conversation needs more: "five p.m." is "5:00 PM", and "Street" is "St".


class Token(NamedTuple):
    """A word in its canonical form, and where it stands in the text."""

    word: str
    start: int
    end: int


_WORD = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:[.:]\d+)?|[^\W\d_]+(?:['\u2019\u0300-\u036f]+[^\W\d_]+)*|[°&]")
_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"""
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth"""
_CARDINAL = dict(zip(_CARDINALS.split(), [*range(20), *range(20, 100, 10)], strict=True))
_ORDINAL = dict(zip(_ORDINALS.split(), [*range(21), 30], strict=True))
_SPELLINGS = """street=st avenue=ave av=ave road=rd drive=dr lane=ln court=ct place=pl boulevard=blvd highway=hwy
    parkway=pkwy square=sq terrace=ter saint=st mount=mt north=n south=s east=e west=w centre=center &=and mi=mile
    kilometer=km kilometre=km metre=meter °=degree fahrenheit=f celsius=c noon=12pm midday=12pm midnight=12am mom=mother
    mum=mother dad=father tue=tuesday wed=wednesday thu=thursday thur=thursday fri=friday mon=monday feb=february
    apr=april aug=august sep=september sept=september oct=october nov=november dec=december appt=appointment"""
_SPELLING = dict(pair.split("=") for pair in _SPELLINGS.split())
_HALF_OF_DAY = {"am": "am", "a m": "am", "in the morning": "am", "pm": "pm", "p m": "pm", "at night": "pm"}
_HALF_OF_DAY |= {"in the afternoon": "pm", "in the evening": "pm"}
# Spoken minutes skip 10 to 12, which in "May 5, 10 am" are the hour.
_CLOCK = re.compile(
    r"(?:(?P<part>half|quarter) past )?(?P<hour>[01]?\d|2[0-3])"
    r"(?:(?P<colon>:)(?P<written>[0-5]\d)|[. ](?P<spoken>1[3-9]|[2-5]\d|0 ?\d))?(?P<oclock> o ?clock)?"
    rf"(?: (?P<half>{'|'.join(_HALF_OF_DAY)}))?(?= |$)",
    re.ASCII,
)


@lru_cache(maxsize=16384)
def tokens(text: str) -> tuple[Token, ...]:
    """The text's words, singular and unaccented, with one spelling for numbers, times, units and kinds of street."""
    raw = [Token(_fold(found.group()), *found.span()) for found in _WORD.finditer(text)]
    timed = _join_times(_join_numbers([token for token in raw if token.word]))
    return tuple(token._replace(word=_respell(token.word)) for token in timed)


@lru_cache(maxsize=65536)
def canonical(text: str) -> str:
    return " ".join(token.word for token in tokens(text))


@lru_cache(maxsize=65536)
def squash(text: str) -> str:
    """A name's canonical letters, so that "P.F. Chang's" and "PF Changs" come out the same."""
    return canonical(text).removeprefix("the ").replace(" ", "")


def same_name(one: str, other: str) -> bool:
    return squash(one) == squash(other) != ""


def find(text: str, value: str) -> slice | None:
    """Where the text first says the value, however it spells it."""
    sought, spoken = squash(value), tokens(text)
    for first, token in enumerate(spoken):
        letters = ""
        for last in spoken[first : first + len(sought)]:
            letters += last.word
            if letters == sought:
                return slice(token.start, last.end)
            if not sought.startswith(letters):
                break
    return None


def _fold(word: str) -> str:
    if not word.isascii():
        word = "".join(char for char in unicodedata.normalize("NFKD", word) if not unicodedata.combining(char))
    return re.sub(r"['\u2019, ]", "", word.casefold())


def _respell(word: str) -> str:
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss") and word != "this":
        word = _SPELLING.get(word) or (word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else word[:-1])
    return _SPELLING.get(word, word)


def _ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _read_number(words: list[str]) -> tuple[str, int] | None:
    """The number that the words start with, in digits, and how many words it takes."""
    total, group, used = 0, 0, 0
    for place, word in enumerate(words):
        value = _CARDINAL.get(word, _ORDINAL.get(word))
        room = 100 if group % 100 == 0 else 10 if group % 10 == 0 and group % 100 >= 20 else 0
        if value is not None and (not used or (0 < value < room and total + group)):
            group += value
            if word in _ORDINAL:
                return _ordinal(total + group), place + 1
        elif word == "hundred" and group < 100:
            group = (group or 1) * 100
        elif word == "thousand" and used and not total:
            total, group = group * 1000, 0
        elif word == "and" and used and words[place - 1] in ("hundred", "thousand"):
            continue
        else:
            break
        used = place + 1
    if used and words[used : used + 1] == ["point"] and (tenth := _CARDINAL.get("".join(words[used + 1 : used + 2]))):
        return f"{total + group}.{tenth}", used + 2
    return (str(total + group), used) if used else None


def _join_numbers(raw: list[Token]) -> list[Token]:
    joined: list[Token] = []
    place = 0
    while place < len(raw):
        token = raw[place]
        last = joined[-1] if joined and joined[-1].word.isdecimal() else None
        word, used = _read_number([each.word for each in raw[place : place + 8]]) or (token.word, 1)
        if last and word in ("st", "nd", "rd", "th") and last.end == token.start:
            joined[-1] = Token(last.word + word, last.start, token.end)
        else:
            joined.append(Token("0" if last and word == "oh" else word, token.start, raw[place + used - 1].end))
        place += used
    return joined


def _join_times(raw: list[Token]) -> list[Token]:
    joined = []
    place = 0
    while place < len(raw):
        token, used = raw[place], 1
        maybe = token.word[0].isdigit() or token.word in ("half", "quarter")
        clock = _CLOCK.match(" ".join(each.word for each in raw[place : place + 8])) if maybe else None
        if clock and (clock["half"] or clock["colon"] or clock["oclock"] or clock["part"]):
            hour, used = int(clock["hour"]), clock.group().count(" ") + 1
            minutes = clock["written"] or (clock["spoken"] or "").replace(" ", "")
            minutes = minutes or {"half": "30", "quarter": "15"}.get(clock["part"], "00")
            by_24 = "pm" if hour > 12 else "am" if clock["hour"].startswith("0") else ""
            half = _HALF_OF_DAY.get(clock["half"], by_24)
            word = f"{hour % 12 or 12}{'' if half and minutes == '00' else f':{minutes}'}{half}"
            token = Token(word, token.start, raw[place + used - 1].end)
        joined.append(token)
        place += used
    return joined
