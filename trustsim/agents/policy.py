"""A trained policy: a small network, saved as safetensors and JSON, that runs in NumPy with no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import field_validator
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_stored, write_text
from trustsim.observation import observe
from trustsim.play import Play
from trustsim.records import Record
from trustsim.task import Task

FORMAT_VERSION = 1
CARD, WEIGHTS = "policy.json", "policy.safetensors"


class Card(Record):
    format_version: int = FORMAT_VERSION
    algorithm: str
    task: Task  # What it was trained on, which settles what it sees.


@dataclass(frozen=True)
class Policy:
    """Layers of (weight, bias) with ReLU between them. It takes the act with the highest output."""

    card: Card
    layers: list[tuple[np.ndarray, np.ndarray]]

    def __call__(self, play: Play, rng: np.random.Generator) -> np.ndarray:
        return self.act(observe(play, self.card.task))

    def act(self, observations: np.ndarray) -> np.ndarray:
        values = observations
        for weight, bias in self.layers[:-1]:
            values = np.maximum(values @ weight.T + bias, 0)
        weight, bias = self.layers[-1]
        return (values @ weight.T + bias).argmax(axis=-1)

    def save(self, run: Path) -> None:
        tensors: dict[str, np.ndarray] = {}
        for index, (weight, bias) in enumerate(self.layers):
            tensors |= {f"{index}.weight": weight, f"{index}.bias": bias}
        save_file(tensors, run / WEIGHTS)
        write_text(run / CARD, self.card.model_dump_json(indent=2) + "\n")

    @classmethod
    def load(cls, run: Path) -> Self:
        if not (run / CARD).is_file():
            raise UserError(f"{run}: there is no {CARD} here. Give the folder of a `trustsim train` run")
        card = read_stored(run / CARD, FORMAT_VERSION, Card)
        try:
            tensors = load_file(run / WEIGHTS)
            return cls(card, [(tensors[f"{n}.weight"], tensors[f"{n}.bias"]) for n in range(len(tensors) // 2)])
        except (OSError, KeyError, SafetensorError) as error:
            raise UserError(f"{run / WEIGHTS}: missing or damaged: {error}") from None


class Saved(Record):
    kind: Literal["saved"] = "saved"
    path: Path

    @field_validator("path", mode="before")
    @classmethod
    def _given(cls, path: object) -> object:
        if path is None:
            raise ValueError("name the folder of a `trustsim train` run, with run= or agent.path=")
        return path

    @property
    def label(self) -> str:
        return Policy.load(self.path).card.algorithm

    def build(self, task: Task) -> Policy:
        return Policy.load(self.path)
