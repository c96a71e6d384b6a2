"""Our own format: a dialogue per line."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ivcds.dialogue import Dialogue
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_json_lines, write_text


def read_jsonl(path: Path) -> list[Dialogue]:
    dialogues: dict[str, Dialogue] = {}
    for number, dialogue in read_json_lines(path.expanduser(), Dialogue):
        if dialogue.id in dialogues:
            raise UserError(f"{path}, line {number}: the id '{dialogue.id}' is used by an earlier line")
        if missing := next(_gaps(dialogue), None):
            raise UserError(f"{path}, line {number}: {missing}: missing")
        dialogues[dialogue.id] = dialogue
    if not dialogues:
        raise UserError(f"{path}: holds no dialogues")
    return list(dialogues.values())


def _gaps(dialogue: Dialogue) -> Iterator[str]:
    """Other keys are ignored, so words under another name, such as `user` or `content`, would be lost unnoticed."""
    for index, turn in enumerate(dialogue.turns):
        if index and "assistant" not in turn.model_fields_set:
            yield f"turns.{index}.assistant"
        if not turn.driver and (not turn.assistant.text or index < len(dialogue.turns) - 1):
            yield f"turns.{index}.driver"
        for speaker, said in (("assistant", turn.assistant), ("driver", turn.driver)):
            if said and "text" not in said.model_fields_set:
                yield f"turns.{index}.{speaker}.text"


def write_jsonl(path: Path, dialogues: Iterable[Dialogue]) -> None:
    write_text(path, "".join(dialogue.model_dump_json() + "\n" for dialogue in dialogues))
