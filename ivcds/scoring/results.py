"""Scores records, and writes what an evaluation's folder holds."""

from collections.abc import Mapping, Sequence
from pathlib import Path

lazy import pandas as pd

from ivcds.runtime.sheets import write_sheet
from ivcds.scoring.records import Answered, write_records
from ivcds.scoring.summary import count_dialogues, summarise
from ivcds.scoring.wordnet import find_wordnet


def protocol(empty_turn_credit: bool) -> dict[str, str | bool]:
    """How the scores were computed, for `run.json`."""
    return {"empty_turn_credit": empty_turn_credit, "rouge_l": "rouge-score", "meteor": find_wordnet() is not None}


def save_results(folder: Path, by_split: Mapping[str, Sequence[Answered]], empty_turn_credit: bool) -> dict[str, float]:
    """Write the predictions and `counts.csv`, and return the metrics. The first split is the one reported."""
    metrics: dict[str, float] = {}
    tables = []
    for index, (split, records) in enumerate(by_split.items()):
        write_records(folder / (f"predictions.{split}.jsonl" if index else "predictions.jsonl"), records)
        tables.append(counts := count_dialogues(records))
        metrics |= {f"{split}/{name}": score for name, score in summarise(records, counts, empty_turn_credit).items()}
    write_sheet(folder / "counts.csv", pd.concat(tables).fillna(0))
    return metrics
