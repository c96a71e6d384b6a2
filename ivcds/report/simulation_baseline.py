"""Two runs on the same scenarios, in pairs: what broke, what was fixed, and whether it is noise."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

lazy from scipy.stats import binomtest

from ivcds.dialogue import Dialogue
from ivcds.report.simulation_summary import grouped, kind_of, outcome_of

# The chance that an unchanged assistant fails. Half goes to the whole run, and the kinds of request share the rest.
FALSE_ALARM_RATE = 0.04
_NAMING_LEVEL = 0.05
ALL = "all goals"


@dataclass(frozen=True)
class Change:
    name: str
    pairs: int
    before: float
    after: float
    broke: tuple[str, ...]
    fixed: tuple[str, ...]
    p_value: float  # one-sided, in the direction of the change
    verdict: str  # "worse", "better", "noise" or "same"


def paired(dialogues: Sequence[Dialogue], baseline: Sequence[Dialogue]) -> dict[str, Dialogue]:
    """The baseline's dialogue for each id whose goal and knowledge base are the same in both."""
    scenarios = {dialogue.id: dialogue.scenario for dialogue in dialogues}
    return {dialogue.id: dialogue for dialogue in baseline if scenarios.get(dialogue.id) == dialogue.scenario}


def compare(dialogues: Sequence[Dialogue], baseline: Sequence[Dialogue]) -> list[Change]:
    """The whole run first, then each kind of request."""
    earlier = paired(dialogues, baseline)
    shared = [dialogue for dialogue in dialogues if dialogue.id in earlier]
    if not shared:
        return []
    kinds = grouped(shared, kind_of)
    whole = _change(ALL, shared, earlier, FALSE_ALARM_RATE / 2)
    # A kind in which nothing changed can raise no alarm, so it takes no share.
    changed = {*whole.broke, *whole.fixed}
    moved = {kind_of(dialogue) for dialogue in shared if dialogue.id in changed}
    # Once the whole run has failed, naming the kinds behind that adds no false alarm.
    level = _NAMING_LEVEL if whole.verdict == "worse" else FALSE_ALARM_RATE / 2 / max(len(moved), 1)
    return [whole, *(_change(name, group, earlier, level) for name, group in kinds.items())]


def _change(name: str, dialogues: Sequence[Dialogue], earlier: Mapping[str, Dialogue], level: float) -> Change:
    now = {dialogue.id: outcome_of(dialogue).success for dialogue in dialogues}
    then = {dialogue.id: outcome_of(earlier[dialogue.id]).success for dialogue in dialogues}
    # An exact sign test over scenarios, since the trials of one scenario are not independent.
    gains = Counter[str]()
    for dialogue in dialogues:
        gains[outcome_of(dialogue).scenario_id] += now[dialogue.id] - then[dialogue.id]
    worse, better = sum(gain < 0 for gain in gains.values()), sum(gain > 0 for gain in gains.values())
    p_value = binomtest(max(worse, better), worse + better, alternative="greater").pvalue if worse + better else 1
    verdict = "same" if now == then else "noise" if p_value > level else "worse" if worse > better else "better"
    return Change(
        name,
        pairs=len(now),
        before=100 * sum(then.values()) / len(now),
        after=100 * sum(now.values()) / len(now),
        broke=tuple(key for key in now if then[key] and not now[key]),
        fixed=tuple(key for key in now if now[key] and not then[key]),
        p_value=float(p_value),
        verdict=verdict,
    )
