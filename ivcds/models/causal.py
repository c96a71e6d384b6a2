"""A decoder alone, such as GPT-2: each task is a continuation of the same sequence."""

from typing import Any

import transformers
from torch import Tensor

from ivcds.models import gpt2
from ivcds.models.checkpoints import SAFELY
from ivcds.models.codec import Tokens
from ivcds.models.neural import NeuralModel
from ivcds.models.steps import Backend, CausalBackend


class CausalModel(NeuralModel):
    @classmethod
    def read_network(cls, checkpoint: str, tokenizer: Any) -> Any:
        return transformers.AutoModelForCausalLM.from_pretrained(checkpoint, **SAFELY)

    @classmethod
    def context(cls, network: Any) -> int:
        return getattr(network.config.get_text_config(), "max_position_embeddings", 2048)

    def frame(self, prompt: Tokens) -> tuple[Tokens, Tokens]:
        return (), prompt

    def inputs(self, source: Tensor, source_mask: Tensor, tokens: Tensor) -> dict[str, Tensor]:
        return {"input_ids": tokens}

    def make_backend(self) -> Backend:
        plain = type(self).add_layers is NeuralModel.add_layers
        if plain and self.compute.hardware.backend == "auto" and gpt2.suits(self.network, self.compute):
            return gpt2.Gpt2Backend(self.network, self.compute, self.typical_run)
        return CausalBackend(self.network, self.compute)
