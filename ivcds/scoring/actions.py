"""Precision, recall and F1 of actions, matched as multisets of key and value."""

from collections import Counter
from collections.abc import Mapping

from ivcds.dialogue import Action, Actions
from ivcds.values import normalise

COUNTS = ("prompts", "hits", "predicted", "expected", "exact", "both_empty")


def comparable(actions: Actions) -> Counter[Action]:
    return Counter(Action(key.lower(), normalise(value)) for key, value in actions if normalise(value))


def count_actions(prediction: Actions, reference: Actions) -> dict[str, float]:
    predicted, expected = comparable(prediction), comparable(reference)
    return {
        "prompts": 1,
        "hits": (predicted & expected).total(),
        "predicted": predicted.total(),
        "expected": expected.total(),
        "exact": int(predicted == expected),
        "both_empty": int(not predicted and not expected),
    }


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def action_scores(totals: Mapping[str, float], empty_turn_credit: bool) -> dict[str, float]:
    hits, predicted, expected = totals["hits"], totals["predicted"], totals["expected"]
    credit = totals["both_empty"] * empty_turn_credit
    return {
        "precision": percent(hits + credit, predicted + credit),
        "recall": percent(hits + credit, expected + credit),
        "f1": percent(2 * (hits + credit), predicted + expected + 2 * credit),
        "f1_strict": percent(2 * hits, predicted + expected),
        "exact_match": percent(totals["exact"], totals["prompts"]),
    }
