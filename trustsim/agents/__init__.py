"""Agents. Each kind's settings have a `label`, and `build(task)`, which gives a `play.Agent`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from trustsim.agents.learner import ALGORITHMS
from trustsim.agents.policy import Saved
from trustsim.agents.scripted import Adaptive, Fixed, Python, Random, Replay


def _ready_to_play(settings: Any) -> Any:
    if isinstance(settings, dict) and settings.get("kind") in ALGORITHMS:
        raise ValueError(
            f"{settings['kind']} has to be trained first. Run `trustsim train`, then use agent=saved run=RUN"
        )
    return settings


AgentSettings = Annotated[
    Fixed | Random | Adaptive | Replay | Python | Saved, Field(discriminator="kind"), BeforeValidator(_ready_to_play)
]
