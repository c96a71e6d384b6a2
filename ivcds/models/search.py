"""The one search loop: greedy or sampled, free or constrained, over any back end."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ivcds.models.codec import Tokens
from ivcds.models.interface import Decoding
from ivcds.models.steps import Backend

type Constraint = Callable[[Tokens], np.ndarray]  # from the tokens so far to those that may come next
type Answers = dict[Tokens, int]  # each answer, less its end marker, and how many samples gave it


@dataclass(frozen=True, slots=True)
class Query:
    prompt: Tokens
    end: int
    constraint: Constraint | None = None
    samples: int = 0  # none means greedy
    seed: int = 0
    end_bonus: Callable[[Tokens], float] | None = None  # added to the end marker's logit, given the tokens so far


class _Row(NamedTuple):
    """Samples that agree so far share a row."""

    query: int
    tokens: Tokens
    samples: int


@torch.inference_mode()
def search(backend: Backend, queries: Sequence[Query], decoding: Decoding, batch_size: int) -> list[Answers]:
    answers: list[Answers] = [{} for _ in queries]
    for batch in _batches(backend, queries, batch_size):
        backend.start([queries[index].prompt for index in batch])
        rows = [_Row(index, (), queries[index].samples) for index in batch]
        while rows:
            parents, continued = [], []
            for parent, token, samples in _choose(backend, queries, rows, decoding):
                query, tokens, _ = rows[parent]
                ended = token == queries[query].end
                tokens = tokens if ended else (*tokens, token)
                if ended or len(tokens) == decoding.max_new_tokens:
                    answers[query][tokens] = max(samples, 1)
                else:
                    parents.append(parent)
                    continued.append(_Row(query, tokens, samples))
            if rows := continued:
                backend.advance(parents, [row.tokens[-1] for row in rows])
    return answers


def _batches(backend: Backend, queries: Sequence[Query], batch_size: int) -> Iterator[list[int]]:
    batch: list[int] = []
    previous: Tokens = ()
    filled = 0.0
    for index in sorted(range(len(queries)), key=lambda index: backend.order(queries[index].prompt)):
        prompt = queries[index].prompt
        shared = sum(takewhile(bool, map(int.__eq__, prompt, previous, strict=False)))
        cost = backend.cost(prompt, shared, max(queries[index].samples, 1))
        if batch and (filled + cost > 1 or len(batch) == batch_size):
            yield batch
            batch, filled = [], 0.0
        batch.append(index)
        filled, previous = filled + cost, prompt
    if batch:
        yield batch


def _choose(
    backend: Backend, queries: Sequence[Query], rows: Sequence[_Row], decoding: Decoding
) -> list[tuple[int, int, int]]:
    """Each row's next tokens, as (row, token, samples)."""
    logits, columns = _allowed_logits(backend, [queries[row.query].constraint for row in rows], rows)
    for index, row in enumerate(rows):
        query = queries[row.query]
        if (
            query.end_bonus
            and (column := columns.searchsorted(query.end)) < len(columns)
            and columns[column] == query.end
        ):
            logits.numpy()[index, column] += query.end_bonus(row.tokens)
    greedy = [index for index, row in enumerate(rows) if not row.samples]
    drawn = [index for index, row in enumerate(rows) if row.samples]
    choices = []
    if greedy:
        best = (logits[greedy] if drawn else logits).numpy().argmax(1)
        choices += [(index, token, 0) for index, token in zip(greedy, columns[best].tolist(), strict=True)]
    if drawn:
        # Chance is a function of the query and the tokens so far, not of the batch or its order.
        chance = [hash((queries[rows[index].query].seed, rows[index].tokens)) % 2**32 / 2**32 for index in drawn]
        counts = _share_out(logits[drawn], [rows[index].samples for index in drawn], chance, decoding)
        row_of, column_of = counts.nonzero()
        picked = zip(row_of.tolist(), columns[column_of].tolist(), counts[row_of, column_of].tolist(), strict=True)
        choices += [(drawn[row], token, int(samples)) for row, token, samples in picked]
    return sorted(choices)


def _allowed_logits(
    backend: Backend, constraints: Sequence[Constraint | None], rows: Sequence[_Row]
) -> tuple[Tensor, np.ndarray]:
    """The logits, and the token of each column. Under constraints only tokens that some row may use are scored."""
    allowed = [constraint(row.tokens) for constraint, row in zip(constraints, rows, strict=True) if constraint]
    if not allowed:
        logits = backend.logits(None)
        return logits, np.arange(logits.shape[1])
    distinct = {id(tokens): tokens for tokens in allowed}  # the samples of a prompt share one long list
    columns = np.flatnonzero(np.bincount(np.concatenate(list(distinct.values()))))
    column_of = np.empty(columns[-1] + 1, dtype=np.int64)
    column_of[columns] = np.arange(len(columns))
    bans = {key: np.ones(len(columns), dtype=bool) for key in distinct}
    for key, tokens in distinct.items():
        bans[key][column_of[tokens]] = False
    banned = torch.from_numpy(np.stack([bans[id(tokens)] for tokens in allowed]))
    return backend.logits(torch.from_numpy(columns)).masked_fill_(banned, -torch.inf), columns


def _share_out(logits: Tensor, samples: Sequence[int], chance: Sequence[float], decoding: Decoding) -> np.ndarray:
    """Systematic sampling: how many of each row's samples take each token. It is unbiased, with little variance."""
    weights = ((logits - logits.amax(1, keepdim=True)) / decoding.temperature).exp_()
    cumulative = weights.masked_fill_(weights < decoding.min_p, 0).cumsum(1, dtype=torch.float64).numpy()
    cumulative /= cumulative[:, -1:].copy()
    cumulative *= np.array(samples)[:, None]
    cumulative += np.array(chance)[:, None]
    return np.diff(cumulative.astype(np.int16), axis=1, prepend=np.int16(0))
