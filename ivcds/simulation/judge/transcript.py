"""A conversation as evidence: the assistant's own sentences, and what the driver had said by then."""

from collections.abc import Sequence
from dataclasses import dataclass

from ivcds.dialogue import Turn
from ivcds.domains.cues import own_sentences
from ivcds.domains.measures import agree
from ivcds.domains.mentions import Mention, Vocabulary


@dataclass(frozen=True)
class Exchange:
    asked: str  # the driver's words that the reply answers
    so_far: str  # everything that the driver has said, those words included
    sentences: tuple[str, ...]  # the reply, less any that only repeat the driver
    given_away: tuple[Mention, ...]  # values that the driver said before the assistant did

    def is_news(self, mention: Mention) -> bool:
        """A value that the driver said first is no evidence."""
        return not _among(mention, self.given_away)


def exchanges(turns: Sequence[Turn], vocabulary: Vocabulary) -> list[Exchange]:
    found = []
    said: list[str] = []
    given_away: list[Mention] = []
    told: list[Mention] = []
    for turn in turns:
        if turn.assistant.text and said:
            own = own_sentences(turn.assistant.text, said)
            found.append(Exchange(said[-1], "\n".join(said), own, tuple(given_away)))
            told += [mention for sentence in own for mention in vocabulary.facts(sentence)]
        if turn.driver:
            said.append(turn.driver.text)
            given_away += [mention for mention in vocabulary.facts(said[-1]) if not _among(mention, told)]
    return found


def _among(mention: Mention, others: Sequence[Mention]) -> bool:
    return any(other.key == mention.key and agree(mention.key, mention.value, other.value) for other in others)
