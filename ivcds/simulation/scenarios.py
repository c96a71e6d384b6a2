"""Which scenarios a run meets. They are an endless sequence fixed by a seed, of which a run takes the start."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, cycle
from random import Random

from ivcds.dialogue import Dialogue, Goal, Scenario, Split
from ivcds.domains import DOMAINS, NAVIGATE, SCHEDULE, WEATHER, domain_of, require_domain, rows_of
from ivcds.domains.base import Domain, Rows, cell
from ivcds.domains.goals import derive_goal
from ivcds.values import same_name

# "Where can I park?" is fine, but a driver who rephrases it cannot ask for "the nearest park".
_NOT_A_KIND = re.compile(r"\b(?:eat|park|fill|sleep|live|i|my|where|serves?|address|friend(?:'?s)?$)\b|( \S+){4}")


@dataclass(frozen=True)
class Case:
    id: str
    split: Split
    scenario: Scenario


def completed(scenario: Scenario) -> Scenario:
    """A goal as the driver pursues it: a yes or a no comes with the forecast behind it."""
    goal = scenario.goal
    if require_domain(goal) is WEATHER and WEATHER.kind(goal) != "temperature":
        return scenario.model_copy(update={"goal": goal.model_copy(update={"requests": ("weather_attribute",)})})
    return scenario


def from_knowledge_base(rows: Rows, split: Split, seed: int, impossible_share: float) -> Iterator[Case]:
    tables = {domain: [table] for domain in DOMAINS.values() if (table := rows_of(domain, rows))}
    return _sequence([], tables, split, seed, impossible_share)


def from_dialogues(dialogues: Sequence[Dialogue], split: Split, seed: int, impossible_share: float) -> Iterator[Case]:
    """The drivers' own goals, and when they run out, goals sampled from the same knowledge bases."""
    derived = []
    tables: defaultdict[Domain, list[Rows]] = defaultdict(list)
    for dialogue in dialogues:
        if not dialogue.scenario:
            continue
        scenario = dialogue.scenario
        for domain in DOMAINS.values():
            tables[domain] += [table] if (table := rows_of(domain, scenario.knowledge_base)) else []
        if not scenario.goal.constraints and dialogue.domain in DOMAINS:
            scenario = scenario.model_copy(update={"goal": derive_goal(dialogue.turns, DOMAINS[dialogue.domain])})
        if goal := _fair_goal(scenario):
            derived.append(Case(dialogue.id, split, completed(scenario.model_copy(update={"goal": goal}))))
    Random(f"scenarios/{seed}").shuffle(derived)
    return _sequence(derived, {domain: each for domain, each in tables.items() if each}, split, seed, impossible_share)


def _sequence(
    derived: list[Case], tables: Mapping[Domain, list[Rows]], split: Split, seed: int, impossible_share: float
) -> Iterator[Case]:
    if not tables:
        yield from derived
        return
    taken = {case.id for case in derived}
    waiting = iter(derived)
    domains = {possible: cycle(tables) for possible in (True, False)}
    for number in count():
        possible = int((number + 1) * impossible_share) == int(number * impossible_share)
        if possible and (case := next(waiting, None)):
            yield case
        elif (name := f"sampled-{number}") not in taken:
            domain, random = next(domains[possible]), Random(f"scenario/{seed}/{number}")
            rows = random.choice(tables[domain])
            goal = domain.sample_goal(rows, random) if possible else domain.impossible_goal(rows, random)
            # Unvalidated, so that all the scenarios share one copy of a large knowledge base.
            yield Case(name, split, completed(Scenario.model_construct(knowledge_base=tuple(rows), goal=goal)))


def _fair_goal(scenario: Scenario) -> Goal | None:
    """A real driver's goal, if it is whole and can be met, less any request that holds its answer or has none.

    One that cannot be met is mostly a matter of words ("blood test" for "lab appointment"), so it is left out.
    """
    goal, wanted = scenario.goal, dict(scenario.goal.constraints)
    domain = domain_of(goal)
    if domain is None or not wanted.keys() >= {*domain.required(goal)} or "event" in goal.requests:
        return None
    rows = rows_of(domain, scenario.knowledge_base)
    if not domain.possible(rows, goal) or _NOT_A_KIND.search(wanted.get("poi_type", "").lower()):
        return None
    if domain is WEATHER or "reminder" in goal.requests:
        return goal
    found = domain.matches(rows, goal)
    requests = [key for key in goal.requests if key == "route" or all(cell(row, key) for row in found)]
    requests = [key for key in requests if key not in wanted or key in ("distance", "traffic_info")]
    if domain is NAVIGATE and any(same_name(cell(row, "address"), value) for row in found for value in wanted.values()):
        requests = [key for key in requests if key != "address"] or ["distance"]
    if not requests and (
        domain is SCHEDULE or any(same_name(cell(row, "poi"), wanted.get("poi_type", "")) for row in found)
    ):
        return None
    # "Home by the quickest way" has no choice of places in it.
    constraints = tuple(
        each for each in goal.constraints if each.key != "distance" or not {"poi", "address"} & {*wanted}
    )
    return Goal(constraints=constraints, requests=tuple(requests))
