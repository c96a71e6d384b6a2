"""`dialogues.jsonl` of a simulation: written as dialogues finish, and read back to resume or to compare."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ivcds.dialogue import Dialogue
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_json_lines
from ivcds.runtime.runs import read_record

NAME = "dialogues.jsonl"


def read_log(run: Path) -> list[Dialogue]:
    command = read_record(run)["command"]
    if command != "simulate":
        raise UserError(f"{run}: this is a run of `{command}`, not of `simulate`")
    return [dialogue for _, dialogue in read_json_lines(run / NAME, Dialogue)] if (run / NAME).exists() else []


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
