"""Scores and an example, as a command prints them."""

from collections.abc import Mapping, Sequence

from ivcds.prompts import TASKS, as_text
from ivcds.report import quoted
from ivcds.runtime.terminal import console, print_table, printable
from ivcds.scoring.records import Answered
from ivcds.scoring.summary import HEADLINE

type Rows = Mapping[str, Mapping[str, float]]  # each evaluation's metrics


def score_rows(rows: Rows, splits: Sequence[str], beside_paper: bool) -> list[list[str | float | None]]:
    table: list[list[str | float | None]] = []
    for split in splits:
        for label, metrics in rows.items():
            if not any(name.startswith(f"{split}/") for name in metrics):
                continue
            table.append(
                [f"{split}, {label.replace('_', ' ')}", *(metrics.get(f"{split}/{name}") for name in HEADLINE)]
            )
        if split == "test" and beside_paper:
            table.append([f"test, {quoted.LABEL}", *(quoted.IVCDS[name] for name in HEADLINE)])
    return table


def print_scores(title: str, rows: Rows, splits: Sequence[str], beside_paper: bool) -> None:
    print_table([title, *HEADLINE.values()], score_rows(rows, splits, beside_paper))
    metrics, split = next(iter(rows.values())), splits[0]
    counts = (f"{metrics.get(f'{split}/{task}/prompts', 0)} {task.upper()}" for task in TASKS)
    dropped = metrics.get(f"{split}/nlg/dropped", 0)
    console.print(f"Prompts in {split}: {', '.join(counts)} ({dropped} NLG pairs dropped for an empty side).")
    if skipped := [task.upper() for task in TASKS if f"{split}/{task}/prompts" not in metrics]:
        console.print(f"{' and '.join(skipped)}: no labels to learn from or to score, so skipped.")
    if beside_paper and "test" in splits:
        console.print(quoted.NOTE)


def print_details(metrics: Mapping[str, float], splits: Sequence[str]) -> None:
    """Every overall measure, a line each."""
    names = dict.fromkeys(name.partition("/")[2] for name in metrics if name.count("/") == 2)
    shown = [name for name in names if not name.endswith(("_low", "_high"))]
    print_table(["", *splits], [[name, *(metrics.get(f"{split}/{name}") for split in splits)] for name in shown])


def print_dialogue(records: Sequence[Answered]) -> None:
    """The first dialogue of three turns, or failing that the first, with the model's words in the driver's place."""
    chosen = next((record for record in records if record.turn == 2), records[0]).id
    console.print(f"\nDialogue {chosen}, each turn given the real history:")
    for record in (record for record in records if record.id == chosen and record.task == "nlg"):
        if record.assistant_text:
            console.print(f"  assistant: {printable(record.assistant_text)}")
        console.print(f"  driver:    {printable(as_text(record.prediction))}")
