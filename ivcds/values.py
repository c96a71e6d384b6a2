"""The one place that normalises, finds and replaces values in text."""

import re
from collections.abc import Mapping
from functools import lru_cache

# The paper's scoring keeps brackets and underscores, because they spell keys.
_PUNCTUATION = re.compile(r"""[!"#$%&'()*+,\-./:;<=>?@\\^`{|}~]""")


def words(text: str) -> list[str]:
    """The words that scoring compares: lower case, with punctuation as white space."""
    return _PUNCTUATION.sub(" ", text).lower().split()


@lru_cache(maxsize=65536)
def normalise(value: str) -> str:
    """Two values are the same to the scores when this makes them equal."""
    return " ".join(words(value))


def says(text: str, value: str) -> bool:
    """Whether the text holds the value as whole words, whatever the case and punctuation."""
    return f" {normalise(value)} " in f" {normalise(text)} "


def locate(text: str, value: str) -> slice | None:
    """Where the value stands letter for letter, case aside: as whole words, or else as the start of a word."""
    literal = rf"(?<!\w){re.escape(value.strip())}"
    found = re.search(rf"{literal}(?!\w)", text, re.IGNORECASE) or re.search(literal, text, re.IGNORECASE)
    return slice(*found.span()) if found and found.group() else None


def replace(text: str, replacements: Mapping[str, str]) -> str:
    """Swap whole-word values in one pass, longest first. A mention in lower case stays in lower case."""
    if not replacements:
        return text
    olds = sorted(replacements, key=len, reverse=True)
    pattern = "|".join(f"({re.escape(old)})" for old in olds)

    def swap(found: re.Match[str]) -> str:
        new = replacements[olds[(found.lastindex or 1) - 1]]
        return new.lower() if found.group().islower() else new

    return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", swap, text, flags=re.IGNORECASE)
