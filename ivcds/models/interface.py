"""What every model offers: requests in, predictions out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol

from pydantic import Field

from ivcds.prompts import Prediction, Request
from ivcds.runtime.settings import Settings


class Decoding(Settings):
    """How answers are searched for. The defaults are plain greedy search."""

    constrained: bool = False
    lexicon: bool = False  # also weigh what `model=lexicon` learnt from the training split, in NLU and POL
    wording: Literal["greedy", "sample", "consensus"] = "greedy"  # NLG's search; actions are always greedy
    samples: int = Field(default=1, ge=1, le=256)
    neighbours: int = Field(default=0, ge=0, le=256)  # training wordings that join the samples in consensus
    say_values: bool = False  # of the samples, keep those that say most of the driver's values
    temperature: float = Field(default=1.0, gt=0)
    min_p: float = Field(default=0.0, ge=0, le=1)  # never draw a token less likely than this share of the best
    recall_weight: float = Field(default=0.5, ge=0, le=1)  # in consensus; higher prefers longer wordings
    max_new_tokens: int = Field(default=80, ge=1, le=256)


class Hardware(Settings):
    accelerator: Literal["auto", "cpu", "gpu"] = "auto"
    precision: Literal["auto", "fp32", "bf16", "int8"] = "auto"
    devices: int = Field(default=1, ge=1, le=64)  # processes that share the work, each with a GPU if there are any
    threads: int | None = Field(default=None, ge=1)
    backend: Literal["auto", "transformers"] = "auto"
    batch_size: int = Field(default=512, ge=1)  # the most prompts that are decoded together


class Model(Protocol):
    def predict(self, requests: Sequence[Request], decoding: Decoding) -> list[Prediction]: ...

    def overflow(self, request: Request, decoding: Decoding) -> int:
        """How many of its oldest turns a request loses to fit. Raises `TooLong` if no number is enough."""

    def save(self, folder: Path) -> None: ...
