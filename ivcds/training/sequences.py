"""Training sequences and their batches. Both are pure functions of the seed, the epoch and the dialogues."""

import random
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ivcds.data.names import made_up_name, rename
from ivcds.dialogue import Dialogue
from ivcds.models.codec import Tokens
from ivcds.models.neural import NeuralModel
from ivcds.prompts import TASKS, Ablation, Task, examples
from ivcds.training.recipe import Recipe

# oneDNN compiles a kernel for each new shape, so sizes are rounded up to make shapes repeat.
_WIDTH_STEP, _TARGETS_STEP, _COLUMNS_STEP = 8, 64, 512


class Taught(NamedTuple):
    tokens: Tokens = ()
    weights: tuple[float, ...] = ()  # of each token in the loss
    source: Tokens = ()  # for an encoder

    @property
    def widths(self) -> tuple[int, int]:
        inputs = len(self.tokens) - 1  # the last token is only a target
        return inputs + -inputs % _WIDTH_STEP, len(self.source) + -len(self.source) % _WIDTH_STEP


class Batch(NamedTuple):
    source: Tensor
    source_mask: Tensor
    tokens: Tensor  # padded on the right, which a decoder never looks at
    positions: Tensor  # in the flattened batch, those that have a target
    targets: Tensor  # as indices into `columns`
    weights: Tensor
    columns: Tensor  # the tokens that the loss scores
    log_stands_for: Tensor  # a sampled token stands for many that are left out


def sequences(
    dialogue: Dialogue, model: NeuralModel, recipe: Recipe, ablation: Ablation, tasks: Sequence[Task] = TASKS
) -> Iterator[Taught]:
    """Each example is its inference prompt and its answer. Where a prompt continues the last, they share a sequence.

    So for a causal model with history on a dialogue is one sequence, and with it off no turn can see another.
    """
    current, turn, codec = Taught(), 0, model.codec
    for example in (example for example in examples(dialogue, ablation) if example.request.task in tasks):
        answer = codec.body(codec.format.answer(example))
        source, prompt = model.frame(codec.prompt(example.request, len(answer))[0])
        may_join = recipe.sequence == "dialogue" or example.turn == turn
        if current.tokens and not (may_join and prompt[: len(current.tokens)] == current.tokens):
            yield current
            current = Taught()
        context = (float(recipe.loss_on_prompts),) * (len(prompt) - len(current.tokens))
        weights = current.weights + context + (recipe.loss_weights[example.request.task],) * len(answer)
        current, turn = Taught(prompt + answer, weights, source), example.turn
    if current.tokens:
        yield current


def _by_length(taught: Sequence[Taught], budget: float) -> list[list[Taught]]:
    """Every batch has about as many tokens, so each token weighs the same and memory stays level."""
    batches: list[list[Taught]] = []
    width = source_width = 0
    for each in sorted(taught, key=lambda each: each.widths, reverse=True):
        source_width = max(source_width, each.widths[1])
        if not batches or (len(batches[-1]) + 0.5) * (width + source_width) > budget:
            batches.append([])
            width, source_width = each.widths
        batches[-1].append(each)
    return batches


def _padded(rows: Sequence[Sequence[float]], width: int, dtype: type) -> np.ndarray:
    table = np.zeros((len(rows), width), dtype=dtype)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return table


class Curriculum:
    def __init__(
        self,
        dialogues: Sequence[Dialogue],
        model: NeuralModel,
        recipe: Recipe,
        ablation: Ablation,
        seed: int,
        tasks: Sequence[Task] = TASKS,
    ) -> None:
        self.dialogues, self.codec, self.recipe, self.seed = dialogues, model.codec, recipe, seed
        self.sequences = lambda dialogue: [
            each for each in sequences(dialogue, model, recipe, ablation, tasks) if any(each.weights)
        ]
        self.plain = [self.sequences(dialogue) for dialogue in dialogues]
        pairs = (pair for own in self.plain for each in own for pair in zip(each.tokens, each.weights, strict=True))
        taught = {token for token, weight in pairs if weight}
        self.common = np.array(sorted({*taught, *self.codec.key_ids.values(), *self.codec.end.values()}))
        self.vocabulary = np.arange(len(self.codec.tokenizer))
        self.rare = np.setdiff1d(self.vocabulary, self.common)

    def epoch(self, epoch: int) -> list[list[Taught]]:
        """The epoch's sequences, in batches."""
        taught: list[Taught] = []
        for dialogue, plain in zip(self.dialogues, self.plain, strict=True):
            chance = random.Random(f"{self.seed} {epoch} {dialogue.id}")
            renames = chance.random() < self.recipe.made_up_names
            taught += self.sequences(rename(dialogue, made_up_name, chance)) if renames else plain
        chance = random.Random(f"{self.seed} {epoch}")
        chance.shuffle(taught)
        if not self.recipe.batch_by_length:
            return [list(batch) for batch in batched(taught, self.recipe.batch_size, strict=False)]
        tokens = sum(sum(each.widths) for own in self.plain for each in own)
        batches = _by_length(taught, self.recipe.batch_size * tokens / len(self.dialogues))
        chance.shuffle(batches)
        return batches

    def collate(self, batch: Sequence[Taught], part: int = 0, parts: int = 1) -> Batch:
        """One of a batch's parts. The mean of their losses is the batch's, however many they are."""
        own = batch[part::parts]
        share = parts / sum(sum(each.weights[1:]) for each in batch) * bool(own)
        own = own or batch[:1]  # every process has to take every step
        width, source_width = np.max([each.widths for each in own], axis=0)
        longest = max(self.codec.context, *(len(each.source) for each in own))
        width, source_width = min(width, longest), min(source_width, longest)
        source = _padded([each.source for each in own], source_width, np.int64)
        source_mask = _padded([(1,) * len(each.source) for each in own], source_width, np.int64)
        tokens = _padded([each.tokens for each in own], width + 1, np.int64)
        weights = _padded([each.weights for each in own], width + 1, np.float32)[:, 1:].ravel()
        positions = np.flatnonzero(weights)
        spare = (0, -len(positions) % _TARGETS_STEP)
        weights, positions = np.pad(weights[positions] * share, spare), np.pad(positions, spare, "edge")
        columns, log_stands_for = self._columns(np.concatenate([each.tokens + each.source for each in batch]))
        targets = columns.searchsorted(tokens[:, 1:].ravel()[positions])
        arrays = (source, source_mask, tokens[:, :-1], positions, targets, weights, columns, log_stands_for)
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
