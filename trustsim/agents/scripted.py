"""Agents that need no training."""

from pathlib import Path
from typing import Any, Literal

import numpy as np

from ivcds.runtime.errors import UserError
from ivcds.runtime.functions import load_function
from trustsim.game import ACTS, COMPLEXITY, POINTS, SECONDS, Act
from trustsim.play import Agent, Play
from trustsim.records import Record
from trustsim.task import Task
from trustsim.users import GENDERS, TRAITS
lazy from trustsim.corpus import read_script

# The authors' rule: for each complexity, the act for a last trust of 1 to 5.
ADAPTIVE_RULE: dict[int, tuple[Act, ...]] = {
    3: ("Intervention", "None", "Suggestion", "None", "Suggestion"),
    4: ("Suggestion", "Notification", "None", "Suggestion", "Notification"),
    5: ("Suggestion", "None", "Notification", "Intervention", "Intervention"),
}
NEUTRAL_TRUST = 3


class Fixed(Record):
    kind: Literal["fixed"] = "fixed"
    act: Act

    @property
    def label(self) -> str:
        return self.act.lower()

    def build(self, task: Task) -> Agent:
        return lambda play, rng: np.full(play.users, ACTS.index(self.act))


class Named(Record):
    kind: str

    @property
    def label(self) -> str:
        return self.kind


class Random(Named):
    kind: Literal["random"] = "random"

    def build(self, task: Task) -> Agent:
        return lambda play, rng: rng.integers(len(ACTS), size=play.users)


class Adaptive(Named):
    """Where there is no rating to see, the rule takes trust to be neutral."""

    kind: Literal["adaptive"] = "adaptive"

    def build(self, task: Task) -> Agent:
        rule = {
            complexity: np.array([ACTS.index(act) for act in (acts[NEUTRAL_TRUST - 1], *acts)])
            for complexity, acts in ADAPTIVE_RULE.items()
        }
        return lambda play, rng: rule[COMPLEXITY[play.step]][play.shown_trust(task.observe_trust)]


class Replay(Named):
    """The users of a file, with the acts that each of them met."""

    kind: Literal["replay"] = "replay"
    path: Path

    def script(self) -> tuple[np.ndarray, Agent]:
        traits, acts = read_script(self.path)
        return traits, replaying(acts)


def replaying(acts: np.ndarray) -> Agent:
    return lambda play, rng: acts[play.step, play.first_user : play.first_user + play.users]


class Python(Named):
    """Your own function, named as `file.py:function` or `module:function`. It takes a dict and returns an act."""

    kind: Literal["python"] = "python"
    target: str

    def build(self, task: Task) -> Agent:
        choose = load_function("agent.target", self.target)
        codes: dict[Any, int] = {key: code for code, act in enumerate(ACTS) for key in (code, act, act.lower())}

        def act_for(state: dict[str, Any]) -> int:
            try:
                answer = choose(state)
            except Exception as error:
                raise UserError(f"{self.target} failed at step {state['step']}: {error!r}") from error
            if not isinstance(answer, str | int | np.integer) or answer not in codes:
                raise UserError(f"{self.target} returned {answer!r:.60}. Return one of {ACTS}, or 0 to 3")
            return codes[answer]

        return lambda play, rng: np.array([act_for(state) for state in _states(play, task)])


def _states(play: Play, task: Task) -> list[dict[str, Any]]:
    """What a Python agent may know of each user, in plain units."""
    last = play.games.reactions[play.step - 1] if play.step else np.full((SECONDS + 1, play.users), None)
    columns = {
        "trust": [rating or None for rating in play.shown_trust(task.observe_trust).tolist()],
        "points": last[POINTS].tolist(),
        "seconds": last[SECONDS].tolist(),
        "allowed": [[act for act, may in zip(ACTS, row, strict=True) if may] for row in play.allowed.tolist()],
    }
    if task.observe_traits:
        columns |= dict(zip(TRAITS, play.games.traits.tolist(), strict=True))
        columns["gender"] = [GENDERS[int(code)] for code in columns["gender"]]
    shared = {"step": play.step + 1, "complexity": COMPLEXITY[play.step]}
    return [shared | dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
