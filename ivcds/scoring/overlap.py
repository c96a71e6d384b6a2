"""BLEU, GLEU, ROUGE-L and METEOR, under the paper's protocol."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

lazy from nltk.translate.bleu_score import brevity_penalty, modified_precision
lazy from nltk.translate.meteor_score import single_meteor_score
lazy from nltk.util import everygrams, ngrams
lazy from rouge_score.rouge_scorer import RougeScorer

from ivcds.scoring.actions import percent
from ivcds.scoring.wordnet import find_wordnet
from ivcds.values import words

_ORDERS = (1, 2, 3, 4)


class _AnyScript:
    """rouge-score's own tokenizer, except that it keeps letters outside ASCII."""

    def tokenize(self, text: str) -> list[str]:
        return re.findall(r"[^\W_]+", text.lower())


@cache
def _rouge() -> Any:
    return RougeScorer(["rougeL"], tokenizer=_AnyScript())


def count_overlap(prediction: str, reference: str) -> dict[str, float]:
    said, meant = words(prediction), words(reference)
    if not said or not meant:
        return {"prompts": 1, "dropped": 1}
    said_grams, meant_grams = Counter(everygrams(said, 1, 4)), Counter(everygrams(meant, 1, 4))
    counts: dict[str, float] = {
        "prompts": 1,
        "pairs": 1,
        "length": len(said),
        "reference_length": len(meant),
        "gleu_hits": (said_grams & meant_grams).total(),
        "gleu_all": max(said_grams.total(), meant_grams.total()),
        "rouge_l": _rouge().score(reference, prediction)["rougeL"].fmeasure,
    }
    for order in _ORDERS:
        precision = modified_precision([meant], said, order)
        counts |= {f"hits_{order}": precision.numerator, f"grams_{order}": precision.denominator}
    if wordnet := find_wordnet():
        counts["meteor"] = single_meteor_score(meant, said, wordnet=wordnet)
    return counts


def overlap_scores(totals: Mapping[str, float]) -> dict[str, float]:
    """NLTK's unsmoothed corpus BLEU and corpus GLEU, and the means of the other two."""
    if not totals.get("pairs"):
        return dict.fromkeys(("bleu", "rouge_l", "gleu"), 0.0)
    precisions = math.prod(totals[f"hits_{order}"] / totals[f"grams_{order}"] for order in _ORDERS)
    means = {name: percent(totals[name], totals["pairs"]) for name in ("rouge_l", "meteor") if name in totals}
    bleu = 100 * brevity_penalty(totals["reference_length"], totals["length"]) * precisions ** (1 / len(_ORDERS))
    return {"bleu": bleu, **means, "gleu": percent(totals["gleu_hits"], totals["gleu_all"])}


def distinct(texts: Sequence[str], order: int) -> float:
    """The share of all the texts' n-grams that are different."""
    grams = [gram for text in texts for gram in ngrams(words(text), order)]
    return percent(len(set(grams)), len(grams))
