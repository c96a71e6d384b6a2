"""Dialogues in a CSV sheet, with one utterance a row."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ivcds.data.speakers import IS_DRIVER, to_turns
from ivcds.dialogue import SPLITS, Action, Actions, Dialogue, Utterance, split_named
from ivcds.runtime.errors import UserError, explain
lazy from ivcds.runtime.sheets import Sheet, read_sheet

_OTHER_NAMES = {
    "id": ("dialogue_id", "dialog_id", "conversation_id", "dialogue", "conversation"),
    "speaker": ("role",),
    "text": ("utterance", "message"),
    "actions": ("acts",),
    "turn": ("turn_id", "utt_idx"),
}


def read_csv(path: Path) -> list[Dialogue]:
    sheet = read_sheet(
        path.expanduser(), ("id", "speaker", "text"), ("actions", "turn", "split", "domain"), _OTHER_NAMES
    )
    cells = sheet.cells
    speakers = cells["speaker"].str.lower().map(IS_DRIVER)
    sheet.reject("speaker", speakers.isna(), "is neither driver (or user) nor assistant (or system)")
    # A sheet that is typed by hand often names a dialogue on its first row only.
    ids = cells["id"].where(cells["id"] != "").ffill()
    sheet.reject("id", ids.isna(), "")
    if not (cells["text"] != "").any():
        raise UserError(f"{path}, column text: every cell is empty")
    written = cells["actions"] if "actions" in cells else cells["text"].str[:0]
    labelled = set(speakers[written != ""])
    places = sheet.numbers("turn") if "turn" in cells else cells.index
    said: dict[str, list[tuple[float, int, bool, Utterance]]] = defaultdict(list)
    for id_, place, row, is_driver, text, cell in zip(
        ids, places, cells.index, speakers, cells["text"], written, strict=True
    ):
        actions = _actions(sheet, row, cell) if is_driver in labelled else None
        said[id_].append((place, row, is_driver, Utterance(text=text, actions=actions)))
    splits, domains = (_of_each_dialogue(sheet, list(ids), column) for column in ("split", "domain"))
    dialogues = []
    for id_, own in said.items():
        turns = to_turns((is_driver, utterance) for _, _, is_driver, utterance in sorted(own))
        try:
            dialogues.append(Dialogue(id=id_, split=splits.get(id_), domain=domains.get(id_), turns=turns))
        except ValidationError as error:
            raise UserError(f"{path}, row {own[0][1]}: {explain(error)}") from None
    return dialogues


def _of_each_dialogue(sheet: Sheet, ids: list[str], column: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for id_, (row, cell) in zip(ids, sheet.cells[column].items() if column in sheet.cells else (), strict=False):
        value = split_named(cell) if column == "split" else cell
        if value and column == "split" and value not in SPLITS:
            raise sheet.error(row, column, f"{cell[:40]!r} is not train, validation or test")
        if value and found.setdefault(id_, value).casefold() != value.casefold():
            raise sheet.error(row, column, f"{cell[:40]!r}, but an earlier row of this dialogue has {found[id_]!r}")
    return found


def _actions(sheet: Sheet, row: int, cell: str) -> Actions:
    """`food=thai; request=phone; bye`. A value that holds a semicolon is written in double quotes."""
    actions = []
    for item in filter(str.strip, re.findall(r'(?:"[^"]*"|[^;\n])+', cell)):
        key, equals, value = (part.strip() for part in item.partition("="))
        quoted = len(value) > 1 and value[0] == value[-1] == '"'
        if (equals and not (key and value)) or ("=" in value and not quoted) or re.search(r"[:\[{(]", key):
            raise sheet.error(row, "actions", f"{item.strip()[:40]!r} is not like food=thai; request=phone; bye")
        actions.append(Action(key, value[1:-1] if quoted else value) if equals else Action("act", key))
    return tuple(actions)
