"""A competent assistant made of rules, with a dial for faults. Like any other, it has only the driver's words."""

import re
from collections.abc import Sequence
from random import Random
from typing import Literal

from pydantic import Field, field_validator

from ivcds.dialogue import Action, Goal
from ivcds.domains import DOMAINS, KINDS, NAVIGATE, SCHEDULE, WEATHER, rows_of
from ivcds.domains.base import Answer, Domain, Rows, as_actions, cell
from ivcds.domains.carriers import CARRIERS
from ivcds.domains.cues import asks_when, requests_in
from ivcds.domains.mentions import Mention, Vocabulary, proper_names
from ivcds.domains.navigate import of_type
from ivcds.simulation.assistants.base import Assistant, Prompt, Reply
from ivcds.values import tokens

_AGENDA = re.compile(r"\b((?:discuss|go over|onboard|sign) .+?)(?= (?:on|at|in|with|for|today|tomorrow)\b|[.,?]|$)")

Fault = Literal["wrong_value", "mishear", "not_understood", "refuse"]


class RulesAssistant(Assistant):
    faults: float = Field(default=0, ge=0, le=1)
    fault_kinds: tuple[Fault, ...] = Field(default=("wrong_value", "mishear", "not_understood", "refuse"), min_length=1)
    fault_in: str | None = None
    seed: int | None = 0

    @field_validator("fault_in")
    @classmethod
    def _is_kind(cls, kind: str | None) -> str | None:
        if kind is not None and kind not in KINDS:
            raise ValueError(f"choose from {', '.join(KINDS)}")
        return kind

    async def reply(self, prompt: Prompt) -> Reply:
        answer = self.answer(prompt)
        return Reply(text=answer.text, actions=list(answer.calls))

    def answer(self, prompt: Prompt) -> Answer:
        said = [message["content"] for message in prompt["messages"] if message["role"] == "user"]
        domain = _domain(said[0], prompt["knowledge_base"])
        rows = rows_of(domain, prompt["knowledge_base"])
        goal = _understand(said, domain, rows)
        for key in domain.required(goal):
            # If asking didn't help with a name, it is one that the knowledge base lacks.
            asked = len(said) > 1 and "reminder" not in goal.requests
            if key not in dict(goal.constraints) and not asked:
                return Answer(domain.questions[key])
            if key not in dict(goal.constraints):
                return domain.answer([], goal)
        random = Random(None if self.seed is None else f"{self.seed}/{prompt['dialogue_id']}/{len(said)}")
        if random.random() < self.faults and self.fault_in in (None, domain.kind(goal)):
            return _faulty(random.choice(self.fault_kinds), domain, rows, goal, random)
        return domain.answer(rows, goal)


def _domain(opening: str, knowledge_base: Rows) -> Domain:
    if "reminder" in requests_in(opening, SCHEDULE.name) and not rows_of(NAVIGATE, knowledge_base):
        return SCHEDULE
    present = [domain for domain in DOMAINS.values() if rows_of(domain, knowledge_base)] or [SCHEDULE]
    if len(present) == 1:
        return present[0]
    goals = {domain: _understand([opening], domain, rows_of(domain, knowledge_base)) for domain in present}
    return max(present, key=lambda domain: len(goals[domain].constraints) + len(goals[domain].requests))


def _understand(said: Sequence[str], domain: Domain, rows: Rows) -> Goal:
    vocabulary = Vocabulary(domain.name, rows)
    wanted: dict[str, str] = {}
    requests: list[str] = []
    for text in said:
        requests += requests_in(text, domain.name) + (
            ["date", "time"] if domain is SCHEDULE and asks_when(text) else []
        )
        mentions = vocabulary.wishes(text)
        heard = {mention.key: mention.value for mention in mentions}
        if domain is NAVIGATE and not heard.keys() & {"poi", "poi_type"}:
            heard["poi_type"] = " ".join(word for word in _content(text, mentions).split() if of_type(rows, word))
        elif domain is WEATHER and "location" not in heard:
            heard["location"] = next(iter(proper_names(text)), "")
        elif domain is SCHEDULE:
            heard |= _calendar_names(text, mentions, new="reminder" in requests, settled="event" in wanted)
        wanted |= {key: value for key, value in heard.items() if value}
    requests = ["reminder"] if "reminder" in requests else requests
    return Goal(constraints=as_actions(wanted), requests=tuple(dict.fromkeys(requests)))


def _calendar_names(text: str, mentions: list[Mention], *, new: bool, settled: bool) -> dict[str, str]:
    """People and events that the calendar doesn't know by that name."""
    names = {}
    if not any(each.key == "party" for each in mentions) and (
        party := re.search(r"\bwith (?:my |the )?+(?!me\b)(\w+)", text)
    ):
        names["party"] = party[1]
        mentions = [*mentions, Mention("party", party[1], *party.span())]
    if new and (agenda := _AGENDA.search(text)):
        names["agenda"] = agenda[1]
        mentions = [*mentions, Mention("agenda", agenda[1], *agenda.span())]
    if not settled and (new or not any(each.key == "event" for each in mentions)):
        names["event"] = _content(text, [each for each in mentions if each.key != "event"])
    return names


def _content(text: str, mentions: Sequence[Mention]) -> str:
    """The words that are neither values nor the small change of a request."""
    spare = [each for each in tokens(text) if not any(taken.start <= each.start < taken.end for taken in mentions)]
    return " ".join(text[token.start : token.end] for token in spare if token.word not in CARRIERS)


def _faulty(fault: Fault, domain: Domain, rows: Rows, goal: Goal, random: Random) -> Answer:
    if fault == "not_understood":
        return Answer("Sorry, I didn't understand that.")
    if fault == "refuse":
        return Answer("Sorry, I couldn't find anything for that.")
    if "reminder" in goal.requests:
        wrong = {"mishear": Action("time", "6am"), "wrong_value": Action("date", "the 31st")}[fault]
        constraints = as_actions(dict([*goal.constraints, wrong]))
        return domain.answer(rows, Goal(constraints=constraints, requests=goal.requests))
    right = {id(row) for row in domain.matches(rows, goal)}
    others = [row for row in rows if id(row) not in right] or rows
    if fault == "mishear" and others:
        kept = {key: value for key, value in goal.constraints if domain is WEATHER}
        misheard = as_actions(kept | {domain.subject: cell(random.choice(others), domain.subject)})
        return domain.answer(rows, Goal(constraints=misheard, requests=goal.requests))
    names = (domain.subject, "poi_type", "today")
    crossed = [{**random.choice(others), **{key: row[key] for key in names if key in row}} for row in rows]
    return domain.answer(crossed, goal)
