"""Keeps runs' records in outputs/results/, and writes the tables of docs/results.md from them, as `ivcds report` does.

python -m benchmarks.results [GROUP/NAME=RUN ...]
"""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.docs import RESULTS, markdown, put
from ivcds.report import comparison_files
from ivcds.report.comparison import compare
from ivcds.report.rows import find_rows
from ivcds.report.run_page import FURTHER
from ivcds.scoring.summary import HEADLINE

_KEPT = ("metrics.json", "run.json", "config.yaml", "curves.csv", "counts.csv", "condition.json")  # no weights or text
# The place in the docs, the group of runs, and the split.
_TABLES = (
    ("test", "kvret", "test"),
    ("validation", "kvret", "validation"),
    ("decoding", "decoding", "validation"),
    ("switches", "switches", "validation"),
    ("table2", "table2", "test"),
    ("table3", "table3", "test"),
    ("camrest", "camrest", "test"),
)


def keep(name: str, run: Path) -> None:
    shutil.rmtree(RESULTS / name, ignore_errors=True)
    for path in (path for file in _KEPT for path in run.rglob(file)):
        copy = RESULTS / name / path.relative_to(run)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)


def scores(group: str, split: str, names: Sequence[str] = tuple(HEADLINE)) -> str:
    rows, _ = find_rows(RESULTS / group, split)
    return "\n\n".join(comparison_files.markdown(table, names) for table in compare(rows))


def further() -> str:
    rows = [row for row in find_rows(RESULTS / "kvret", "test")[0] if not row.first.settings["unseen_names"]]
    means = [[fmean(each.metrics[f"test/{name}"] for each in row.evaluations) for row in rows] for name in FURTHER]
    lines = [[label, *own] for label, own in zip(FURTHER.values(), means, strict=True)]
    return markdown(["kvret, test", *(row.label for row in rows)], lines)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        name, _, run = argument.partition("=")
        keep(name, Path(run))
    for place, group, split in _TABLES:
        put("results.md", place, scores(group, split))
    put("results.md", "further", further())
