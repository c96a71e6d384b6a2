"""The paper's data processing (its section 3.1), from Stanford's original KVRET files."""

import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ivcds.dialogue import Action, Actions, Dialogue, Scenario, Split, Turn, Utterance
from ivcds.domains.base import THANKS, cell
from ivcds.domains.measures import DAYS
from ivcds.runtime.errors import UserError

_FILES: dict[Split, str] = {
    "train": "kvret_train_public.json",
    "validation": "kvret_dev_public.json",
    "test": "kvret_test_public.json",
}


@dataclass(frozen=True)
class Line:
    """An utterance. Only the assistant's carry labels: the slots that it heard, and the keys that it looked up."""

    speaker: str
    text: str
    slots: dict[str, str]
    requested: tuple[str, ...]


@dataclass(frozen=True)
class Original:
    id: str
    split: Split
    domain: str
    rows: tuple[dict[str, Any], ...]
    lines: tuple[Line, ...]


def read_originals(archive: Path) -> Iterator[Original]:
    try:
        with zipfile.ZipFile(archive) as files:
            for split, name in _FILES.items():
                for number, record in enumerate(json.loads(files.read(name))):
                    scenario = record["scenario"]
                    lines = tuple(_line(turn["turn"], turn["data"]) for turn in record["dialogue"])
                    rows = tuple(scenario["kb"]["items"] or ())
                    yield Original(f"{split}-{number}", split, scenario["task"]["intent"], rows, lines)
    except (OSError, zipfile.BadZipFile, ValueError, KeyError) as error:
        raise UserError(f"{archive} is not the KVRET archive: {error}") from error


def read_kvret_raw(archive: Path) -> list[Dialogue]:
    """The dialogues that have a knowledge base and whose speakers take turns, labelled as the paper describes."""
    return [
        Dialogue(
            id=original.id,
            split=original.split,
            turns=_reorder(original),
            domain=original.domain,
            scenario=Scenario(knowledge_base=original.rows),
        )
        for original in read_originals(archive)
        if original.rows and len(original.lines) > 1 and _alternates(original)
    ]


def _line(speaker: str, data: dict[str, Any]) -> Line:
    slots = {key: value.strip() for key, value in data.get("slots", {}).items() if value.strip()}
    requested = tuple(key for key, wanted in data.get("requested", {}).items() if wanted)
    return Line(speaker, data["utterance"].strip(), slots, requested)


def _alternates(original: Original) -> bool:
    return all(line.speaker == ("driver", "assistant")[place % 2] for place, line in enumerate(original.lines))


def _reorder(original: Original) -> tuple[Turn, ...]:
    """Each driver's line goes with the assistant's before it, and takes its labels from the assistant's after it."""
    turns = []
    before = Utterance(actions=())
    for driver, assistant in zip(original.lines[::2], original.lines[1::2], strict=False):
        actions = [Action(*slot) for slot in assistant.slots.items()]
        actions += [THANKS] if "thank" in driver.text.lower() else []
        turns.append(Turn(assistant=before, driver=Utterance(text=driver.text, actions=tuple(actions))))
        before = Utterance(text=assistant.text, actions=_assistant_actions(assistant, original))
    return tuple(turns)


def _assistant_actions(line: Line, original: Original) -> Actions:
    text = line.text.lower()
    cells = [Action(key, cell(row, key)) for row in original.rows for key in row]
    found = [action for action in cells if action.value and action.value.lower() in text]
    if original.domain == "weather":
        found += _weather_rows(line, original)
    found += [Action("greeting", greeting) for greeting in ("welcome", "no problem") if greeting in text]
    return tuple(dict.fromkeys(found))


def _weather_rows(line: Line, original: Original) -> list[Action]:
    """Algorithm 1, as the released labels show it: for each day, a cell whose low and high are the answer's numbers.

    The cell may be another city's, which is how the released labels come to hold values that nobody said.
    """
    numbers = re.findall(r"\d+", line.text)
    cells = {day: row[day] for row in original.rows for day in DAYS if re.findall(r"\d+", row[day]) == numbers}
    return [Action(*item) for item in cells.items()]
