"""From rows to tables: means over seeds, intervals, and paired tests against the best."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev

lazy import pandas as pd

from ivcds.report import quoted
from ivcds.report.rows import Evaluation, Row
from ivcds.runtime.intervals import RESAMPLES, interval
from ivcds.scoring.summary import HEADLINE, resampled_scores

COLUMNS = {
    "nlu/precision": "NLU P",
    "nlu/recall": "NLU R",
    "nlu/f1": HEADLINE["nlu/f1"],
    "pol/precision": "POL P",
    "pol/recall": "POL R",
} | HEADLINE
LEVEL = 0.05


@dataclass
class Score:
    mean: float
    spread: float | None = None  # the standard deviation over seeds
    interval: tuple[float, float] | None = None
    p_value: float | None = None  # against the best row
    best: bool = False


@dataclass(frozen=True)
class Line:
    label: str
    scores: dict[str, Score]
    row: Row | None = None  # None for a quoted one

    @property
    def seeds(self) -> str:
        return str(len(self.row.evaluations)) if self.row else ""

    def cell(self, name: str) -> str:
        if not (score := self.scores.get(name)):
            return "-"
        return f"{score.mean:.2f}" + (f" ± {score.spread:.2f}" if score.spread is not None else "")

    def mark(self, name: str) -> str:
        """`best`, `tied` where the best is not clearly better, or nothing."""
        score = self.scores.get(name, Score(0))
        return "best" if score.best else "tied" if (score.p_value or 0) >= LEVEL else ""


@dataclass(frozen=True)
class Table:
    title: str
    lines: list[Line] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [name for name in COLUMNS if any(name in line.scores for line in self.lines)]


def compare(rows: Sequence[Row]) -> list[Table]:
    """A table for each split of each set of dialogues, since only those can be compared."""
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        groups[row.first.data, row.first.split].append(row)
    titles = {key: f"{own[0].first.record['data']}, {key[1]}" for key, own in groups.items()}
    repeated = len({*titles.values()}) < len(titles)
    return [_table(titles[key] + f" (data {key[0][:6]})" * repeated, own) for key, own in groups.items()]


def _table(title: str, rows: Sequence[Row]) -> Table:
    lines = [Line(row.label, _scores(row), row) for row in rows]
    # Every row's resamples draw the same dialogues, so their differences are paired.
    resampled = [pd.concat(map(_resampled, row.evaluations)).groupby(level=0).mean() for row in rows]
    for name in HEADLINE:
        scored = [
            (line.scores[name], draws[name])
            for line, draws in zip(lines, resampled, strict=True)
            if name in line.scores
        ]
        best, best_draws = max(scored, key=lambda pair: pair[0].mean, default=(None, None))
        for score, draws in scored:
            score.interval, score.best = interval(draws.dropna()), score is best and len(scored) > 1
            if score is not best:
                rarer = min((best_draws <= draws).sum(), (best_draws >= draws).sum())
                score.p_value = min(2 * (int(rarer) + 1) / (RESAMPLES + 1), 1)
    if rows[0].first.split == "test" and rows[0].first.record["beside_paper"]:
        figures = quoted.beside([row.first.settings for row in rows])
        lines += [Line(label, {name: Score(n) for name, n in scores.items()}) for label, scores in figures.items()]
    return Table(title, lines)


def _scores(row: Row) -> dict[str, Score]:
    scores = {}
    for name in COLUMNS:
        found = [each.metrics.get(f"{each.split}/{name}") for each in row.evaluations]
        if len(values := [value for value in found if value is not None]) == len(found):
            scores[name] = Score(fmean(values), stdev(values) if values[1:] else None)
    return scores


def _resampled(evaluation: Evaluation) -> pd.DataFrame:
    counts = pd.read_csv(evaluation.folder / "counts.csv", dtype={"id": str, "domain": str})
    credit = evaluation.record["protocol"]["empty_turn_credit"]
    return resampled_scores(counts[counts["split"] == evaluation.split], credit)
