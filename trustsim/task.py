"""The problem that is set for an agent: what it sees, what it may do, what it earns and what is assumed."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, NonNegativeInt, field_validator, model_validator

from trustsim.game import ACTS, BLOCK_STEPS, INTERVENTION, NO_ACT, Act
from trustsim.records import Record
from trustsim.users import TRAITS, Trait, trait_code

REWARD_PARTS = ("trust", "points", "time")


class Weights(Record):
    trust: float = 1.0
    points: float = 1.0
    time: float = 1.0


class Budget(Record):
    """The most proactive acts in a game and in a block, and the most Interventions in a game. None is no limit."""

    per_game: NonNegativeInt | None = None
    per_block: NonNegativeInt | None = None
    interventions: NonNegativeInt | None = None

    @cached_property
    def limits(self) -> dict[str, int]:
        return self.model_dump(exclude_none=True)

    def left(self, acts: np.ndarray) -> dict[str, np.ndarray]:
        """What remains of each limit after these (step, user) acts."""
        block_start = len(acts) - len(acts) % BLOCK_STEPS
        proactive = acts != NO_ACT
        spent = {"per_game": proactive, "per_block": proactive[block_start:], "interventions": acts == INTERVENTION}
        return {name: limit - spent[name].sum(axis=0) for name, limit in self.limits.items()}

    def allowed(self, acts: np.ndarray) -> np.ndarray:
        """Which acts may follow these: (user, act)."""
        allowed = np.ones((acts.shape[1], len(ACTS)), bool)
        for name, left in self.left(acts).items():
            allowed[left <= 0, INTERVENTION if name == "interventions" else NO_ACT + 1 :] = False
        return allowed


CORPUS_BUDGET = Budget(per_block=2, interventions=4)


class Effect(Record):
    """An assumption, not a finding: each `act` moves trust by `trust` rating points, in users within the bounds."""

    act: Act
    trust: float
    trait: Trait | None = None
    above: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _bounds_go_with_a_trait(self) -> Effect:
        if (self.trait is None) != (self.above is None and self.at_most is None):
            raise ValueError("give a trait together with `above` or `at_most`, or give neither")
        return self

    def shifts(self, traits: np.ndarray) -> np.ndarray | float:
        if self.trait is None:
            return self.trust
        values = traits[TRAITS.index(self.trait)]
        above, at_most = self.above or -np.inf, np.inf if self.at_most is None else self.at_most
        return self.trust * ((values > above) & (values <= at_most))

    def __str__(self) -> str:
        bounds = [f"{word} {at:g}" for word, at in (("above", self.above), ("at most", self.at_most)) if at is not None]
        whom = f"users whose {self.trait.replace('_', ' ')} is {' and '.join(bounds)}" if self.trait else "every user"
        return f"each {self.act} moves trust by {self.trust:+g} for {whom}"


def _trust_shown(value: Any) -> Any:
    # YAML and Hydra read `true` as a boolean.
    return "true" if value is True else "none" if value is False or value is None else value


TrustShown = Annotated[Literal["true", "estimated", "none"], BeforeValidator(_trust_shown)]


class Task(Record):
    observe_trust: TrustShown = "true"
    observe_traits: bool = False
    weights: Weights = Weights()
    budget: Budget = Budget()
    effects: tuple[Effect, ...] = ()
    keep_fitted_effects: bool = False  # Otherwise, assumed effects are all that acts do to trust.
    traits: dict[str, float | str | None] = {}  # noqa: RUF012 (pydantic copies it)

    @field_validator("budget", mode="before")
    @classmethod
    def _preset(cls, value: Any) -> Any:
        if isinstance(value, str | int) and value != "corpus":
            raise ValueError("must be corpus, or limits such as {per_game:6,per_block:2,interventions:4}")
        return CORPUS_BUDGET if value == "corpus" else value or Budget()

    @field_validator("traits")
    @classmethod
    def _pinned(cls, traits: dict[str, float | str | None]) -> dict[str, float | str | None]:
        pinned = {trait: value for trait, value in traits.items() if value is not None}
        for trait, value in pinned.items():
            trait_code(trait, value)
        return dict(pinned)

    def pin(self, traits: np.ndarray) -> np.ndarray:
        """Overwrites the pinned traits, and leaves the others as they were drawn."""
        for trait, value in self.traits.items():
            if value is not None:
                traits[TRAITS.index(trait)] = trait_code(trait, value)
        return traits

    @cached_property
    def weight_of_parts(self) -> np.ndarray:
        return np.array([getattr(self.weights, part) for part in REWARD_PARTS])

    @property
    def assumptions(self) -> list[str]:
        if not self.effects:
            return []
        rest = (
            "the fitted effects of acts are kept too"
            if self.keep_fitted_effects
            else "no other effect of an act is added"
        )
        return [f"Assumed, not measured: {'; '.join(map(str, self.effects))}; {rest}."]
