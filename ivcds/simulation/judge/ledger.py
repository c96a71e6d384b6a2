"""Which rows of a table an assistant's sentences are true of. Places and events are both judged this way."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from ivcds.dialogue import Action
from ivcds.domains.base import Row, Rows, cell
from ivcds.domains.measures import agree
from ivcds.domains.mentions import Mention
from ivcds.simulation.judge.transcript import Exchange
from ivcds.simulation.judge.verdict import Verdict, false_statement


class Ledger:
    """The true facts told about each row, and the false ones. Rows go by their numbers."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.told: defaultdict[int, set[str]] = defaultdict(set)
        self._false: list[tuple[Action, str]] = []

    def numbers(self, rows: Sequence[Row]) -> set[int]:
        chosen = {id(row) for row in rows}
        return {number for number, row in enumerate(self.rows) if id(row) in chosen}

    def fitting(self, mention: Mention, among: set[int] | None = None) -> set[int]:
        numbers = range(len(self.rows)) if among is None else among
        return {number for number in numbers if agree(mention.key, mention.value, cell(self.rows[number], mention.key))}

    def enter(self, exchange: Exchange, sentence: str, mentions: Sequence[Mention], about: set[int]) -> None:
        """Check a sentence against the rows that it is about.

        "Monday at 5 and Friday at 6" names a day twice, so it may speak of two rows. If it takes three rows to make
        it true, the values were crossed.
        """
        parallel = any(one.key == other.key for one, other in pairwise(mentions)) or re.search("respective", sentence)
        groups: list[tuple[set[int], list[Mention]]] = []
        for mention in mentions:
            fits = self.fitting(mention, about)
            rows, members = groups[-1] if groups and not parallel else (set(), [])
            if not fits:
                self._false.append((Action(mention.key, mention.value), sentence))
            elif rows & fits and all(member.key != mention.key for member in members):
                groups[-1] = (rows & fits, [*members, mention])
            else:
                groups.append((fits, [mention]))
        if not parallel and len(groups) > max(Counter(mention.key for mention in mentions).values(), default=0):
            stray = min((members for _, members in reversed(groups)), key=len)[-1]
            self._false.append((Action(stray.key, stray.value), sentence))
        for rows, members in groups:
            for number in rows:
                self.told[number] |= {member.key for member in members if exchange.is_news(member)}

    def falsehood(self) -> Verdict | None:
        return false_statement(tuple(value for value, _ in self._false), self._false[0][1]) if self._false else None

    def missing(self, number: int, needs: Sequence[str]) -> list[str]:
        """The needs that the row could meet and that have not been told."""
        return [key for key in needs if cell(self.rows[number], key) and key not in self.told[number]]


def is_readout(named: set[int], related: set[int], size: int) -> bool:
    """Whether a reply goes through the table without regard to the question."""
    strangers = len(named - related)
    return (strangers >= 2 and len(named) >= 3) or (strangers == 1 and len(named) == size > 1)
