"""Gives a dialogue's places, addresses, cities, people and events other names, in words and actions alike."""

import random
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

lazy import faker
lazy from omegaconf import OmegaConf

from ivcds.dialogue import Action, Actions, Dialogue, Turn, Utterance
from ivcds.values import locate, normalise, replace, says, words

type Namer = Callable[[str, random.Random], str]  # from a kind of name to a new one

_KIND_OF_KEY = {
    "poi": "place",
    "name": "place",
    "address": "address",
    "location": "city",
    "party": "person",
    "event": "event",
}
_NOT_NAMES = {"home", "dontcare", "the", "city", "outside"}


def rename(dialogue: Dialogue, namer: Namer, chance: random.Random) -> Dialogue:
    """Replace each name whose replacement leaves the words giving every label that they gave before."""
    names = {normalise(value): (key, value) for key, value in _actions(dialogue) if key in _KIND_OF_KEY}
    for key, old in sorted(names.values(), key=lambda named: -len(named[1])):
        if _is_replaceable(dialogue, old):
            new = namer(_KIND_OF_KEY[key], chance)
            renamed = _replaced(dialogue, {old: new})
            if _keeps_its_labels(dialogue, renamed) and not _is_still_mentioned(renamed, old, new):
                dialogue = renamed
    return dialogue


def _sides(dialogue: Dialogue) -> list[Utterance]:
    return [side for turn in dialogue.turns for side in (turn.assistant, turn.driver) if side]


def _actions(dialogue: Dialogue) -> Iterator[Action]:
    return (action for side in _sides(dialogue) for action in side.actions or ())


def _is_replaceable(dialogue: Dialogue, old: str) -> bool:
    same = normalise(old)
    if not same or same in _NOT_NAMES or not any(says(side.text, old) for side in _sides(dialogue)):
        return False
    if any(normalise(value) == same and key not in _KIND_OF_KEY for key, value in _actions(dialogue)):
        return False
    # The assistant's variants ("football game") go unlabelled, and a new name would not show that it is one.
    mentions = [turn.assistant for turn in dialogue.turns if says(turn.assistant.text, old)]
    return not mentions or any(normalise(value) == same for side in mentions for _, value in side.actions or ())


def _replaced(dialogue: Dialogue, names: dict[str, str]) -> Dialogue:
    def actions(old: Actions) -> Actions:
        return tuple(Action(key, replace(value, names)) for key, value in old)

    def utterance(old: Utterance) -> Utterance:
        return Utterance(text=replace(old.text, names), actions=old.actions and actions(old.actions))

    turns = tuple(
        Turn(assistant=utterance(turn.assistant), driver=utterance(turn.driver) if turn.driver else None)
        for turn in dialogue.turns
    )
    return dialogue.model_copy(update={"turns": turns, "profile": actions(dialogue.profile)})


def _keeps_its_labels(before: Dialogue, after: Dialogue) -> bool:
    """False for "Ave" said as "Avenue", or a "shopping center" that only the old name implied."""
    return all(
        locate(new.text, new_action.value) or not locate(old.text, old_action.value)
        for old, new in zip(_sides(before), _sides(after), strict=True)
        if old != new
        for old_action, new_action in zip(old.actions or (), new.actions or (), strict=True)
    )


def _is_still_mentioned(dialogue: Dialogue, old: str, new: str) -> bool:
    """True where another spelling ("Jill's" for "jills house") was left behind."""
    first = next((word for word in words(old) if word not in _NOT_NAMES), old).removesuffix("s")
    texts = [side.text for side in _sides(dialogue)] + [value for _, value in _actions(dialogue)]
    return any(says(text, first) or says(text, f"{first}s") for text in texts if not says(text, new))


@cache
def _lists() -> Any:
    return OmegaConf.to_container(OmegaConf.create(files("ivcds.data").joinpath("names.yaml").read_text()))


def unseen_name(kind: str, chance: random.Random) -> str:
    name = chance.choice(_lists()["unseen"][kind])
    return f"{chance.randint(2, 4000)} {name}" if kind == "address" else name


@cache
def _reserved_words() -> set[str]:
    """The first word of each unseen name. No made-up name holds one."""
    names = (name for names in _lists()["unseen"].values() for name in names)
    return {words(name.removeprefix("The "))[0] for name in names}


@cache
def _fakers() -> list[Any]:
    return [faker.Faker(locale) for locale in ("en_US", "en_GB", "en_IN", "es_ES", "fr_FR", "de_DE")]


def made_up_name(kind: str, chance: random.Random) -> str:
    """A name for training. There are too many to learn by heart, so the model has to copy."""
    english, anywhere = _fakers()[0], chance.choice(_fakers())
    english.random = anywhere.random = chance
    parts = _lists()["parts"]
    fill: dict[str, Callable[[], object]] = {
        "First": anywhere.first_name,
        "Last": anywhere.last_name,
        "City": anywhere.city,
        "Word": lambda: english.word().title(),
        "word": english.word,
        "noun": lambda: english.word(part_of_speech="noun"),
        "job": lambda: english.job().split(",")[0].lower(),
        "number": lambda: chance.randint(1, 10 ** chance.randint(1, 4)),
    }
    while True:
        shape = chance.choice(_lists()["shapes"][kind]).split("|")
        name = "".join(str(fill[p]()) if p in fill else chance.choice(parts[p]) if p in parts else p for p in shape)
        if _reserved_words().isdisjoint(words(name)):
            return name
