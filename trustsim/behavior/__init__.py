"""Models of what a user does at a step: requests, points, difficulty and duration.

Settings have `fit(games, game)`. The model that it returns has `probabilities(game, games)`, and
`players(game, traits, rng)`, whose `react(step, acts, reactions)` fills in one step for every user.
"""

from typing import Annotated

from pydantic import Field

from trustsim.behavior.cells import Cells, CellSettings
from trustsim.behavior.habits import Habits, HabitSettings

BehaviorSettings = Annotated[HabitSettings | CellSettings, Field(discriminator="kind")]
Behavior = Habits | Cells
