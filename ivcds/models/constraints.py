"""Which tokens may come next. They depend on the ablated request and the training split, and on nothing else."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Self

import numpy as np

from ivcds.dialogue import Dialogue
from ivcds.models.codec import Codec, Tokens
from ivcds.models.search import Constraint
from ivcds.prompts import ANSWER_KIND, Ablation, Request, examples
from ivcds.runtime.settings import Settings

_LONGEST_VALUE = 32  # tokens
_WORD_AFTER_PUNCTUATION = re.compile(r"(?<=[^\w\s])\w")


class Habits(Settings):
    """What the training split shows of drivers."""

    vocabulary: tuple[int, ...]
    keep_to_profile: bool  # false where profiles leave out much of what drivers do
    keep_its_order: bool  # true where a profile is a script, whose items are said one after another

    @classmethod
    def learn(cls, codec: Codec, dialogues: Sequence[Dialogue]) -> Self:
        spoken = [(turn.driver, dialogue.profile) for dialogue in dialogues for turn in dialogue.turns if turn.driver]
        texts = {text for said, _ in spoken for text in (said.text, *(value for _, value in said.actions or ()))}
        in_profile = [action in profile for said, profile in spoken for action in said.actions or ()]
        vocabulary = tuple(sorted(set(chain.from_iterable(map(codec.text, texts)))))
        decisions = (e for dialogue in dialogues for e in examples(dialogue, Ablation()) if e.request.task == "pol")
        in_order = [e.request.unsaid()[: len(e.reference.actions)] == e.reference.actions for e in decisions]
        return cls(vocabulary=vocabulary, keep_to_profile=_nearly_all(in_profile), keep_its_order=_nearly_all(in_order))


class Constraints:
    def __init__(self, codec: Codec, habits: Habits) -> None:
        self.codec, self.habits = codec, habits
        self.keys = frozenset(codec.key_ids.values())
        self.vocabulary = np.array(habits.vocabulary, dtype=np.int64)
        self.implied = [codec.action(action) for action in codec.format.implied]
        self.token_ids = codec.tokenizer.get_vocab()
        self.stems = cache(self._stems)

    def of(self, request: Request) -> Constraint:
        end = self.codec.end[ANSWER_KIND[request.task]]
        if request.task == "nlu":
            return self._spans(request.assistant.text, end)
        if request.task == "pol" and request.profile is not None and self.habits.keep_to_profile:
            items = [self.codec.action(action) for action in request.unsaid() if action.key in self.codec.key_ids]
            knows_its_place = request.history or not request.assistant.text  # not so with history off
            if self.habits.keep_its_order and knows_its_place:
                return self._script(tuple(chain.from_iterable(items)), end)
            return self._items(Counter(items), end)
        words = self._words(request)
        closers = _array([*self.keys, end] if request.task == "pol" else [end])
        either = np.concatenate([words, closers])
        if request.task == "nlg":
            return lambda tokens: either if tokens else words
        return lambda tokens: closers if not tokens else words if tokens[-1] in self.keys else either

    def _split(self, tokens: Tokens) -> list[Tokens]:
        starts = [index for index, token in enumerate(tokens) if token in self.keys]
        return [tokens[a:b] for a, b in zip(starts, [*starts[1:], len(tokens)], strict=False)]

    def _script(self, script: Tokens, end: int) -> Constraint:
        """The items in their order, stopping between any two."""

        def allowed(tokens: Tokens) -> np.ndarray:
            following = script[len(tokens)] if len(tokens) < len(script) else end
            return _array([following, end] if following in self.keys else [following])

        return allowed

    def _items(self, items: Counter[Tokens], end: int) -> Constraint:
        """Whole items, each as often as it is on offer, in any order."""

        def allowed(tokens: Tokens) -> np.ndarray:
            *done, current = self._split(tokens) or [()]
            left = items - Counter(done)
            following = _continuations(left, current)
            if not current or current in left:
                following += [end, *(item[0] for item in left - Counter([current]))]
            return _array(following)

        return allowed

    def _spans(self, text: str, end: int) -> Constraint:
        """Any key with a stretch of the text, or an action that training showed need not be in the words."""
        whole = self.codec.text(text)
        spans = [whole[start : start + _LONGEST_VALUE] for start in range(len(whole))]
        # A word after a bracket or an asterisk is tokenised differently from the same word as a value.
        for word in _WORD_AFTER_PUNCTUATION.finditer(text):
            spans.append(self.codec.text(text[word.start() : word.start() + 4 * _LONGEST_VALUE]))
        closers = [end, *(self.keys if spans else (item[0] for item in self.implied))]

        def allowed(tokens: Tokens) -> np.ndarray:
            if not tokens:
                return _array(closers)
            current = self._split(tokens)[-1]
            copied = _continuations(spans, current[1:])
            implied = _continuations(self.implied, current)
            may_close = len(current) > 1 and (copied or not implied or current in self.implied)
            return _array(chain(copied, *map(self.stems, copied), implied, closers if may_close else ()))

        return allowed

    def _stems(self, token: int) -> list[int]:
        """Tokens that begin this one, since a label may say `Ave` where the words say `Avenue`."""
        piece = self.codec.tokenizer.convert_ids_to_tokens(token)
        return [self.token_ids[piece[:length]] for length in range(3, len(piece)) if piece[:length] in self.token_ids]

    def _words(self, request: Request) -> np.ndarray:
        """What drivers said in training, and what this prompt brings, however it may be capitalised."""
        values = [value for _, value in (*(request.driver_actions or ()), *(request.profile or ()))]
        texts = [request.assistant.text, *(form for value in values for form in (value, value.lower(), value.title()))]
        return np.concatenate([self.vocabulary, _array(chain.from_iterable(map(self.codec.text, texts)))])


def _nearly_all(cases: Sequence[bool]) -> bool:
    return sum(cases) >= 0.98 * len(cases)


def _continuations(sequences: Iterable[Tokens], prefix: Tokens) -> list[int]:
    length = len(prefix)
    return [sequence[length] for sequence in sequences if len(sequence) > length and sequence[:length] == prefix]


def _array(tokens: Iterable[int]) -> np.ndarray:
    return np.fromiter(tokens, dtype=np.int64)
