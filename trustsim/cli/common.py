"""The settings that the commands share."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from ivcds.runtime.runs import JobConfig
from ivcds.runtime.settings import Settings
from trustsim.behavior import BehaviorSettings
from trustsim.fit import Fit, Recipe, obtain_fit
from trustsim.task import Task
from trustsim.trust import TrustSettings

MOST_USERS = 2_000_000  # Their games take about 3 GB.
Users = Annotated[int, Field(ge=1, le=MOST_USERS)]


class Data(Settings):
    path: Path | None


class FitConfig(JobConfig):
    data: Data
    behavior: BehaviorSettings
    trust: TrustSettings
    population: Literal["matched", "paper"]
    seed: int = Field(ge=0, lt=2**31)

    @property
    def recipe(self) -> Recipe:
        return Recipe(behavior=self.behavior, trust=self.trust, population=self.population)


class PlayConfig(FitConfig):
    env: Task
    run: Path | None
    users: Users

    def fit(self) -> Fit:
        return obtain_fit(self.recipe, self.run, self.data.path)


def checksums(fit: Fit) -> dict[str, str]:
    return {"study": fit.source.sha256, "fit": hashlib.sha256(fit.model_dump_json().encode()).hexdigest()}


def describe(fit: Fit, task: Task, users: int) -> str:
    """Says that the results are synthetic, and of whom."""
    settings: dict[str, Mapping[Any, Any]] = {"Pinned traits": task.traits, "Budget": task.budget.limits}
    stated = [
        f" {name}: {', '.join(f'{key}={value}' for key, value in values.items())}."
        for name, values in settings.items()
        if values
    ]
    return f"Synthetic data: {users:,} simulated users. {fit}.{''.join(stated)}"
