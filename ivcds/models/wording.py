"""Choosing one wording among samples."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ivcds.dialogue import Actions
from ivcds.models.interface import Decoding
from ivcds.prompts import spoken_values
from ivcds.values import find, words


def choose(samples: Mapping[str, float], actions: Actions, decoding: Decoding, seed: int) -> str:
    texts = sorted(samples)
    counts = np.array([samples[text] for text in texts])
    wanted = spoken_values(actions) if decoding.say_values else []
    said = np.array([sum(find(text, value) is not None for value in wanted) for text in texts])
    eligible = said == said.max()
    if decoding.wording == "consensus":
        return texts[np.where(eligible, _overlaps(texts, decoding.recall_weight) @ counts, -1).argmax()]
    return random.Random(seed).choices(texts, (counts * eligible).tolist())[0]


def _overlaps(texts: Sequence[str], recall_weight: float) -> np.ndarray:
    """How well each text (row) would do were another (column) the truth: F scores of words and of 1- to 4-grams."""
    sentences = [words(text) for text in texts]
    total = np.zeros((len(texts), len(texts)))
    for longest in (1, 4):
        shared = _shared_ngrams(sentences, longest)
        sizes = shared.diagonal()
        total += shared / np.maximum((1 - recall_weight) * sizes[:, None] + recall_weight * sizes, 1)
    return total


def _shared_ngrams(sentences: Sequence[list[str]], longest: int) -> np.ndarray:
    # A repeated n-gram has a column per occurrence, so that a plain product counts clipped matches.
    columns: dict[tuple[tuple[str, ...], int], int] = {}
    held = []
    for sentence in sentences:
        ngrams = Counter(
            tuple(sentence[i : i + n]) for n in range(1, longest + 1) for i in range(len(sentence) - n + 1)
        )
        held.append([columns.setdefault((ngram, k), len(columns)) for ngram, n in ngrams.items() for k in range(n)])
    table = np.zeros((len(sentences), len(columns)), dtype=np.float32)
    for row, own in zip(table, held, strict=True):
        row[own] = 1
    return table @ table.T
