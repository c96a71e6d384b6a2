"""`dialogues.jsonl` of a simulation: written as dialogues finish, and read back to resume or to compare."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ivcds.dialogue import Dialogue
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_json_lines
from ivcds.runtime.runs import read_record

NAME = "dialogues.jsonl"
_MOST_MEGABYTES = 1024**2  # whatever a run wrote must open again


def read_log(run: Path) -> list[Dialogue]:
    command = read_record(run)["command"]
    if command != "simulate":
        raise UserError(f"{run}: this is a run of `{command}`, not of `simulate`")
    dialogues = []
    tables: dict[int, tuple[dict[str, Any], ...]] = {}  # the latest of each length
    for _, dialogue in read_json_lines(run / NAME, Dialogue, _MOST_MEGABYTES) if (run / NAME).exists() else ():
        if scenario := dialogue.scenario:
            # Every line holds its knowledge base, but in memory a large one is shared.
            rows = scenario.knowledge_base
            rows = tables[len(rows)] = tables[len(rows)] if tables.get(len(rows)) == rows else rows
            dialogue = dialogue.model_copy(update={"scenario": scenario.model_copy(update={"knowledge_base": rows})})
        dialogues.append(dialogue)
    return dialogues


@contextmanager
def open_log(run: Path) -> Iterator[tuple[list[Dialogue], Callable[[Dialogue], None]]]:
    """The dialogues so far, and a function that adds one to them and to the file."""
    with (run / NAME).open("a+b") as file:
        file.seek(0)
        file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))  # a kill may have cut the last line
        dialogues = read_log(run)

        def save(dialogue: Dialogue) -> None:
            file.write(dialogue.model_dump_json().encode() + b"\n")
            file.flush()
            dialogues.append(dialogue)

        yield dialogues, save
