"""The step interface that search runs over, and its back ends for any checkpoint of transformers."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers.modeling_outputs import BaseModelOutput

from ivcds.models.codec import Tokens
from ivcds.models.hardware import Compute

_ROWS_ENCODED = 6


class Backend(Protocol):
    """Holds a set of rows, each a sequence that is being continued."""

    def order(self, prompt: Tokens) -> Tokens:
        """A sort key that brings together the prompts that are best read in one batch."""

    def cost(self, prompt: Tokens, shared: int, samples: int) -> float:
        """The share of a batch that a prompt fills, when its first `shared` tokens are another's too."""

    def start(self, prompts: Sequence[Tokens]) -> None:
        """Read the prompts: a row each."""

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        """Row i becomes row `parents[i]` with `tokens[i]` added, so rows can end or fork."""

    def logits(self, columns: Tensor | None) -> Tensor:
        """Each row's scores for the next token: for these tokens, or for all."""


class _TransformersBackend:
    """Calls the checkpoint's own `forward`."""

    scores: Tensor
    mask: Tensor
    cache: Any

    def __init__(self, network: Any, compute: Compute) -> None:
        self.network, self.device = network.to(compute.device).eval(), compute.device
        self.autocast = torch.autocast(self.device.type, compute.dtype, enabled=compute.dtype != torch.float32)

    def order(self, prompt: Tokens) -> Tokens:
        # The last marker tells the task, and answers to one task end at about the same step.
        return prompt[-1], len(prompt)

    def cost(self, prompt: Tokens, shared: int, samples: int) -> float:
        return len(prompt) * samples**0.75 / (65536 if self.device.type == "cuda" else 4096)  # many samples agree

    def logits(self, columns: Tensor | None) -> Tensor:
        return (self.scores if columns is None else self.scores[:, columns.to(self.device)]).float().cpu()

    def _pad(self, rows: Sequence[Tokens], side: str) -> Tensor:
        padded = pad_sequence([torch.tensor(row) for row in rows], True, -1, side).to(self.device)
        self.mask, self.cache = (padded >= 0).long(), None
        return padded.clamp(min=0)

    def _keep(self, parents: Sequence[int]) -> Tensor | slice:
        if list(parents) == list(range(len(self.mask))):
            return slice(None)
        rows = torch.tensor(parents, device=self.device)
        self.mask = self.mask[rows]
        if self.cache is not None:
            self.cache.reorder_cache(rows)
        return rows


class CausalBackend(_TransformersBackend):
    def start(self, prompts: Sequence[Tokens]) -> None:
        self._read(self._pad(prompts, "left"))

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        self._keep(parents)
        self.mask = torch.nn.functional.pad(self.mask, (0, 1), value=1)
        self._read(torch.tensor(tokens, device=self.device)[:, None])

    def _read(self, tokens: Tensor) -> None:
        # Positions come from the mask, or a result would depend on how much padding its batch needs.
        positions = (self.mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        with self.autocast:
            output = self.network(
                tokens,
                attention_mask=self.mask,
                position_ids=positions,
                cache=self.cache,
                use_cache=True,
                logits_to_keep=1,
            )
        self.cache, self.scores = output.cache, output.logits[:, -1]


class Seq2SeqBackend(_TransformersBackend):
    def __init__(self, network: Any, compute: Compute, frame: Callable[[Tokens], tuple[Tokens, Tokens]]) -> None:
        super().__init__(network, compute)
        self.frame = frame
        self.use_cache = network.config.model_type != "prophetnet"  # whose cached steps differ from its training

    def start(self, prompts: Sequence[Tokens]) -> None:
        sources, openings = zip(*map(self.frame, prompts), strict=True)
        tokens = self._pad(sources, "right")
        # A processor is fastest on a few neighbours at a time: they need little padding, and stay in its cache.
        size = _ROWS_ENCODED if self.device.type == "cpu" else len(tokens)
        self.encoded = torch.cat(list(map(self._encode, tokens.split(size), self.mask.split(size), strict=True)))
        self.unread = torch.tensor(openings, device=self.device)
        self._read()

    def _encode(self, tokens: Tensor, mask: Tensor) -> Tensor:
        width = int(mask.sum(1).max())
        with self.autocast:
            encoded = self.network.get_encoder()(tokens[:, :width], attention_mask=mask[:, :width])[0]
        return torch.nn.functional.pad(encoded, (0, 0, 0, mask.shape[1] - width))

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        rows, new = self._keep(parents), torch.tensor(tokens, device=self.device)[:, None]
        self.encoded = self.encoded[rows]
        self.unread = new if self.use_cache else torch.cat([self.unread[rows], new], 1)
        self._read()

    def _read(self) -> None:
        with self.autocast:
            output = self.network(
                encoder_outputs=BaseModelOutput(self.encoded),
                attention_mask=self.mask,
                decoder_input_ids=self.unread,
                cache=self.cache,
                use_cache=self.use_cache,
            )
        self.cache, self.scores = output.cache if self.use_cache else None, output.logits[:, -1]
