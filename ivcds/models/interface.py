"""What every model offers: requests in, predictions out."""

from collections.abc import Sequence
from typing import Literal, Protocol

from pydantic import BaseModel, ConfigDict, Field

from ivcds.prompts import Prediction, Request


class Decoding(BaseModel):
    """How answers are searched for. The defaults are plain greedy search."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    constrained: bool = False
    wording: Literal["greedy", "sample", "consensus"] = "greedy"
    samples: int = Field(default=1, ge=1, le=1024)
    say_values: bool = False  # of the samples, keep those that say most of the driver's values
    temperature: float = Field(default=1.0, gt=0)
    top_p: float = Field(default=1.0, gt=0, le=1)
    max_new_tokens: int = Field(default=80, ge=1, le=256)


class Model(Protocol):
    def predict(self, requests: Sequence[Request], decoding: Decoding) -> list[Prediction]: ...
