"""The step interface that search runs over, and its back end for any causal checkpoint."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from ivcds.models.codec import Tokens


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


class TransformersBackend:
    def __init__(self, network: Any, device: torch.device, dtype: torch.dtype) -> None:
        self.network = network.to(device).eval()
        self.device = device
        self.autocast = torch.autocast(device.type, dtype, enabled=dtype != torch.float32)

    def order(self, prompt: Tokens) -> Tokens:
        return (len(prompt),)

    def cost(self, prompt: Tokens, shared: int, samples: int) -> float:
        return len(prompt) * samples / (65536 if self.device.type == "cuda" else 4096)

    def start(self, prompts: Sequence[Tokens]) -> None:
        width = max(map(len, prompts))
        tokens = torch.tensor([(0,) * (width - len(prompt)) + prompt for prompt in prompts], device=self.device)
        lengths = torch.tensor([len(prompt) for prompt in prompts], device=self.device)
        self.mask = (torch.arange(width, device=self.device) >= width - lengths[:, None]).long()
        self.cache: Any = None
        self._read(tokens)

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        rows = torch.tensor(parents, device=self.device)
        self.cache.reorder_cache(rows)
        self.mask = torch.nn.functional.pad(self.mask[rows], (0, 1), value=1)
        self._read(torch.tensor(tokens, device=self.device)[:, None])

    def logits(self, columns: Tensor | None) -> Tensor:
        return (self.scores if columns is None else self.scores[:, columns.to(self.device)]).float().cpu()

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
