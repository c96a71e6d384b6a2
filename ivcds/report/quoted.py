"""Figures quoted from Ji et al., for the test split of `data=kvret`."""

LABEL = "paper (quoted)"
# Table 2's IvCDS row. Its ROUGE-L of 49.29 is not the usual one, so this is its released outputs under rouge-score.
IVCDS = {
    "nlu/precision": 92.87,
    "nlu/recall": 91.71,
    "nlu/f1": 92.29,
    "pol/precision": 87.23,
    "pol/recall": 86.98,
    "pol/f1": 87.10,
    "nlg/bleu": 28.19,
    "nlg/rouge_l": 48.90,
    "nlg/meteor": 47.88,
    "nlg/gleu": 27.80,
}
NOTE = "The paper's ROUGE-L is its released outputs, rescored as ours are."
