"""A network made ready to learn: which weights move, and the loss."""

import copy
from functools import partial
from typing import Any

import peft
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from transformers.modeling_layers import GradientCheckpointingLayer
from transformers.pytorch_utils import Conv1D

from ivcds.models.neural import NeuralModel, token_tables
from ivcds.models.products import typical_inputs
from ivcds.training.frozen import Int8Adapted
from ivcds.training.recipe import Recipe
from ivcds.training.sequences import Batch

_ADAPTER = "default"
_GPT2_SPREAD = 0.14  # of its embeddings, for which the new tokens' learning rate is chosen


class Learner(nn.Module):
    """Trains a copy of the model's network. `export` hands the model what has been learnt."""

    def __init__(self, model: NeuralModel, recipe: Recipe, gradient_checkpointing: bool = False) -> None:
        super().__init__()
        self.model, self.dropout = model, recipe.dropout
        network = self.network = copy.deepcopy(model.network).eval()
        if model.compute.device.type == "cpu" and model.compute.dtype == torch.bfloat16:
            network.set_attn_implementation("eager")  # torch's fused kernel has a far slower backward pass here
        _replace_slow_activations(network, model.compute.gelu)
        head, tables = network.get_output_embeddings(), token_tables(network)
        head.forward = self._catch_hidden
        typical = typical_inputs(network, model.typical_run)
        # A few channels of the last layer are hundreds of times the rest. A step in those would shake the logits.
        sizes = typical.pop(head).abs().mean(0)
        self.change_scale = nn.Buffer((3 * sizes.median() / sizes).clamp(max=1), persistent=False)
        own = {weight for name, weight in network.named_parameters() if name in model.own_weights}
        if recipe.lora_rank:
            self._add_adapters(recipe.lora_rank, {layer: x for layer, x in typical.items() if layer.weight not in own})
        for weight in own:
            weight.requires_grad_()
        for table in tables:
            table.requires_grad_(recipe.train_old_embeddings)
        self._add_changes(tables)
        self.changes.requires_grad_(not recipe.train_old_embeddings)
        self.mean_output = nn.Buffer(tables[-1].detach().mean(0), persistent=False)
        for layer in network.modules():
            # transformers' own switch works only in training mode, which would bring dropout with it.
            if gradient_checkpointing and isinstance(layer, GradientCheckpointingLayer):
                layer.forward = partial(checkpoint, layer.forward, use_reentrant=False)

    def _catch_hidden(self, hidden: Tensor) -> Tensor:
        """Stands in for the head, which would score every token at every position."""
        self.hidden = hidden
        return hidden.new_zeros((1,) * hidden.dim())

    def _add_adapters(self, rank: int, typical: dict[nn.Module, Tensor]) -> None:
        used = [name for name, layer in self.network.named_modules() if len(typical.get(layer, ()))]
        transposed = any(isinstance(layer, Conv1D) for layer in typical)
        config = peft.LoraConfig(r=rank, lora_alpha=rank, target_modules=used, fan_in_fan_out=transposed)
        peft.inject_adapter_in_model(config, self.network, _ADAPTER)
        if self.model.compute.int8:
            for layer in self._adapted().values():
                frozen, down, up = layer.base_layer, layer.lora_A[_ADAPTER], layer.lora_B[_ADAPTER]
                # The layer keeps its weights, for `export`; only its arithmetic is replaced.
                layer.forward = Int8Adapted(frozen, typical[frozen], down, up, self.model.compute.dtype)

    def _adapted(self) -> dict[str, Any]:
        return {
            name: layer for name, layer in self.network.named_modules() if isinstance(layer, peft.tuners.lora.Linear)
        }

    def _add_changes(self, tables: list[nn.Parameter]) -> None:
        """The added tokens learn through small tables of changes, so the large tables need no gradient."""
        codec = self.model.codec
        added = sorted({*codec.start.values(), *codec.end.values(), *codec.key_ids.values()})
        row_of_token = torch.zeros(len(tables[0]), dtype=torch.long)
        row_of_token[added] = torch.arange(len(added)) + 1
        self.row_of_token = nn.Buffer(row_of_token, persistent=False)
        self.changes = nn.ParameterList(torch.zeros(len(added) + 1, table.shape[1]) for table in tables)
        self.spreads = [table.std().item() / _GPT2_SPREAD for table in tables]
        index_of = {table: index for index, table in enumerate(tables)}

        def add_change(index: int, layer: Any, arguments: tuple[Tensor, ...], output: Tensor) -> Tensor:
            return output + self._changes(index, arguments[0]) * getattr(layer, "embed_scale", 1)

        for layer in self.network.modules():
            if isinstance(layer, nn.Embedding) and layer.weight in index_of:
                layer.register_forward_hook(partial(add_change, index_of[layer.weight]))

    def _changes(self, table: int, tokens: Tensor | slice) -> Tensor:
        changes = self.changes[table] * (self.change_scale * self.spreads[table])
        return functional.embedding(self.row_of_token[tokens], changes, padding_idx=0)

    def train(self, mode: bool = True) -> Learner:
        return super().train(mode and self.dropout)

    def forward(self, batch: Batch) -> Tensor:
        """The weighted mean loss of the batch's targets."""
        self.network(**self.model.inputs(batch.source, batch.source_mask, batch.tokens), use_cache=False)
        hidden, head = self.__dict__.pop("hidden"), self.network.get_output_embeddings()
        # Taking out the mean changes no probability, and spares bf16 the large offset that all logits share.
        matrix = head.weight[batch.columns] + self._changes(-1, batch.columns) - self.mean_output
        biases = (head.bias, getattr(self.network, "final_logits_bias", None))
        bias = sum((each.flatten()[batch.columns] for each in biases if each is not None), batch.log_stands_for)
        # ProphetNet has a stream for the next token, and others that look further ahead.
        streams = hidden.unbind(1) if hidden.dim() == 4 else (hidden,)
        loss = self.model.extra_loss(self.network, streams[0], batch)
        for ahead, stream in enumerate(streams):
            logits = functional.linear(stream.flatten(0, 1)[batch.positions - ahead], matrix, bias)
            losses = functional.cross_entropy(logits.float(), batch.targets, reduction="none")
            in_row = batch.positions % stream.shape[1] >= ahead
            loss = loss + (losses * batch.weights * in_row).sum() / len(streams)
        return loss

    @torch.no_grad()
    def export(self) -> None:
        """Write plain weights, with adapters and added tokens merged, into the model."""
        own, adapted = dict(self.network.named_parameters()), self._adapted()
        with torch.autocast(self.mean_output.device.type, enabled=False):
            for name, weight in self.model.network.named_parameters():
                layer, _, part = name.rpartition(".")
                weight.copy_(own[f"{layer}.base_layer.{part}" if layer in adapted else name])
                if layer in adapted and part == "weight":
                    weight += adapted[layer].get_delta_weight(_ADAPTER).to(weight.device)
        for index, table in enumerate(token_tables(self.model.network)):
            table.add_(self._changes(index, slice(None)).to(table.device))
        self.model.drop_backend()


def _replace_slow_activations(network: nn.Module, gelu: nn.Module) -> None:
    """GPT-2 spells its activation as eight operations; torch has the same function as one."""
    for name, module in list(network.named_modules()):
        if type(module).__name__ == "NewGELUActivation":
            network.set_submodule(name, gelu)
