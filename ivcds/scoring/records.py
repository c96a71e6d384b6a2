"""A record per prompt, so that scoring can be redone: the lines of `predictions.jsonl`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pydantic import model_validator

from ivcds.dialogue import Actions, Record, Split
from ivcds.prompts import TASKS, Example, Prediction, Task, parse_actions
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_json_lines, require_file, write_text


class Answered(Record):
    id: str
    turn: int
    task: Task
    prediction: Actions | str  # text for NLG, actions for the others
    reference: Actions | str
    domain: str | None = None
    split: Split = "test"
    empty_turn_credit: bool | None = None  # the corpus's scoring rule, so that the file alone repeats its scores
    assistant_text: str | None = None
    assistant_actions: Actions | None = None
    driver_actions: Actions | None = None

    @model_validator(mode="after")
    def _fits_its_task(self) -> Self:
        if any(isinstance(side, str) != (self.task == "nlg") for side in (self.prediction, self.reference)):
            wanted = "text" if self.task == "nlg" else "a list of [key, value] pairs"
            raise ValueError(f"for {self.task}, prediction and reference must each be {wanted}")
        return self

    @classmethod
    def of(cls, example: Example, prediction: Prediction, split: Split, empty_turn_credit: bool) -> Self:
        request = example.request
        return cls(
            id=example.id,
            turn=example.turn,
            task=request.task,
            prediction=prediction.text if request.task == "nlg" else prediction.actions,
            reference=example.reference.text if request.task == "nlg" else example.reference.actions,
            domain=example.domain,
            split=split,
            empty_turn_credit=empty_turn_credit,
            assistant_text=request.assistant.text,
            assistant_actions=request.assistant.actions,
            driver_actions=request.driver_actions,
        )


def write_records(path: Path, records: Iterable[Answered]) -> None:
    write_text(path, "".join(record.model_dump_json() + "\n" for record in records))


def read_records(path: Path) -> list[Answered]:
    """From a `predictions.jsonl`, a run's folder, or a folder of the paper's released outputs."""
    if path.is_dir() and not (path / "predictions.jsonl").exists():
        records = [record for task in TASKS for record in _read_released(path, task)]
    else:
        records = _read_ours(path / "predictions.jsonl" if path.is_dir() else path)
    if not records:
        raise UserError(f"{path}: holds no predictions (predictions.jsonl, or test-NLU.result and the like)")
    return records


def _read_ours(path: Path) -> list[Answered]:
    records: dict[tuple[str, int, str], Answered] = {}
    for number, record in read_json_lines(path, Answered):
        if records.setdefault((record.id, record.turn, record.task), record) is not record:
            raise UserError(f"{path}, line {number}: an earlier line has the same id, turn and task")
    return list(records.values())


def _read_released(folder: Path, task: Task) -> list[Answered]:
    paths = [folder / f"test-{task.upper()}.{ending}" for ending in ("result", "target")]
    if not any(path.exists() for path in paths):
        return []
    results, targets = map(_lines, paths)
    if len(results) != len(targets):
        raise UserError(f"{paths[0]} has {len(results)} lines, but {paths[1].name} has {len(targets)}")
    read = str if task == "nlg" else parse_actions
    # These files don't say which lines form a dialogue, so each line stands alone.
    return [
        Answered(id=f"{task}-{line}", turn=0, task=task, prediction=read(result), reference=read(target))
        for line, (result, target) in enumerate(zip(results, targets, strict=True), start=1)
    ]


def _lines(path: Path) -> list[str]:
    require_file(path)
    try:
        return path.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text; save it as UTF-8") from None
