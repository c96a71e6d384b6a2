"""The settings of an agent that learns. They can be checked without Stable-Baselines3."""

from typing import Any, Literal, get_args

from pydantic import Field, PositiveFloat, PositiveInt

from trustsim.records import Record

Algorithm = Literal["dqn", "ppo", "a2c"]
ALGORITHMS = get_args(Algorithm)


class Learner(Record):
    kind: Algorithm
    steps: PositiveInt
    envs: PositiveInt
    layers: tuple[PositiveInt, ...]
    learning_rate: PositiveFloat
    final_rate_share: float = Field(ge=0, le=1)
    options: dict[str, Any]  # Passed on to the algorithm.
