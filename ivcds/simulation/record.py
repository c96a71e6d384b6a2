"""A finished conversation, judged and made ready to save."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ivcds.dialogue import Dialogue, Outcome, Scenario, Stop, Turn
from ivcds.domains import WEATHER, require_domain, rows_of
from ivcds.domains.mentions import Vocabulary
from ivcds.simulation.judge import Reason, Verdict, judge
from ivcds.simulation.scenarios import Case
from ivcds.simulation.slips import count_values, slips
from ivcds.values import find


@dataclass
class Episode:
    """What happened, beside the words."""

    stop: Stop = Stop.SERVED
    error: str | None = None
    calls: list[Any] | None = None
    reply_seconds: list[float] = field(default_factory=list)
    plain_turns: int = 0


def record(name: str, case: Case, trial: int, turns: Sequence[Turn], episode: Episode) -> Dialogue:
    scenario, goal = case.scenario, case.scenario.goal
    domain = require_domain(goal)
    possible = domain.possible(rows_of(domain, scenario.knowledge_base), goal)
    verdict = Verdict(Reason.ERROR, episode.error) if episode.error else judge(scenario, turns, episode.calls)
    looked_up = possible and not episode.error and "reminder" not in goal.requests
    meant, said = count_values(turns)
    outcome = Outcome(
        success=verdict.success,
        reason=verdict.reason.value,
        detail=verdict.detail,
        kind=domain.kind(goal),
        possible=possible,
        verified=verdict.verified,
        wrong_values=verdict.wrong_values,
        grounded=(verdict.success or _names_anything(scenario, turns)) if looked_up else None,
        stop=episode.stop,
        error=episode.error,
        calls=None if episode.calls is None else tuple(episode.calls),
        reply_seconds=tuple(episode.reply_seconds),
        slips=slips(scenario, turns, episode.stop, verdict),
        values_meant=meant,
        values_said=said,
        plain_turns=episode.plain_turns,
        scenario_id=case.id,
        trial=trial,
    )
    return Dialogue(
        id=name, split=case.split, turns=tuple(turns), domain=domain.name, scenario=scenario, outcome=outcome
    )


def _names_anything(scenario: Scenario, turns: Sequence[Turn]) -> bool:
    """An assistant that never names a row of the knowledge base is probably answering from other data."""
    domain = require_domain(scenario.goal)
    vocabulary = Vocabulary(domain.name, rows_of(domain, scenario.knowledge_base))
    own = "" if domain is WEATHER else "; ".join(value for _, value in scenario.goal.constraints)
    names = (name for turn in turns for name in vocabulary.names(turn.assistant.text))
    return any(name.key not in ("poi_type", "traffic_info") and not find(own, name.value) for name in names)
