"""A run's `model/` folder. Whatever loads a run takes the model's kind and format from here, never from `conf/`."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ivcds.models.interface import Hardware, Model
from ivcds.prompts import TASKS, Ablation, PromptFormat, Task
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_stored, write_json
from ivcds.runtime.runs import read_record
from ivcds.runtime.settings import Settings
lazy from ivcds.models.causal import CausalModel
lazy from ivcds.models.hardware import Compute
lazy from ivcds.models.lexicon import LexiconModel

FORMAT_VERSION = 1
ModelKind = Literal["causal", "lexicon"]


class Card(Settings):
    """`ivcds.json`."""

    format_version: int = FORMAT_VERSION
    kind: ModelKind
    name: str
    prompt_format: PromptFormat
    ablation: Ablation  # in training
    weights: dict[Task, Literal["."]] = dict.fromkeys(TASKS, ".")  # the folder of each task's weights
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
    return Trained(card, CausalModel.load(folder, card.prompt_format, Compute.choose(hardware or Hardware())))
