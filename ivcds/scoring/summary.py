"""From records to counts per dialogue, and from those to scores, breakdowns and intervals."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import cast

lazy import pandas as pd

from ivcds.dialogue import Actions
from ivcds.prompts import spoken_values
from ivcds.runtime.intervals import interval, resampled_totals
from ivcds.scoring.actions import action_scores, comparable, count_actions, percent
from ivcds.scoring.overlap import count_overlap, distinct, overlap_scores
from ivcds.scoring.records import Answered
from ivcds.values import normalise, phrases, says

HEADLINE = {
    "nlu/f1": "NLU F1",
    "pol/f1": "POL F1",
    "nlg/bleu": "BLEU",
    "nlg/rouge_l": "ROUGE-L",
    "nlg/meteor": "METEOR",
    "nlg/gleu": "GLEU",
}
LABELS = ["split", "id", "domain"]  # the columns of `counts.csv` that are not counts


def overall(metrics: Mapping[str, float], split: str) -> float:
    """One figure to choose by: the mean of NLU F1, POL F1 and BLEU, of those that the data has."""
    found = [metrics[key] for name in ("nlu/f1", "pol/f1", "nlg/bleu") if (key := f"{split}/{name}") in metrics]
    return sum(found) / len(found) if found else math.nan


def count_dialogues(records: Sequence[Answered]) -> pd.DataFrame:
    """What each dialogue adds to each score."""
    known = _known_values(records)
    rows: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for record in records:
        counts = _count(record, known)
        rows[record.split, record.id, record.domain or ""].update({f"{record.task}/{k}": n for k, n in counts.items()})
    table = pd.DataFrame([dict(zip(LABELS, labels, strict=True)) | counts for labels, counts in rows.items()])
    return table.fillna(0)


def _known_values(records: Sequence[Answered]) -> set[str]:
    """Values that show a wording to be making things up: those that people say only when they mean them."""
    meant: Counter[str] = Counter()
    mentioned: Counter[str] = Counter()
    for record in records:
        if isinstance(record.reference, str):
            said = set(phrases(record.reference))
            mentioned.update(said)
            meant.update(said & {normalise(value) for value in spoken_values(record.driver_actions or ())})
    return {value for value, count in meant.items() if 2 * count > mentioned[value]}


def _count(record: Answered, known: set[str]) -> dict[str, float]:
    if not isinstance(record.prediction, str):
        return count_actions(record.prediction, cast(Actions, record.reference))
    counts = count_overlap(record.prediction, cast(str, record.reference))
    if record.driver_actions is not None:
        values = spoken_values(record.driver_actions)
        others = known.intersection(phrases(record.prediction)).difference(*map(phrases, values))
        counts |= {"labelled": 1, "faithful": int(not others and all(says(record.prediction, v) for v in values))}
    return counts


def scores(totals: Mapping[str, float], empty_turn_credit: bool) -> dict[str, float]:
    """Every score that summed counts give. A task with no prompts has none."""
    by_task: dict[str, dict[str, float]] = defaultdict(dict)
    for column, total in totals.items():
        task, name = column.split("/")
        by_task[task][name] = total
    found: dict[str, float] = {}
    for task, own in by_task.items():
        if own["prompts"]:
            named = overlap_scores(own) if task == "nlg" else action_scores(own, empty_turn_credit)
            if own.get("labelled"):
                named["faithful"] = percent(own["faithful"], own["labelled"])
            found |= {f"{task}/{name}": score for name, score in named.items()}
    return found


def resampled_scores(counts: pd.DataFrame, empty_turn_credit: bool) -> pd.DataFrame:
    """The scores of each resample of the dialogues."""
    table = counts.drop(columns=LABELS)
    columns, resamples = list(table.columns), resampled_totals(table).tolist()
    return pd.DataFrame([scores(dict(zip(columns, row, strict=True)), empty_turn_credit) for row in resamples])


def summarise(records: Sequence[Answered], counts: pd.DataFrame, empty_turn_credit: bool) -> dict[str, float]:
    """All the measures of one split."""

    def total(rows: pd.DataFrame) -> dict[str, float]:
        return rows.drop(columns=LABELS).sum().astype(float).to_dict()

    totals = total(counts)
    metrics = scores(totals, empty_turn_credit)
    metrics |= {name: int(count) for name, count in totals.items() if name.endswith("/prompts")}
    if texts := [record.prediction for record in records if isinstance(record.prediction, str)]:
        metrics["nlg/dropped"] = int(totals.get("nlg/dropped", 0))
        metrics |= {f"nlg/distinct_{order}": distinct(texts, order) for order in (1, 2)}
    resampled = resampled_scores(counts, empty_turn_credit)
    for name in filter(metrics.__contains__, HEADLINE):
        metrics[f"{name}_low"], metrics[f"{name}_high"] = interval(resampled[name].dropna())
    for domain, rows in counts[counts["domain"] != ""].groupby("domain"):
        found = scores(total(rows), empty_turn_credit)
        metrics |= {f"domain/{domain}/{name}": found[name] for name in HEADLINE if name in found}
    return metrics | _f1_by_key(records)


def _f1_by_key(records: Sequence[Answered]) -> dict[str, float]:
    hits: Counter[str] = Counter()
    items: Counter[str] = Counter()
    for record in records:
        if not isinstance(record.prediction, str):
            predicted, expected = comparable(record.prediction), comparable(cast(Actions, record.reference))
            hits.update(f"key/{key}/{record.task}/f1" for key, _ in (predicted & expected).elements())
            items.update(f"key/{key}/{record.task}/f1" for key, _ in (predicted + expected).elements())
    return {name: percent(2 * hits[name], items[name]) for name in sorted(items)}
