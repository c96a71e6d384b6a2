"""The `model` config group, and the class that each kind of model stands for."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from pydantic import ConfigDict, Field, PositiveInt, ValidationError

from ivcds.runtime.errors import UserError, explain
from ivcds.runtime.functions import load_function
from ivcds.runtime.settings import Settings
lazy from ivcds.models.causal import CausalModel
lazy from ivcds.models.checkpoints import read_config
lazy from ivcds.models.neural import NeuralModel
lazy from ivcds.models.seq2seq import Seq2SeqModel

KIND = r"^(auto|causal|seq2seq|lexicon|\w+(\.\w+)*:\w+)$"


class ModelChoice(Settings):
    """Any further key is one of the class's own `Options`."""

    model_config = ConfigDict(extra="allow")

    kind: str = Field(pattern=KIND)
    checkpoint: str = ""
    name: str | None = None
    per_task: bool = False
    accumulate: PositiveInt = 1
    gradient_checkpointing: bool = False

    @property
    def label(self) -> str:
        return self.name or PurePath(self.checkpoint).name or self.kind

    def checked_options(self) -> Settings:
        schema = neural_class(self.kind).Options if ":" in self.kind else Settings
        return checked_options(schema, self.model_extra or {})

    def decided_kind(self) -> str:
        if self.kind != "auto":
            return self.kind
        return "seq2seq" if read_config(self.checkpoint).is_encoder_decoder else "causal"


def checked_options(schema: type[Settings], options: Mapping[str, Any]) -> Settings:
    try:
        return schema.model_validate(options)
    except ValidationError as error:
        raise UserError(f"config: model.{explain(error)}") from None


def neural_class(kind: str) -> type[NeuralModel]:
    if ":" not in kind:
        return Seq2SeqModel if kind == "seq2seq" else CausalModel
    found = load_function("model.kind", kind)
    if not (isinstance(found, type) and issubclass(found, NeuralModel)):
        raise UserError(f"model.kind={kind}: not a subclass of CausalModel or Seq2SeqModel")
    return found
