"""The `report.html` of a run that scored a model."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

lazy import pandas as pd

from ivcds.prompts import TASKS, as_text
from ivcds.report import quoted
from ivcds.report.terminal import Rows, score_rows
from ivcds.runtime.pages import plot, write_page
from ivcds.scoring.actions import comparable
from ivcds.scoring.records import Answered
from ivcds.scoring.summary import HEADLINE

_EXAMPLES = 40  # of each task
FURTHER = {
    "nlu/f1_strict": "NLU F1, no credit for empty turns",
    "pol/f1_strict": "POL F1, no credit for empty turns",
    "nlu/exact_match": "NLU turns exactly right",
    "pol/exact_match": "POL turns exactly right",
    "nlg/faithful": "Wordings with all their values and no others",
    "nlg/distinct_1": "Distinct words",
    "nlg/distinct_2": "Distinct word pairs",
}


def write_run_page(
    folder: Path, record: Mapping[str, Any], rows: Rows, splits: Sequence[str], records: Sequence[Answered]
) -> None:
    metrics, split = next(iter(rows.values())), splits[0]
    beside_paper = record["beside_paper"] and "test" in splits
    found = [name for name in HEADLINE if f"{split}/{name}" in metrics]
    intervals = {n: f"{metrics[f'{split}/{n}_low']:.1f} to {metrics[f'{split}/{n}_high']:.1f}" for n in found}
    further = [[label, *(metrics.get(f"{each}/{name}") for each in splits)] for name, label in FURTHER.items()]
    write_page(
        folder / "report.html",
        "ivcds.report",
        "run.html",
        title=f"{record['model']} on {record['data']}",
        split=split,
        splits=splits,
        cut_short=record.get("cut_short"),
        headline={f"{HEADLINE[name]} ({intervals[name]})": f"{metrics[f'{split}/{name}']:.2f}" for name in found},
        names=list(HEADLINE.values()),
        scores=_cells(score_rows(rows, splits, beside_paper)),
        note=quoted.NOTE * beside_paper,
        further=_cells(further),
        domains=_cells(_breakdown(metrics, f"{split}/domain/", list(HEADLINE))),
        keys=_cells(_breakdown(metrics, f"{split}/key/", ["nlu/f1", "pol/f1"])),
        curves=curves_plot({path.stem: path for path in sorted(folder.glob("curves*.csv"))}),
        examples={task: errors(records, task) for task in TASKS},
    )


def _cells(rows: Sequence[Sequence[Any]]) -> list[list[str]]:
    return [[label, *("-" if score is None else f"{score:.2f}" for score in scores)] for label, *scores in rows]


def _breakdown(metrics: Mapping[str, float], prefix: str, names: Sequence[str]) -> list[list[Any]]:
    groups = sorted({name.removeprefix(prefix).rsplit("/", 2)[0] for name in metrics if name.startswith(prefix)})
    return [[group, *(metrics.get(f"{prefix}{group}/{name}") for name in names)] for group in groups]


def errors(records: Sequence[Answered], task: str) -> list[list[str]]:
    def is_right(record: Answered) -> bool:
        if isinstance(record.prediction, str) or isinstance(record.reference, str):
            return False
        return comparable(record.prediction) == comparable(record.reference)

    shown = [record for record in records if record.task == task and not is_right(record)][:_EXAMPLES]
    return [[f"{r.id}, {r.turn}", r.assistant_text or "", as_text(r.prediction), as_text(r.reference)] for r in shown]


def curves_plot(paths: Mapping[str, Path]) -> str | None:
    """A line for each of these `curves.csv`."""
    curves = {label: pd.read_csv(path) for label, path in paths.items()}
    panels = {"train/loss": "Training loss"} | {f"validation/{name}": HEADLINE[name] for name in list(HEADLINE)[:3]}

    def draw(axes: Any) -> None:
        for axis, (column, title) in zip(axes, panels.items(), strict=True):
            for table in curves.values():
                axis.plot(table["epoch"], table.get(column, table["epoch"] * math.nan), marker="o")
            axis.set_visible(any(column in table for table in curves.values()))
            axis.set(title=title, xlabel="epoch")
            axis.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        if len(curves) > 1:
            axes[0].figure.legend(axes[0].lines, list(curves), loc="outside lower center", ncols=2)

    return plot(draw, size=(10, 2.6 + 0.1 * len(curves)), ncols=len(panels)) if curves else None
