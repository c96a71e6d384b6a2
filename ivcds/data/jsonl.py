"""Our own format: a dialogue per line."""

from collections.abc import Iterable
from pathlib import Path

from ivcds.dialogue import Dialogue
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_json_lines, write_text


def read_jsonl(path: Path) -> list[Dialogue]:
    dialogues: dict[str, Dialogue] = {}
    for number, dialogue in read_json_lines(path.expanduser(), Dialogue):
        if dialogue.id in dialogues:
            raise UserError(f"{path}, line {number}: the id '{dialogue.id}' is used by an earlier line")
        dialogues[dialogue.id] = dialogue
    if not dialogues:
        raise UserError(f"{path}: holds no dialogues")
    return list(dialogues.values())


def write_jsonl(path: Path, dialogues: Iterable[Dialogue]) -> None:
    write_text(path, "".join(dialogue.model_dump_json() + "\n" for dialogue in dialogues))
