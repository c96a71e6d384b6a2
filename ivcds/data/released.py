"""KVRET as the IvCDS authors processed and released it."""

from collections.abc import Iterable, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

from ivcds.dialogue import SPLITS, Action, Actions, Dialogue, Split, Turn, Utterance
from ivcds.runtime.files import read_json

# The release names no domains, but each has keys of its own.
_DOMAIN_KEYS = {
    "navigate": {"poi", "poi_type", "address", "distance", "traffic_info"},
    "weather": {"location", "weather_attribute", "today"},
    "schedule": {"event", "time", "party", "room", "agenda"},
}


def read_released(train: Path, validation: Path, test: Path) -> list[Dialogue]:
    return [
        _dialogue(entry, f"{split}-{index}", split)
        for split, path in zip(SPLITS, (train, validation, test), strict=True)
        for index, entry in enumerate(read_json(path))
    ]


def _dialogue(entry: dict[str, Any], dialogue_id: str, split: Split) -> Dialogue:
    turns = tuple(
        Turn(assistant=_utterance(turn["assisant"]), driver=_utterance(turn["driver"]))  # spelt so in the release
        for turn in entry["dialogue"]
    )
    keys = {
        action.key for turn in turns for side in (turn.assistant, turn.driver) if side for action in side.actions or ()
    }
    domain = next((name for name, own in _DOMAIN_KEYS.items() if own & keys), None)
    profile = _actions(batched(entry["profile"], 2, strict=True))
    return Dialogue(id=dialogue_id, split=split, turns=turns, profile=profile, domain=domain)


def _utterance(side: dict[str, Any]) -> Utterance:
    return Utterance(text=side["utterance"].strip(), actions=_actions(side["action_list"]))


def _actions(pairs: Iterable[Sequence[str]]) -> Actions:
    return tuple(Action(key.strip("[]"), value.strip()) for key, value in pairs)
