"""A run's `model/` folder. Whatever loads a run takes the model's kind and format from here, never from `conf/`."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from ivcds.models.interface import Hardware, Model
from ivcds.models.kinds import KIND, checked_options, neural_class
from ivcds.models.per_task import PerTask
from ivcds.prompts import Ablation, PromptFormat, Task
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_stored, write_json
from ivcds.runtime.runs import read_record
from ivcds.runtime.settings import Settings
lazy from ivcds.models.hardware import Compute
lazy from ivcds.models.lexicon import LexiconModel

FORMAT_VERSION = 1


class Card(Settings):
    """`ivcds.json`."""

    format_version: int = FORMAT_VERSION
    kind: str = Field(pattern=KIND)
    options: dict[str, Any] = Field(default_factory=dict)  # of a class from outside the package
    name: str
    prompt_format: PromptFormat
    ablation: Ablation  # in training
    weights: dict[Task, Literal["."] | Task]  # the folder of the weights for each task that was learnt
    data: str
    data_origin: str  # what a model says can give away what it was trained on


@dataclass(frozen=True)
class Trained:
    card: Card
    model: Model


def save_model(run_folder: Path, trained: Trained) -> None:
    """The card goes in last, so a folder that has one is whole."""
    folder = run_folder / "model"
    shutil.rmtree(folder, ignore_errors=True)
    trained.model.save(folder)
    write_json(folder / "ivcds.json", trained.card.model_dump(mode="json"))


def read_card(run_folder: Path) -> Card:
    record = read_record(run_folder)
    path = run_folder / "model" / "ivcds.json"
    if not path.exists():
        raise UserError(f"{run_folder}: holds no model ({record['command']} run, {record['status']})")
    return read_stored(path, FORMAT_VERSION, Card)


def load_model(run_folder: Path, hardware: Hardware | None = None) -> Trained:
    card, folder = read_card(run_folder), run_folder / "model"
    if card.kind == "lexicon":
        return Trained(card, LexiconModel.load(folder))
    if ":" in card.kind and any(run_folder.rglob("*.py*")):
        # A run may come from anyone. It can name a class that the user has, but not bring one.
        raise UserError(
            f"{run_folder}: names the class {card.kind} and holds Python files; move them out, if you trust them"
        )
    kind, compute = neural_class(card.kind), Compute.choose(hardware or Hardware())
    options = checked_options(kind.Options, card.options)
    models = {part: kind.load(folder / part, card.prompt_format, compute, options) for part in {*card.weights.values()}}
    return Trained(card, models.get(".") or PerTask({task: models[part] for task, part in card.weights.items()}))
