"""Models of how much a user trusts the agent, from 1 to 5.

Settings have `fit(games, game)`. The model that it returns has `steps_per_rating`, `best_guess(game, games)`, and
`raters(game, games, rng)`, which follows games as they are played: `rate(step, shift)` gives the trust after a step
that ends a rating's span, and `estimate()` the best guess at it that an onlooker could make.
"""

from typing import Annotated

from pydantic import Field

from trustsim.trust.ordinal import Ordinal, OrdinalSettings
from trustsim.trust.svm import Svm, SvmSettings

TrustSettings = Annotated[OrdinalSettings | SvmSettings, Field(discriminator="kind")]
Trust = Ordinal | Svm
