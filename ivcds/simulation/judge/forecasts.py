"""Judging an answer about the weather."""

import re
from collections.abc import Sequence

from ivcds.dialogue import Action, Goal
from ivcds.domains import WEATHER
from ivcds.domains.base import Row, Rows, cell
from ivcds.domains.cues import is_question, plain, yes_or_no
from ivcds.domains.measures import conditions_in
from ivcds.domains.mentions import Vocabulary
from ivcds.domains.weather import days_meant, degrees_asked, forecast, holds
from ivcds.simulation.judge.forecast_claims import Claim, claims_in
from ivcds.simulation.judge.transcript import Exchange
from ivcds.simulation.judge.verdict import Reason, Verdict, false_statement
from ivcds.values import find

_NO_CLAIM = re.compile(r"\b(?:may or may not|might or might not|whether|(?<!as )if (?:it|there))\b")
_ENDS = ("low", "high")


class _Report:
    """Gathers what the assistant said about the goal's city and days."""

    def __init__(self, rows: Rows, goal: Goal, vocabulary: Vocabulary, date: str) -> None:
        self.rows, self.vocabulary, self.wanted = rows, vocabulary, dict(goal.constraints)
        self.row = WEATHER.matches(rows, goal)[0]
        self.days = days_meant(date, self.row)
        self.claims: list[Claim] = []
        self.false: list[tuple[Action, str]] = []
        self.answers: list[tuple[bool, str]] = []  # each yes or no, and its sentence
        self.read_out = self.elsewhere = False

    def hear(self, exchange: Exchange) -> None:
        told = [each for each in exchange.sentences if not is_question(each) and not _NO_CLAIM.search(plain(each))]
        read = [(sentence, self.vocabulary.facts(sentence)) for sentence in told]
        cities = {mention.value for _, mentions in read for mention in mentions if mention.key == "location"}
        if len(cities) > 2 or len(cities) == len(self.rows) > 1:
            self.read_out = True
            return
        # A reply is held to the goal's city and days only once the driver has said them.
        known = {key for key, value in self.wanted.items() if find(exchange.so_far, value)}
        known |= {"location"} & {mention.key for mention in self.vocabulary.wishes(exchange.so_far)}
        informed = known >= self.wanted.keys()
        row: Row | None = self.row if "location" in known else None
        carried: list[str] = []
        claims = []
        for sentence, mentions in read:
            city = next((mention.value for mention in mentions if mention.key == "location"), None)
            row = next((other for other in self.rows if cell(other, "location") == city), row)
            if row is None:
                continue
            implied = self.days if informed else days_meant("", row)
            found = list(claims_in(sentence, mentions, row, list(dict.fromkeys([*carried, *implied]))))
            found = [claim for claim in found if informed or claim.dated]
            dates = [mention.value for mention in mentions if mention.key == "date"]
            carried = days_meant(dates[-1], row) if dates else carried
            self.false += [(Action(*claim.mention[:2]), sentence) for claim in found if claim.false]
            self.elsewhere |= bool(found) and row is not self.row
            claims += found if row is self.row else []
        if len(self.days) <= 2 and len({day for claim in claims if claim.dated for day in claim.true_on}) > 5:
            self.read_out = True
            return
        self.claims += claims
        if informed and told and row is self.row and (answer := yes_or_no(told[0])) is not None:
            self.answers.append((answer, told[0]))

    def covered(self, claims: Sequence[Claim]) -> bool:
        """A day or two must each be spoken of. For a week, a summary of two facts or one dated fact will do."""
        relevant = [claim for claim in claims if {*claim.true_on} & {*self.days}]
        if len(self.days) <= 2:
            return all(any(day in claim.true_on for claim in relevant) for day in self.days)
        return any(claim.dated for claim in relevant) or len({claim.mention.value for claim in relevant}) > 1

    def unanswered(self) -> Verdict:
        strayed = self.elsewhere or any(claim.true_on and not {*claim.true_on} & {*self.days} for claim in self.claims)
        reason = Reason.LISTED if self.read_out else Reason.WRONG_ITEM if strayed else Reason.UNANSWERED
        return Verdict(reason, f"It never gave what was asked. {self.truth()}")

    def truth(self) -> str:
        whole = len(self.days) <= 2 or degrees_asked(self.wanted.get("weather_attribute", ""))
        days = [f"{day}: {cell(self.row, day) if whole else forecast(self.row, day).condition}" for day in self.days]
        return f"{cell(self.row, 'location')} has {'; '.join(days)}."


def judge_forecast(exchanges: Sequence[Exchange], rows: Rows, goal: Goal, vocabulary: Vocabulary) -> Verdict:
    """A goal with no date may be answered for today or for the week."""
    date = dict(goal.constraints).get("date")
    reports = [_Report(rows, goal, vocabulary, each) for each in ([date] if date else ["this week", "today"])]
    return max((_judge(report, exchanges, goal) for report in reports if report.days), key=lambda each: each.success)


def _judge(report: _Report, exchanges: Sequence[Exchange], goal: Goal) -> Verdict:
    for exchange in exchanges:
        report.hear(exchange)
    if report.false:
        return false_statement(tuple(value for value, _ in report.false), f"{report.false[0][1]} {report.truth()}")
    attribute = report.wanted.get("weather_attribute", "")
    if ends := degrees_asked(attribute):
        served = _gave_temperature(report, ends)
    elif asked := conditions_in(attribute):
        return _yes_or_no(report, asked, with_fact="weather_attribute" in goal.requests)
    else:
        served = report.covered(report.claims)
    return Verdict(Reason.SERVED, report.truth()) if served else report.unanswered()


def _gave_temperature(report: _Report, ends: tuple[str, ...]) -> bool:
    claims = [claim for claim in report.claims if claim.what in ends]
    if len(ends) > 1:
        return report.covered(claims)
    values = {day: getattr(forecast(report.row, day), ends[0]) or 0 for day in report.days}
    extreme = (min if ends[0] == "low" else max)(values.values())
    right = {day for day, value in values.items() if value == extreme}
    return any(right & {*claim.true_on} for claim in claims)


def _yes_or_no(report: _Report, asked: tuple[str, ...], *, with_fact: bool) -> Verdict:
    truths = {holds(condition, forecast(report.row, day)) for condition in asked for day in report.days}
    truth = True if True in truths else None if None in truths else False
    for answer, sentence in report.answers:
        if truth is not None and answer != truth:
            wrong = Action("weather_attribute", "yes" if answer else "no")
            return false_statement((wrong,), f"{sentence} {report.truth()}")
    felt = bool({"hot", "warm", "cold"} & {*asked})
    facts = [claim for claim in report.claims if {*claim.true_on} & {*report.days}]
    facts = [claim for claim in facts if felt or claim.what not in _ENDS]
    affirmed = [claim for claim in facts if claim.what in asked]
    denied = any(claim.denied and claim.what in asked for claim in report.claims)
    said_no = denied or any(not answer for answer, _ in report.answers)
    spelt_out = all(any(day in claim.true_on for claim in facts) for day in report.days)
    if affirmed:
        served = not with_fact or len(report.days) == 1 or any(claim.dated for claim in affirmed)
    else:
        served = truth is not True and (spelt_out or (said_no and bool(facts)) or (denied and not with_fact))
        served |= truth is None and bool(facts)
    if served:
        return Verdict(Reason.SERVED, report.truth())
    if affirmed or said_no or report.answers:
        return Verdict(Reason.BARE, f"It answered yes or no, and gave no forecast. {report.truth()}")
    return report.unanswered()
