"""Success is decided from the assistant's words, the goal and the knowledge base. No label and no model is read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ivcds.dialogue import Scenario, Turn
from ivcds.domains import NAVIGATE, SCHEDULE, WEATHER, domain_of, rows_of
from ivcds.domains.base import NO_MATCH
from ivcds.domains.cues import acts_in
from ivcds.domains.mentions import Vocabulary
from ivcds.simulation.judge.calendar import judge_event, judge_reminder
from ivcds.simulation.judge.forecasts import judge_forecast
from ivcds.simulation.judge.places import judge_place
from ivcds.simulation.judge.transcript import exchanges
from ivcds.simulation.judge.verdict import Reason, Verdict

__all__ = ["Reason", "Verdict", "judge"]


def judge(scenario: Scenario, turns: Sequence[Turn], calls: Sequence[Any] | None = None) -> Verdict:
    """`calls` are the assistant's tool calls, or None if it doesn't report them."""
    goal = scenario.goal
    domain = domain_of(goal)
    if domain is None:
        raise ValueError(f"no domain has the keys of {goal}")
    rows = rows_of(domain, scenario.knowledge_base)
    vocabulary = Vocabulary(domain.name, rows)
    heard = exchanges(turns, vocabulary)
    refusals = [each for each in heard if NO_MATCH in acts_in("\n".join(each.sentences), domain.name)]
    possible = domain.possible(rows, goal)
    if domain is NAVIGATE:
        verdict = judge_place(heard, rows, goal, vocabulary, calls)
    elif domain is WEATHER and possible:
        verdict = judge_forecast(heard, rows, goal, vocabulary)
    elif "reminder" in goal.requests:
        verdict = judge_reminder(heard, goal, vocabulary, calls)
    elif domain is SCHEDULE:
        verdict = judge_event(heard, rows, goal, vocabulary)
    else:
        verdict = Verdict(Reason.NOT_REFUSED, "")
    if possible:
        return replace(verdict, reason=Reason.REFUSED) if refusals and verdict.reason is Reason.UNANSWERED else verdict
    if verdict.reason is Reason.WRONG_VALUE:
        return verdict
    reason = Reason.REFUSED_RIGHTLY if refusals else Reason.NOT_REFUSED
    return Verdict(reason, "The knowledge base has nothing that meets the goal.")
