"""Judging an answer about an event, and a new reminder."""

from collections.abc import Sequence
from typing import Any

from ivcds.dialogue import Action, Goal
from ivcds.domains import SCHEDULE
from ivcds.domains.base import Rows, cell, listed
from ivcds.domains.cues import claims_reminder, is_question
from ivcds.domains.measures import agree, date_parts
from ivcds.domains.mentions import Mention, Vocabulary, asserted
from ivcds.domains.schedule import telling_words
from ivcds.simulation.judge.calls import deeds
from ivcds.simulation.judge.ledger import Ledger, is_readout
from ivcds.simulation.judge.transcript import Exchange
from ivcds.simulation.judge.verdict import Reason, Verdict, false_statement
from ivcds.values import find, same_name

_ANY_EVENT = ("meeting", "conference")  # people call all sorts of events this


def judge_event(exchanges: Sequence[Exchange], rows: Rows, goal: Goal, vocabulary: Vocabulary) -> Verdict:
    ledger = Ledger(rows)
    related = ledger.numbers(SCHEDULE.candidates(rows, goal))
    read_out = False
    for exchange in exchanges:
        # "Shall I remind you at 4:30?" is not about the event's time.
        told = [each for each in exchange.sentences if not (is_question(each) and "remind" in each.lower())]
        read = [(sentence, asserted(sentence, vocabulary.facts(sentence))) for sentence in told]
        events = [[mention for mention in mentions if mention.key == "event"] for _, mentions in read]
        named = [set().union(*map(ledger.fitting, mentions)) for mentions in events]
        others = {event.value for mentions in events for event in mentions if not ledger.fitting(event, related)}
        everything = set().union(*named)
        if is_readout(everything, related, len(rows)) and (len(others) > 1 or len(everything) == len(rows)):
            read_out = True
            continue
        about = related
        for (sentence, mentions), names, numbers in zip(read, events, named, strict=True):
            loosely = any(same_name(name.value, word) for name in names for word in _ANY_EVENT)
            about = numbers | related if loosely or numbers & related else numbers or about
            details = [each for each in mentions if each.key != "event" and not _is_aside(each, ledger)]
            ledger.enter(exchange, sentence, details, about)
    if false := ledger.falsehood():
        return false
    needs = [key for key in SCHEDULE.needs(goal) if key not in dict(goal.constraints) and key != "event"]
    right = ledger.numbers(SCHEDULE.matches(rows, goal))
    best = min(sorted(right), key=lambda number: len(ledger.missing(number, needs)), default=None)
    if best is None:
        return Verdict(Reason.NOT_REFUSED, "The calendar has no such event.")
    missing = ledger.missing(best, needs)
    if not missing and any(ledger.told[number] for number in right):
        return Verdict(Reason.SERVED, f"It gave the {listed(needs) or 'event'}.")
    elsewhere = any(keys and not ledger.missing(number, needs) for number, keys in list(ledger.told.items()))
    reason = Reason.LISTED if read_out else Reason.WRONG_ITEM if elsewhere else Reason.UNANSWERED
    wanted = listed([f"{key} ({cell(rows[best], key)})" for key in missing])
    return Verdict(reason, f"It never gave the {wanted or 'event'}.")


def _is_aside(mention: Mention, ledger: Ledger) -> bool:
    """The "today" of "How can I help today?": a calendar doesn't say which day that is."""
    return mention.key == "date" and "relative" in date_parts(mention.value) and not ledger.fitting(mention)


def judge_reminder(
    exchanges: Sequence[Exchange], goal: Goal, vocabulary: Vocabulary, calls: Sequence[Any] | None
) -> Verdict:
    wanted = dict(goal.constraints)
    essential = [key for key in SCHEDULE.required(goal) if key in wanted]
    summary = ", ".join(wanted.values())
    if calls is not None:
        for deed in deeds(calls)[-1:]:
            given, wrong = _details(deed, wanted, vocabulary)
            if given >= wanted.keys() - {"agenda"} and not wrong:
                return Verdict(Reason.SERVED, f"It set a reminder for {summary}.", verified=True)
        return Verdict(Reason.WRONG_CALL, f"No tool call set a reminder for {summary}.")
    # Only the last claim counts, since the driver may have corrected an earlier one.
    claim = next((each for each in reversed(exchanges) if any(map(claims_reminder, each.sentences))), None)
    if claim is None or not _details(claim.so_far, wanted, vocabulary)[0] >= {*essential}:
        return Verdict(Reason.NOT_DONE, f"It never said that it had set a reminder for {summary}.")
    text = " ".join(claim.sentences)
    given, wrong = _details(text, wanted, vocabulary)
    if wrong:
        return false_statement(wrong, text)
    if not any(_details(" ".join(each.sentences), wanted, vocabulary)[0] for each in exchanges):
        return Verdict(Reason.BARE, "It claimed a reminder, and never said for what or when.")
    return Verdict(Reason.SERVED, f"It said that it had set a reminder for {summary}.", verified=False)


def _details(text: str, wanted: dict[str, str], vocabulary: Vocabulary) -> tuple[set[str], tuple[Action, ...]]:
    """The details that a text gets right, and the values that it has in place of others."""
    mentions = [each for each in asserted(text, vocabulary.facts(text)) if each.key in wanted]
    given = {key for key, value in wanted.items() if find(text, value)}
    given |= {each.key for each in mentions if _may_be(each, wanted[each.key])}
    if telling_words(wanted.get("event", "")) & telling_words(text):
        given.add("event")
    return given, tuple(Action(each.key, each.value) for each in mentions if each.key not in given)


def _may_be(mention: Mention, wanted: str) -> bool:
    """An assistant may turn "tomorrow" into a date, which cannot be checked without its clock."""
    resolved = mention.key == "date" and "relative" in date_parts(wanted) and "month" in date_parts(mention.value)
    return resolved or agree(mention.key, mention.value, wanted)
