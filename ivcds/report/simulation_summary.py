"""The figures of a simulation, from its saved dialogues. Rates run from 0 to 100."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import comb
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from ivcds.dialogue import Dialogue, Outcome

_Z = NormalDist().inv_cdf(0.975)


class Rate(NamedTuple):
    value: float
    low: float
    high: float
    dialogues: int

    def __str__(self) -> str:
        return f"{self.value:.1f} % ({self.low:.1f} to {self.high:.1f})"


def outcome_of(dialogue: Dialogue) -> Outcome:
    return dialogue.outcome or Outcome(success=False)


def kind_of(dialogue: Dialogue) -> str:
    return outcome_of(dialogue).kind if outcome_of(dialogue).possible else "impossible"


def trials_by_scenario(dialogues: Sequence[Dialogue]) -> dict[str, list[bool]]:
    trials = defaultdict(list)
    for outcome in map(outcome_of, dialogues):
        trials[outcome.scenario_id].append(outcome.success)
    return trials


def success_rate(dialogues: Sequence[Dialogue]) -> Rate:
    """Wilson's 95 % interval. Trials of one scenario go together, so it counts scenarios, not dialogues."""
    size = len(trials_by_scenario(dialogues))
    share = fmean(outcome_of(dialogue).success for dialogue in dialogues)
    centre = share + _Z**2 / (2 * size)
    margin = _Z * (share * (1 - share) / size + _Z**2 / (4 * size**2)) ** 0.5
    low, high = (100 * (centre + sign * margin) / (1 + _Z**2 / size) for sign in (-1, 1))
    return Rate(100 * share, max(low, 0), min(high, 100), len(dialogues))


def headline(dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    """The dialogues that `success` is over: those whose goal can be met, if there are any."""
    return [dialogue for dialogue in dialogues if outcome_of(dialogue).possible] or list(dialogues)


def grouped(dialogues: Sequence[Dialogue], key: Callable[[Dialogue], str]) -> dict[str, list[Dialogue]]:
    groups = defaultdict(list)
    for dialogue in dialogues:
        groups[key(dialogue)].append(dialogue)
    return dict(sorted(groups.items()))


def by_domain(dialogues: Sequence[Dialogue]) -> dict[str, list[Dialogue]]:
    return grouped(headline(dialogues), lambda dialogue: dialogue.domain or "")


def failures(dialogues: Sequence[Dialogue]) -> list[tuple[tuple[str, str], int]]:
    """Each reason and kind of request with its count, the commonest first."""
    failed = [dialogue for dialogue in dialogues if not outcome_of(dialogue).success]
    return Counter(sorted((outcome_of(dialogue).reason, kind_of(dialogue)) for dialogue in failed)).most_common()


def pass_hat(dialogues: Sequence[Dialogue]) -> dict[int, float]:
    """pass^k: the chance that k trials of a scenario all succeed."""
    trials = trials_by_scenario(headline(dialogues)).values()
    return {
        k: 100 * fmean(comb(sum(each), k) / comb(len(each), k) for each in trials if len(each) >= k)
        for k in range(1, max(map(len, trials)) + 1)
    }


def measures(dialogues: Sequence[Dialogue]) -> dict[str, float]:
    """What is reported for the whole run, and again for each domain and kind of request."""
    outcomes = [outcome_of(dialogue) for dialogue in dialogues]
    rate = success_rate(headline(dialogues))
    figures = {"success": rate.value, "success/low": rate.low, "success/high": rate.high}
    figures |= {
        "dialogues": len(dialogues),
        "turns": fmean(len(dialogue.turns) for dialogue in dialogues),
        "errors": sum(outcome.error is not None for outcome in outcomes),
        "wrong_values": sum(len(outcome.wrong_values) for outcome in outcomes),
        "driver/slips": 100 * fmean(bool(outcome.slips) for outcome in outcomes),
    }
    figures |= {f"stop/{stop}": count for stop, count in Counter(outcome.stop.value for outcome in outcomes).items()}
    figures |= {f"pass^{k}": value for k, value in pass_hat(dialogues).items() if k > 1}
    if seconds := [each for outcome in outcomes for each in outcome.reply_seconds]:
        figures |= {"reply_time/median": float(np.median(seconds)), "reply_time/p95": float(np.percentile(seconds, 95))}
    return figures


def metrics(dialogues: Sequence[Dialogue]) -> dict[str, float]:
    outcomes = [outcome_of(dialogue) for dialogue in dialogues]
    figures = measures(dialogues)
    meant = sum(outcome.values_meant for outcome in outcomes)
    figures |= {
        "deeds/verified": sum(outcome.verified is True for outcome in outcomes),
        "deeds/claimed": sum(outcome.verified is False for outcome in outcomes),
        "driver/values_said": 100 * sum(outcome.values_said for outcome in outcomes) / meant if meant else 100,
        "driver/plain_turns": 100 * sum(o.plain_turns for o in outcomes) / sum(len(d.turns) for d in dialogues),
    }
    if grounded := [outcome.grounded for outcome in outcomes if outcome.grounded is not None]:
        figures["grounded"] = 100 * fmean(grounded)
    groups = {f"domain/{name}": group for name, group in by_domain(dialogues).items()}
    for name, group in grouped(dialogues, kind_of).items():
        groups[name if name == "impossible" else f"kind/{name}"] = group
    figures |= {f"{name}/{key}": value for name, group in groups.items() for key, value in measures(group).items()}
    return {key.replace(" ", "_"): value for key, value in figures.items()}


def lines_of(dialogue: Dialogue) -> list[str]:
    sides = [side for turn in dialogue.turns for side in (("Assistant", turn.assistant), ("Driver", turn.driver))]
    return [f"{speaker}: {said.text}" for speaker, said in sides if said and said.text]
