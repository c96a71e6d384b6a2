"""KVRET labelled for conversation: requests, the assistant's acts, new reminders, and only values that were said."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ivcds.data.kvret_raw import Line, Original, read_originals
from ivcds.dialogue import Action, Actions, Dialogue, Scenario, Turn, Utterance
from ivcds.domains import DOMAINS
from ivcds.domains.base import THANKS, in_order
from ivcds.domains.cues import acts_in, asks_when, requests_in, thanks
from ivcds.domains.goals import derive_goal
from ivcds.domains.mentions import Mention, Vocabulary, without_overlaps
from ivcds.domains.navigate import type_words
from ivcds.values import canonical, find

# Slots of the other keys are loosely worded, so their values are taken from the words alone.
_NAMED_BY_SLOTS = ("poi", "poi_type", "event", "party", "room", "agenda", "location", "date", "time")
_FILLER = set(canonical("a an the my your our to of or and for on in at with next this get some go place city").split())
_FILLER |= {"any", "other", "take", "taking"}
_KINDS = set(canonical("shop place restaurant food store station center mall garage house lot stop spot").split())
_KINDS |= set(canonical("appointment activity class game match lesson practice").split())


def read_kvret_full(archive: Path) -> list[Dialogue]:
    """Every dialogue in which the driver speaks. Each value is a span of its utterance, letter for letter."""
    originals = [original for original in read_originals(archive) if any(map(_is_driver, original.lines))]
    # Drivers also ask for places, cities and events that their own knowledge base lacks.
    rows = [row for original in originals if original.split == "train" for row in original.rows]
    vocabularies = {domain: Vocabulary(domain, rows) for domain in DOMAINS}
    return [_label(original, vocabularies[original.domain]) for original in originals]


def _is_driver(line: Line) -> bool:
    return line.speaker == "driver" and bool(line.text)


def _label(original: Original, vocabulary: Vocabulary) -> Dialogue:
    lines = list(_merged(original.lines))
    slots = [Action(*slot) for line in lines for slot in line.slots.items() if slot[0] in _NAMED_BY_SLOTS]
    # The annotators also filed kinds of place, such as "hotel", under `poi`.
    slots = [
        Action("poi_type" if key == "poi" and not _is_place(value, vocabulary) else key, value) for key, value in slots
    ]
    turns = []
    heard = Utterance(actions=())
    for line, following in zip(lines, [*lines[1:], Line("assistant", "", {}, ())], strict=True):
        if _is_driver(line):
            actions = _driver_actions(line.text, following, slots, vocabulary)
            turns.append(Turn(assistant=heard, driver=Utterance(text=line.text, actions=actions)))
            heard = Utterance(actions=())
        else:
            heard = Utterance(text=line.text, actions=_assistant_actions(line.text, slots, vocabulary))
    if heard.text:
        turns.append(Turn(assistant=heard))
    scenario = Scenario(knowledge_base=original.rows, goal=derive_goal(turns, DOMAINS[original.domain]))
    return Dialogue(id=original.id, split=original.split, turns=tuple(turns), domain=original.domain, scenario=scenario)


def _is_place(value: str, vocabulary: Vocabulary) -> bool:
    return any(mention.key in ("poi", "address") for mention in vocabulary.names(value))


def _merged(lines: tuple[Line, ...]) -> Iterator[Line]:
    """One line for each run of a speaker's lines, some of which the corpus repeats."""
    for speaker, grouped in groupby((line for line in lines if line.text), key=lambda line: line.speaker):
        run = list(grouped)
        text = " ".join(dict.fromkeys(line.text for line in run))
        yield Line(speaker, text, {key: value for line in run for key, value in line.slots.items()}, run[-1].requested)


def _driver_actions(text: str, following: Line, slots: list[Action], vocabulary: Vocabulary) -> Actions:
    found = [*vocabulary.wishes(text), *_grounded(text, slots)]
    if vocabulary.domain == "navigate" and not any(mention.key in ("poi", "poi_type") for mention in found):
        # The slot may be missing, or have the knowledge base's type for the driver's word: "rest stop" for "hotel".
        found += [Mention("poi_type", text[span], span.start, span.stop) for span in type_words(text)[:1]]
    values = _spans(text, [_with_its_kind(mention, text) for mention in found])
    requests = requests_in(text, vocabulary.domain)
    if vocabulary.domain == "schedule" and asks_when(text) and "reminder" not in requests:
        looked_up = [key for key in ("date", "time") if key in following.requested and key not in following.slots]
        requests += looked_up or ["time"]
    # "The time is 5 pm" and "will the weather be hot" ask for nothing more.
    requests = [key for key in requests if key not in dict(values) or key in ("distance", "traffic_info")]
    actions = [*values, *(Action("request", key) for key in requests), *([THANKS] if thanks(text) else [])]
    return in_order(actions, DOMAINS[vocabulary.domain])


def _assistant_actions(text: str, slots: list[Action], vocabulary: Vocabulary) -> Actions:
    found = [*vocabulary.facts(text), *_grounded(text, [slot for slot in slots if slot.key != "date"])]
    return (*_spans(text, [_with_its_kind(mention, text) for mention in found]), *acts_in(text, vocabulary.domain))


def _spans(text: str, mentions: list[Mention]) -> Actions:
    return tuple(dict.fromkeys(Action(key, text[start:end]) for key, _, start, end in without_overlaps(mentions)))


def _grounded(text: str, slots: list[Action]) -> Iterator[Mention]:
    """Each slot's value where the text says it, or else the longest part of it that the text says."""
    for key, value in slots:
        spoken = canonical(value).split()
        sizes = range(len(spoken), 0, -1) if key in ("poi_type", "event") else [len(spoken)]
        parts = (spoken[first : first + size] for size in sizes for first in range(len(spoken) - size + 1))
        telling = (part for part in parts if part and not {part[0], part[-1]} & _FILLER and not {*part} <= _KINDS)
        if span := next(filter(None, (find(text, " ".join(part)) for part in telling)), None):
            yield Mention(key, value, span.start, span.stop)


def _with_its_kind(mention: Mention, text: str) -> Mention:
    """Take "coffee" to "coffee shop", and "medicine" to "take my medicine"."""
    if mention.key == "event" and (verb := re.search(r"\btak(?:e|ing) (?:\w+ )?$", text[: mention.start], re.I)):
        return mention._replace(start=verb.start())
    following = re.match(r" (\w+)", text[mention.end :])
    if mention.key in ("poi_type", "event") and following and canonical(following[1]) in _KINDS:
        return mention._replace(end=mention.end + following.end())
    return mention
