"""Figures quoted from Ji et al., for the test split of `data=kvret`."""

from collections.abc import Mapping, Sequence
from typing import Any

LABEL = "paper (quoted)"
NOTE = "The paper's ROUGE-L is its released outputs, rescored as ours are."
TABLE_NOTE = f"{NOTE} Its baselines' outputs were not released, so their ROUGE-L is left out."

_NAMES = [f"{task}/{name}" for task in ("nlu", "pol") for name in ("precision", "recall", "f1")]
_NAMES += ["nlg/bleu", "nlg/rouge_l", "nlg/meteor", "nlg/gleu"]
# Table 2, by a part of the checkpoint's name. The paper's ROUGE-L is not the usual one, and can't be compared.
_BASELINES = {
    "prophetnet": ("ProphetNet", 88.65, 87.86, 88.25, 64.18, 61.51, 62.81, 11.23, None, 33.63, 12.69),
    "bart-large": ("BART-large", 76.59, 86.85, 81.40, 66.26, 89.26, 76.06, 20.37, None, 49.75, 22.50),
    "bart-base": ("BART-base", 68.18, 89.38, 77.35, 46.83, 88.01, 61.14, 19.53, None, 49.45, 21.77),
    "google/pegasus": ("Pegasus", 41.33, 88.62, 56.37, 72.31, 84.33, 77.86, 6.39, None, 37.97, 7.77),
    "t5-large": ("T5-large", 39.19, 67.13, 49.49, 37.09, 41.97, 39.38, 7.80, None, 39.35, 9.39),
    "bigbird": ("BigBird", 48.37, 43.24, 45.66, 81.92, 72.73, 77.05, 20.16, None, 39.60, 20.01),
    "blenderbot": ("Blenderbot", 29.97, 76.86, 43.12, 32.62, 58.80, 41.96, 2.98, None, 27.02, 3.62),
    "bert-base": ("BERT2BERT", 19.41, 87.23, 31.76, 21.28, 68.38, 32.46, 4.45, None, 29.80, 5.35),
}
# Table 3, by what training and inference had: history, profile, history, profile.
# Its ROUGE-L here is from its released outputs under rouge-score.
_ABLATIONS = {
    (1, 1, 1, 1): ("", 92.87, 91.71, 92.29, 87.23, 86.98, 87.10, 28.19, 48.90, 47.88, 27.80),
    (1, 1, 0, 1): ("inferred without history", 88.94, 91.36, 90.13, 73.47, 79.30, 76.27, 27.82, 48.29, 48.43, 27.41),
    (1, 1, 1, 0): ("inferred without profile", 92.47, 91.94, 92.20, 28.77, 31.28, 29.97, 26.36, 47.89, 47.17, 26.02),
    (1, 1, 0, 0): ("inferred without either", 87.30, 91.47, 89.33, 26.48, 28.28, 27.35, 23.48, 46.89, 46.91, 24.14),
    (0, 1, 0, 1): ("trained without history", 61.45, 83.26, 70.71, 27.32, 39.14, 32.18, 1.59, 12.45, 15.66, 2.83),
    (1, 0, 1, 0): ("trained without profile", 65.24, 76.79, 70.54, 21.43, 21.55, 21.49, 0.93, 8.84, 10.55, 2.14),
    (0, 0, 0, 0): ("trained without either", 78.23, 88.09, 82.87, 18.34, 24.00, 20.79, 1.43, 9.65, 11.67, 2.63),
}


def _named(row: Sequence[Any]) -> dict[str, float]:
    return {name: figure for name, figure in zip(_NAMES, row[1:], strict=True) if figure is not None}


IVCDS = _named(_ABLATIONS[1, 1, 1, 1])


def beside(settings: Sequence[Mapping[str, Any]]) -> dict[str, dict[str, float]]:
    """The paper's own row, and its rows for these runs' models and ablations."""
    keys = [f"ablation.{stage}.{part}" for stage in ("train", "infer") for part in ("history", "profile")]
    ablations = {(1, 1, 1, 1), *(tuple(each[key] for key in keys) for each in settings)}
    rows: list[Any] = [(f"IvCDS {row[0]}".strip(), *row[1:]) for key, row in _ABLATIONS.items() if key in ablations]
    rows += [row for part, row in _BASELINES.items() if any(part in each["model.checkpoint"] for each in settings)]
    return {f"{row[0]} (quoted)": _named(row) for row in rows}
