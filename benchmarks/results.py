"""Keeps runs' records in outputs/results/, and writes the tables of docs/results.md from them.

python -m benchmarks.results [NAME=RUN ...]
"""

import shutil
import sys
from pathlib import Path
from statistics import fmean, stdev

from benchmarks.docs import RESULTS, markdown, put
from ivcds.report import quoted
from ivcds.report.run_page import FURTHER
from ivcds.runtime.runs import read_metrics
from ivcds.scoring.summary import HEADLINE

_KEPT = ("metrics.json", "run.json", "config.yaml", "curves.csv", "counts.csv", "condition.json")  # no weights or text
_SEEDS = "kvret/gpt2_seed*"


def keep(name: str, run: Path) -> None:
    shutil.rmtree(RESULTS / name, ignore_errors=True)
    for path in (path for file in _KEPT for path in run.rglob(file)):
        copy = RESULTS / name / path.relative_to(run)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)


def cell(pattern: str, name: str) -> str:
    """The mean over the runs that match, with their standard deviation."""
    found = [metrics[name] for folder in RESULTS.glob(pattern) if name in (metrics := read_metrics(folder))]
    return f"{fmean(found):.2f}" + (f" ± {stdev(found):.2f}" if found[1:] else "") if found else ""


def row(label: str, pattern: str, split: str) -> list[str]:
    return [label, *(cell(pattern, f"{split}/{name}") for name in HEADLINE)]


def headline() -> str:
    rows = [
        row("`ivcds train`", _SEEDS, "test"),
        row("with `decoding=greedy`", f"{_SEEDS}/evaluations/greedy", "test"),
        row("`model=lexicon`", "kvret/lexicon", "test"),
        ["The paper's IvCDS (quoted)", *(f"{quoted.IVCDS[name]:.2f}" for name in HEADLINE)],
        row("Validation: `ivcds train`", _SEEDS, "validation"),
        row("Validation: `model=lexicon`", "kvret/lexicon", "validation"),
    ]
    return markdown(["Test", *HEADLINE.values()], rows)


def conditions() -> str:
    first = read_metrics(RESULTS / "kvret/gpt2_seed0")
    rows = [
        row("As it is", "kvret/gpt2_seed0", "test"),
        ["95 % interval", *(f"{first[f'test/{n}_low']:.1f} to {first[f'test/{n}_high']:.1f}" for n in HEADLINE)],
        row("Unseen names", "kvret/gpt2_seed0/evaluations/unseen_names", "test"),
        row("`model=lexicon`", "kvret/lexicon", "test"),
        row("`model=lexicon`, unseen names", "kvret/lexicon/evaluations/unseen_names", "test"),
    ]
    return markdown(["Test, seed 0", *HEADLINE.values()], rows)


def further() -> str:
    runs = (_SEEDS, f"{_SEEDS}/evaluations/greedy", "kvret/lexicon")
    rows = [[label, *(cell(pattern, f"test/{name}") for pattern in runs)] for name, label in FURTHER.items()]
    return markdown(["Test", "Default", "`decoding=greedy`", "`model=lexicon`"], rows)


def switches(group: str) -> str:
    """Each folder is named after its overrides."""
    rows = []
    for folder in sorted((RESULTS / group).iterdir(), key=lambda folder: (folder.name != "default", folder.name)):
        pattern = f"{group}/{folder.name}"
        label = " ".join(f"`{override}`" for override in folder.name.split("+"))
        rows.append(
            [*row(label, pattern, "validation")[:4], cell(f"{pattern}/evaluations/unseen_names", "validation/nlu/f1")]
        )
    rows.append([*row("`model=lexicon`", "kvret/lexicon", "validation")[:4], ""])
    return markdown(["Validation", *list(HEADLINE.values())[:3], "NLU F1, unseen names"], rows)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        name, _, run = argument.rpartition("=")
        keep(name, Path(run))
    for table in (headline, conditions, further):
        put("results.md", table.__name__, table())
    put("results.md", "switches", switches("switches"))
