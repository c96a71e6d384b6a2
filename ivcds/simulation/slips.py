"""The driver's own faults, read from a finished conversation's words, so that they aren't taken for the assistant's."""

from collections.abc import Sequence
from itertools import pairwise

from ivcds.dialogue import Scenario, Stop, Turn
from ivcds.domains import require_domain, rows_of
from ivcds.domains.mentions import Vocabulary
from ivcds.prompts import spoken_values
from ivcds.simulation.judge import Reason, Verdict, judge
from ivcds.values import canonical, find

CONTRADICTED, LOOPED, LEFT_EARLY = "contradicted its goal", "looped", "left before it was served"
# The driver could have noticed these. It has no knowledge base, so it cannot notice a wrong value.
_NOTICEABLE = (Reason.UNANSWERED, Reason.REFUSED, Reason.NOT_DONE, Reason.LISTED)


def slips(scenario: Scenario, turns: Sequence[Turn], stop: Stop, verdict: Verdict) -> tuple[str, ...]:
    said = [canonical(turn.driver.text) for turn in turns if turn.driver]
    repeated = any(one == other for one, other in pairwise(said))
    # It may check once, but asking twice more for what it already has is going round in circles.
    overstayed = verdict.reason is Reason.SERVED and len(turns) > 3 and _served_before(scenario, turns)
    found = {
        CONTRADICTED: _contradicts(scenario, turns),
        LOOPED: repeated or overstayed or (stop is Stop.GAVE_UP and verdict.reason is Reason.SERVED),
        LEFT_EARLY: stop is Stop.SERVED and verdict.reason in _NOTICEABLE,
    }
    return tuple(name for name, happened in found.items() if happened)


def count_values(turns: Sequence[Turn]) -> tuple[int, int]:
    """How many values the driver meant to say, and how many of them are in its words."""
    spoken = [turn.driver for turn in turns if turn.driver]
    found = [find(said.text, value) for said in spoken for value in spoken_values(said.actions or ())]
    return len(found), sum(span is not None for span in found)


def _served_before(scenario: Scenario, turns: Sequence[Turn]) -> bool:
    earlier = turns[:-2]
    words = " ".join(turn.driver.text for turn in earlier[:-1] if turn.driver)
    return all(find(words, value) for _, value in scenario.goal.constraints) and judge(scenario, earlier).success


def _contradicts(scenario: Scenario, turns: Sequence[Turn]) -> bool:
    """Whether the driver named a value that is not its goal's, and that the assistant had not offered."""
    domain = require_domain(scenario.goal)
    vocabulary = Vocabulary(domain.name, rows_of(domain, scenario.knowledge_base))
    allowed = "; ".join(value for _, value in scenario.goal.constraints)
    for turn in turns:
        allowed += f"; {turn.assistant.text}"
        text = turn.driver.text if turn.driver else ""
        if any(not find(allowed, text[mention.start : mention.end]) for mention in vocabulary.wishes(text)):
            return True
    return False
