"""A causal network made ready to learn: which weights move, and the loss."""

import copy
from typing import Any

import peft
import torch
from torch import Tensor, nn
from torch.nn import functional

from ivcds.models.causal import CausalModel
from ivcds.models.hardware import Compute
from ivcds.models.products import typical_inputs
from ivcds.training.frozen import Int8Adapted
from ivcds.training.recipe import Recipe
from ivcds.training.sequences import Batch

_ADAPTER = "default"


class Learner(nn.Module):
    """Trains a copy of the model's network. `export` hands the model what has been learnt."""

    def __init__(self, model: CausalModel, recipe: Recipe) -> None:
        super().__init__()
        network = self.network = copy.deepcopy(model.network).eval()
        tables = list(dict.fromkeys([network.get_input_embeddings().weight, network.get_output_embeddings().weight]))
        if model.compute.device.type == "cpu" and model.compute.dtype == torch.bfloat16:
            network.set_attn_implementation("eager")  # torch's fused kernel has a far slower backward pass here
        _replace_slow_activations(network, model.compute.gelu)
        typical = typical_inputs(network, lambda: network(torch.tensor([model.typical_prompt()])))
        # A few channels of the last layer are hundreds of times the rest. A step in those would shake the logits.
        sizes = typical[network.get_output_embeddings()].abs().mean(0)
        self.change_scale = nn.Buffer((3 * sizes.median() / sizes).clamp(max=1), persistent=False)
        if recipe.lora_rank:
            self._add_adapters(recipe.lora_rank, model.compute, typical)
        for table in tables:
            table.requires_grad_(recipe.train_old_embeddings)
        # The added tokens learn through small tables of changes, so the large table needs no gradient.
        added = sorted({*model.codec.start.values(), *model.codec.end.values(), *model.codec.key_ids.values()})
        row_of_token = torch.zeros(len(tables[0]), dtype=torch.long)
        row_of_token[added] = torch.arange(len(added)) + 1
        self.row_of_token = nn.Buffer(row_of_token, persistent=False)
        self.changes = nn.ParameterList(torch.zeros(len(added) + 1, table.shape[1]) for table in tables)
        self.changes.requires_grad_(not recipe.train_old_embeddings)
        self.mean_output = nn.Buffer(tables[-1].detach().mean(0), persistent=False)
        self.dropout = recipe.dropout

    def _add_adapters(self, rank: int, compute: Compute, typical: dict[nn.Module, Tensor]) -> None:
        transposed = self.network.config.model_type == "gpt2"
        config = peft.LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear", fan_in_fan_out=transposed)
        peft.inject_adapter_in_model(config, self.network, _ADAPTER)
        if compute.int8:
            for layer in self._adapted().values():
                down, up = layer.lora_A[_ADAPTER], layer.lora_B[_ADAPTER]
                # The layer keeps its weights, for `export`; only its arithmetic is replaced.
                layer.forward = Int8Adapted(layer.base_layer, typical[layer.base_layer], down, up, compute.dtype)

    def _adapted(self) -> dict[str, Any]:
        return {
            name: layer for name, layer in self.network.named_modules() if isinstance(layer, peft.tuners.lora.Linear)
        }

    def _changes(self, table: int, tokens: Tensor | slice) -> Tensor:
        return functional.embedding(self.row_of_token[tokens], self.changes[table] * self.change_scale, padding_idx=0)

    def train(self, mode: bool = True) -> Learner:
        return super().train(mode and self.dropout)

    def forward(self, batch: Batch) -> Tensor:
        """The weighted mean loss of the batch's targets."""
        inputs = self.network.get_input_embeddings()(batch.tokens) + self._changes(0, batch.tokens)
        hidden = self.network.base_model(inputs_embeds=inputs, use_cache=False).last_hidden_state
        head = self.network.get_output_embeddings().weight[batch.columns]
        # Taking out the mean changes no probability, and spares bf16 the large offset that all logits share.
        head = head + self._changes(-1, batch.columns) - self.mean_output
        logits = functional.linear(hidden.flatten(0, 1)[batch.positions], head, batch.log_stands_for)
        losses = functional.cross_entropy(logits.float(), batch.targets, reduction="none")
        return (losses * batch.weights).sum() / batch.weights.sum()

    @torch.no_grad()
    def export(self, model: CausalModel) -> None:
        """Write plain weights, with adapters and added tokens merged, into the model."""
        own, adapted = dict(self.network.named_parameters()), self._adapted()
        with torch.autocast(self.mean_output.device.type, enabled=False):
            for name, weight in model.network.named_parameters():
                layer, _, part = name.rpartition(".")
                weight.copy_(own[f"{layer}.base_layer.{part}" if layer in adapted else name])
                if layer in adapted and part == "weight":
                    weight += adapted[layer].get_delta_weight(_ADAPTER).to(weight.device)
        tables = (model.network.get_input_embeddings().weight, model.network.get_output_embeddings().weight)
        for index in range(len(self.changes)):
            tables[index].add_(self._changes(index, slice(None)).to(tables[index].device))
        model.drop_backend()


def _replace_slow_activations(network: nn.Module, gelu: nn.Module) -> None:
    """GPT-2 spells its activation as eight operations; torch has the same function as one."""
    for name, module in list(network.named_modules()):
        if type(module).__name__ == "NewGELUActivation":
            network.set_submodule(name, gelu)
