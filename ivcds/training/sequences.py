"""Training sequences and their batches. Both are pure functions of the seed, the epoch and the dialogues."""

import random
from collections.abc import Iterator, Sequence
from itertools import batched
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ivcds.data.names import made_up_name, rename
from ivcds.dialogue import Dialogue
from ivcds.models.codec import Codec, Tokens
from ivcds.prompts import Ablation, examples
from ivcds.training.recipe import Recipe

# oneDNN compiles a kernel for each new shape, so sizes are rounded up to make shapes repeat.
_WIDTH_STEP, _TARGETS_STEP, _COLUMNS_STEP = 8, 64, 512


class Taught(NamedTuple):
    tokens: Tokens
    weights: tuple[float, ...]  # of each token in the loss


class Batch(NamedTuple):
    tokens: Tensor  # padded on the right, which a causal model never looks at
    positions: Tensor  # in the flattened batch, those that have a target
    targets: Tensor  # as indices into `columns`
    weights: Tensor
    columns: Tensor  # the tokens that the loss scores
    log_stands_for: Tensor  # a sampled token stands for many that are left out


def sequences(dialogue: Dialogue, codec: Codec, recipe: Recipe, ablation: Ablation) -> Iterator[Taught]:
    """Each example is its inference prompt and its answer. Where a prompt continues the last, they share a sequence.

    So with history on a dialogue is one sequence, and with it off no turn can see another.
    """
    current, turn = Taught((), ()), 0
    for example in examples(dialogue, ablation):
        answer = codec.body(codec.format.answer(example))
        prompt, _ = codec.prompt(example.request, len(answer))
        may_join = recipe.sequence == "dialogue" or example.turn == turn
        if current.tokens and not (may_join and prompt[: len(current.tokens)] == current.tokens):
            yield current
            current = Taught((), ())
        context = (float(recipe.loss_on_prompts),) * (len(prompt) - len(current.tokens))
        weights = current.weights + context + (recipe.loss_weights[example.request.task],) * len(answer)
        current, turn = Taught(prompt + answer, weights), example.turn
    if current.tokens:
        yield current


def _width(taught: Taught) -> int:
    inputs = len(taught.tokens) - 1  # the last token is only a target
    return inputs + -inputs % _WIDTH_STEP


class Curriculum:
    def __init__(
        self, dialogues: Sequence[Dialogue], codec: Codec, recipe: Recipe, ablation: Ablation, seed: int
    ) -> None:
        self.dialogues, self.codec, self.recipe, self.ablation, self.seed = dialogues, codec, recipe, ablation, seed
        self.plain = [list(sequences(dialogue, codec, recipe, ablation)) for dialogue in dialogues]
        taught = (t for own in self.plain for sequence in own for t, weight in zip(*sequence, strict=True) if weight)
        self.common = np.array(sorted({*taught, *codec.key_ids.values(), *codec.end.values()}))
        self.vocabulary = np.arange(len(codec.tokenizer))
        self.rare = np.setdiff1d(self.vocabulary, self.common)

    def epoch(self, epoch: int) -> list[list[Taught]]:
        """The epoch's sequences, in batches."""
        taught: list[Taught] = []
        for dialogue, plain in zip(self.dialogues, self.plain, strict=True):
            chance = random.Random(f"{self.seed} {epoch} {dialogue.id}")
            if chance.random() < self.recipe.made_up_names:
                taught += sequences(rename(dialogue, made_up_name, chance), self.codec, self.recipe, self.ablation)
            else:
                taught += plain
        chance = random.Random(f"{self.seed} {epoch}")
        chance.shuffle(taught)
        if not self.recipe.batch_by_length:
            return [list(batch) for batch in batched(taught, self.recipe.batch_size, strict=False)]
        # Every batch has about as many tokens, so each token weighs the same and memory stays level.
        budget = self.recipe.batch_size * fmean(_width(each) for own in self.plain for each in own)
        taught.sort(key=_width)
        batches = []
        while taught:
            rows = max(round(budget / _width(taught[-1])), 1)
            batches.append(taught[-rows:])
            del taught[-rows:]
        chance.shuffle(batches)
        return batches

    def collate(self, batch: Sequence[Taught]) -> Batch:
        width = min(max(map(_width, batch)), self.codec.context)
        tokens = np.zeros((len(batch), width + 1), dtype=np.int64)
        weights = np.zeros(tokens.shape, dtype=np.float32)
        for row, each in enumerate(batch):
            tokens[row, : len(each.tokens)], weights[row, : len(each.tokens)] = each
        positions = np.flatnonzero(weights[:, 1:])
        targets, target_weights = tokens[:, 1:].ravel()[positions], weights[:, 1:].ravel()[positions]
        spare = (0, -len(positions) % _TARGETS_STEP)
        positions, targets = np.pad(positions, spare, "edge"), np.pad(targets, spare, "edge")
        target_weights = np.pad(target_weights, spare)
        columns, log_stands_for = self._columns(tokens)
        arrays = (tokens[:, :-1], positions, columns.searchsorted(targets), target_weights, columns, log_stands_for)
        return Batch(*(torch.from_numpy(array.copy()) for array in arrays))

    def _columns(self, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A sampled softmax: the corpus's tokens, the batch's, and a weighted sample of all the rest."""
        negatives = self.recipe.sampled_negatives
        if negatives is None or len(self.rare) < 4 * negatives:
            return self.vocabulary, np.zeros(len(self.vocabulary), dtype=np.float32)
        own = np.union1d(self.common, tokens)
        others = np.setdiff1d(self.rare, own, assume_unique=True)
        count = negatives + -(len(own) + negatives) % _COLUMNS_STEP
        sampled = np.random.default_rng([self.seed, tokens.sum()]).choice(others, count, replace=False)
        columns = np.union1d(own, sampled)
        return columns, np.where(np.isin(columns, sampled), np.log(len(others) / count), 0).astype(np.float32)
