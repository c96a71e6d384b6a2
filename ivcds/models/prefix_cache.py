"""A tree of token prefixes with their attention keys and values, so that no prefix is computed twice."""

import warnings
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

ROOT = -1


class PrefixCache:
    """A slot is one token after one prefix. Its path is the slots that it attends to, ending with itself."""

    def __init__(self, layers: int, heads: int, width: int, context: int, capacity: int) -> None:
        self.keys = [torch.empty(heads, capacity, width // heads) for _ in range(layers)]
        self.values = [torch.empty(heads, capacity, width // heads) for _ in range(layers)]
        self.outputs = torch.empty(capacity, width)
        self.paths = np.empty((capacity, context), dtype=np.int32)
        self.clear()

    def clear(self) -> None:
        self.children: dict[tuple[int, int], int] = {}
        self.parents: list[int] = []
        self.tokens: list[int] = []
        self.positions: list[int] = []

    def __len__(self) -> int:
        return len(self.tokens)

    def follow(self, slot: int, tokens: Sequence[int]) -> int:
        """The slot reached by adding tokens. Those that are new go at the end, still to be computed."""
        for token in tokens:
            parent, slot = slot, self.children.setdefault((slot, token), len(self.tokens))
            if slot == len(self.tokens):
                self.parents.append(parent)
                self.tokens.append(token)
                self.positions.append(0 if parent == ROOT else self.positions[parent] + 1)
        return slot

    def sequence(self, slot: int) -> list[int]:
        tokens = []
        while slot != ROOT:
            tokens.append(self.tokens[slot])
            slot = self.parents[slot]
        return tokens[::-1]

    def open(self, slots: range) -> Attention:
        """Make ready to compute these new slots."""
        if len(self) > len(self.outputs):
            self._grow(len(self) * 5 // 4, filled=slots.start)
        for slot in slots:
            position = self.positions[slot]
            self.paths[slot, :position] = self.paths[self.parents[slot], :position]
            self.paths[slot, position] = slot
        return Attention(self, slots)

    def _grow(self, capacity: int, filled: int) -> None:
        def grown(old: Tensor) -> Tensor:
            new = old.new_empty(*old.shape[:-2], capacity, old.shape[-1])
            new[..., :filled, :] = old[..., :filled, :]
            return new

        for store in (self.keys, self.values):
            for layer, old in enumerate(store):
                store[layer] = grown(old)
        self.outputs = grown(self.outputs)
        self.paths = grown(torch.from_numpy(self.paths)).numpy()


class Attention:
    """Each new slot attends to its own path where it lies in the cache: no padding is read, and nothing is copied."""

    def __init__(self, cache: PrefixCache, slots: range) -> None:
        self.cache, self.slots = cache, slice(slots.start, slots.stop)
        heads, capacity, _ = cache.keys[0].shape
        lengths = np.array(cache.positions[self.slots]) + 1
        on_path = np.arange(lengths.max()) < lengths[:, None]
        attended = cache.paths[self.slots, : lengths.max()][on_path]
        self.columns = torch.from_numpy((attended + capacity * np.arange(heads)[:, None]).ravel())
        self.starts = torch.from_numpy(np.concatenate([[0], np.tile(lengths, heads).cumsum()]))
        # Softmax wants a rectangle, so scores are spread into one, whose other cells stay at minus infinity.
        self.cells = torch.from_numpy(np.flatnonzero(on_path)).expand(heads, -1)
        self.rectangle = torch.full((heads, *on_path.shape), -torch.inf)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # sparse tensors call themselves beta
            self.pattern = torch.sparse_csr_tensor(
                self.starts,
                self.columns,
                torch.zeros(len(self.columns)),
                (heads * len(slots), heads * capacity),
                check_invariants=False,
            )

    def __call__(self, layer: int, query_key_value: Tensor, scale: float) -> Tensor:
        keys, values = self.cache.keys[layer], self.cache.values[layer]
        heads, _, size = keys.shape
        query, keys[:, self.slots], values[:, self.slots] = query_key_value.view(-1, 3, heads, size).permute(1, 2, 0, 3)
        scores = torch.sparse.sampled_addmm(self.pattern, query.reshape(-1, size), keys.view(-1, size).T, alpha=scale)
        self.rectangle.view(heads, -1).scatter_(1, self.cells, scores.values().view(heads, -1))
        weights = self.rectangle.softmax(-1).view(heads, -1).gather(1, self.cells).view(-1)
        mixed = torch.nn.functional.embedding_bag(
            self.columns,
            values.view(-1, size),
            self.starts,
            mode="sum",
            per_sample_weights=weights,
            include_last_offset=True,
        )
        return mixed.view(heads, -1, size).transpose(0, 1).flatten(1)
