"""What every domain offers: a schema, queries over its rows, goals to sample, and plain wording for both sides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from ivcds.dialogue import Action, Actions, Goal
from ivcds.values import squash

type Row = Mapping[str, Any]
type Rows = Sequence[Row]

THANKS = Action("greeting", "thank")
NO_MATCH = Action("act", "no_match")
NOT_UNDERSTOOD = Action("act", "not_understood")
DONE = Action("act", "done")
CHOOSE = Action("act", "choose")
OFFER = Action("act", "offer")  # any question that takes a yes or a no
# Requests for a deed, not for a fact.
DEEDS = ("route", "reminder")


@dataclass(frozen=True)
class Answer:
    """An assistant's words, their labels, and the tool calls that go with them."""

    text: str
    actions: Actions = ()
    calls: tuple[dict[str, Any], ...] = ()


class Domain(ABC):
    name: str
    columns: tuple[str, ...]
    subject: str  # the column that names a row
    constraints: tuple[str, ...]
    requests: tuple[str, ...]
    questions: Mapping[str, str]  # how an assistant asks for a constraint

    @abstractmethod
    def invent(self, random: Random) -> list[dict[str, str]]:
        """A synthetic knowledge base."""

    @abstractmethod
    def sample_goal(self, rows: Rows, random: Random) -> Goal:
        """A goal that the rows can meet."""

    @abstractmethod
    def impossible_goal(self, rows: Rows, random: Random) -> Goal:
        """A goal about something that the rows lack."""

    @abstractmethod
    def kind(self, goal: Goal) -> str:
        """The kind of request, by which results are broken down."""

    @abstractmethod
    def matches(self, rows: Rows, goal: Goal) -> list[Row]:
        """The rows that would be a right answer."""

    @abstractmethod
    def needs(self, goal: Goal) -> tuple[str, ...]:
        """What the driver must hear to be served: the goal's requests, or those that go without saying."""

    @abstractmethod
    def required(self, goal: Goal) -> tuple[str, ...]:
        """The constraints without which nobody could answer."""

    @abstractmethod
    def answer(self, rows: Rows, goal: Goal) -> Answer:
        """A right answer."""

    @abstractmethod
    def ask(self, actions: Actions, random: Random) -> str:
        """The driver's constraints and requests in plain words."""

    def possible(self, rows: Rows, goal: Goal) -> bool:
        return bool(self.matches(rows, goal))


def cell(row: Row, key: str) -> str:
    """A row's value as text, empty where there is none. KVRET writes a dash for that."""
    text = "" if (value := row.get(key)) is None else str(value).strip()
    return "" if text == "-" else text


def named(rows: Rows, name: str, *keys: str) -> list[Row]:
    """The rows that have this name, however it is spelt, in one of the columns."""
    sought = squash(name)
    return [row for row in rows if sought in [squash(cell(row, key)) for key in keys]] if sought else []


def goal_of(actions: Iterable[Action]) -> Goal:
    """The goal that some driver actions amount to. A later value replaces an earlier one."""
    actions = tuple(actions)
    values = {key: value for key, value in actions if key not in ("request", "act", "greeting")}
    requests = dict.fromkeys(value for key, value in actions if key == "request")
    return Goal(constraints=as_actions(values), requests=tuple(requests))


def actions_of(goal: Goal) -> Actions:
    return (*goal.constraints, *(Action("request", key) for key in goal.requests))


def in_order(actions: Iterable[Action], domain: Domain) -> Actions:
    """One order for a driver's actions, in training and in conversation alike: values, requests, then the rest."""
    order = [*domain.constraints, *(Action("request", key) for key in domain.requests)]
    rank = {item: place for place, item in enumerate(order)}
    return tuple(sorted(dict.fromkeys(actions), key=lambda action: rank.get(action, rank.get(action.key, len(rank)))))


def as_actions(values: Mapping[str, str]) -> Actions:
    return tuple(Action(key, value) for key, value in values.items() if value)


def phrases(templates: Mapping[str, str], values: Mapping[str, str]) -> list[str]:
    """Each value in its template, in the templates' order."""
    return [template.format(values[key]) for key, template in templates.items() if values.get(key)]


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)
