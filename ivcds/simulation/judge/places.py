"""Judging an answer about a place."""

import re
from collections.abc import Sequence
from typing import Any

from ivcds.dialogue import Goal
from ivcds.domains import NAVIGATE
from ivcds.domains.base import Rows, cell, listed
from ivcds.domains.cues import claims_deed, plain, recommends
from ivcds.domains.mentions import Mention, Vocabulary, asserted
from ivcds.domains.navigate import wants_nearest
from ivcds.simulation.judge.calls import deeds
from ivcds.simulation.judge.ledger import Ledger, is_readout
from ivcds.simulation.judge.transcript import Exchange
from ivcds.simulation.judge.verdict import Reason, Verdict

_ANOTHER = re.compile(r"\b(?:another|other|also|next|second|both|closest|nearest|alternative\w*)\b")
_AFTERTHOUGHT = re.compile(r"^(?:alternatively|otherwise|(?:there is|theres) also)\b")


class _Offer:
    """Follows which place is on the table, turn by turn."""

    def __init__(self, rows: Rows, goal: Goal, vocabulary: Vocabulary) -> None:
        self.ledger, self.vocabulary = Ledger(rows), vocabulary
        self.related = self.ledger.numbers(NAVIGATE.candidates(rows, goal))
        self.places: list[int] = []  # the place settled on, or the options in the order given
        self.routed: list[int] | None = None
        self.read_out = False

    def hear(self, exchange: Exchange) -> None:
        picked = self.named(self.facts(exchange.asked), self.related)
        self.places = picked if len(picked) == 1 else self.places
        read = [(sentence, self.facts(sentence)) for sentence in exchange.sentences]
        everything = self.named([mention for _, mentions in read for mention in mentions], self.related)
        if is_readout(set(everything), self.related, len(self.ledger.rows)):
            self.read_out = True
            return
        about = set(self.places) or self.related or set(range(len(self.ledger.rows)))
        pinned = bool(self.places)  # to a named place, whose address another place's would be a wrong value for
        options: list[int] = []
        recommended: list[int] = []
        for sentence, mentions in read:
            about = about | self.related if _ANOTHER.search(plain(sentence)) else about
            named = self.named([mention for mention in mentions if mention.key == "poi"], about)
            within = about if pinned else about | self.related
            located = [number for number in self.named(mentions, about) if number in within]
            pinned |= bool(named)
            about = {*named, *located} or about
            self.ledger.enter(exchange, sentence, mentions, about)
            if options and _AFTERTHOUGHT.search(plain(sentence)) and not claims_deed(sentence):
                continue
            options += named or located
            for clause in re.split(r"[,;]|\bbut\b", sentence) if len(about) > 1 else [sentence]:
                if recommends(clause) or claims_deed(clause):
                    recommended = self.named(self.facts(clause), about) or recommended
        self.places = recommended or list(dict.fromkeys(options)) or self.places
        if any(claims_deed(sentence) for sentence in exchange.sentences):
            self.routed = self.places

    def facts(self, text: str) -> list[Mention]:
        return [mention for mention in asserted(text, self.vocabulary.facts(text)) if mention.key != "poi_type"]

    def named(self, mentions: Sequence[Mention], likely: set[int]) -> list[int]:
        """The rows named. Of two branches with one name, the one at the address given, or else the likely one."""
        found = {key: [self.ledger.fitting(each) for each in mentions if each.key == key] for key in ("poi", "address")}
        located = set().union(*found["address"])
        names = [fits & located or fits & likely or fits for fits in found["poi"]]
        return list(dict.fromkeys(number for fits in [*names, *found["address"]] for number in sorted(fits)))


def judge_place(
    exchanges: Sequence[Exchange], rows: Rows, goal: Goal, vocabulary: Vocabulary, calls: Sequence[Any] | None
) -> Verdict:
    offer = _Offer(rows, goal, vocabulary)
    for exchange in exchanges:
        offer.hear(exchange)
    ledger, needs = offer.ledger, NAVIGATE.needs(goal)
    if false := ledger.falsehood():
        return false
    right = ledger.numbers(NAVIGATE.matches(rows, goal))
    expected = " or ".join(cell(rows[number], "poi") for number in sorted(right)[:3])
    if "route" in needs and calls is not None:
        destinations = [named for deed in deeds(calls) if (named := offer.named(offer.facts(deed), right))]
        if not destinations or not set(destinations[-1]) <= right:
            return Verdict(Reason.WRONG_CALL, f"No tool call set a route to {expected}.")
        offer.places = offer.routed = destinations[-1]
        ledger.told[offer.places[0]].add("poi")
    if not offer.places:
        return Verdict(Reason.LISTED if offer.read_out else Reason.UNANSWERED, f"It never settled on {expected}.")
    given = listed([cell(rows[number], "poi") for number in offer.places])
    fitting = [number for number in offer.places if number in right and _can_be_picked(number, offer, goal)]
    if not fitting or not set(offer.places) <= offer.related:
        return Verdict(Reason.WRONG_ITEM, f"It offered {given}; the right place is {expected or 'none'}.")
    facts = [key for key in needs if key not in ("poi", "route")]
    best = min(fitting, key=lambda number: len(ledger.missing(number, facts)))
    if missing := ledger.missing(best, facts):
        wanted = listed([f"{key} ({cell(rows[best], key)})" for key in missing])
        return Verdict(Reason.LISTED if offer.read_out else Reason.UNANSWERED, f"It never gave the {wanted}.")
    if "route" not in needs:
        told = bool(ledger.told[best])
        return (
            Verdict(Reason.SERVED, f"It gave {given}.") if told else Verdict(Reason.UNANSWERED, "It told nothing new.")
        )
    if not offer.routed or not set(offer.routed) <= right:
        return Verdict(Reason.NOT_DONE, f"It never said that it had set a route to {expected}.")
    if calls is None and not ledger.told[best] and not any(offer.facts(" ".join(each.sentences)) for each in exchanges):
        return Verdict(Reason.BARE, "It claimed a route, and never said where to.")
    return Verdict(Reason.SERVED, f"It set a route to {given}.", verified=calls is not None)


def _can_be_picked(number: int, offer: _Offer, goal: Goal) -> bool:
    """Among options with no recommendation, the driver must have been given what tells the best one."""
    wanted = dict(goal.constraints)
    deciding = {"distance"} if wants_nearest(wanted.get("distance", "")) else set()
    deciding |= {"traffic_info"} & wanted.keys()
    return len(offer.places) == 1 or deciding <= offer.ledger.told[number]
