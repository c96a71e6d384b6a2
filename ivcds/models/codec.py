"""Segments to token ids and back. Markers go in by id, so nothing that a person writes can act as one."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from ivcds.dialogue import Action
from ivcds.prompts import ANSWER_KIND, KINDS, Prediction, PromptFormat, Request, Segment, Task, to_actions
from ivcds.runtime.errors import UserError

type Tokens = tuple[int, ...]

_SEGMENTS_PER_TURN = 4
_MARKERS = [f"[{edge}{kind}]" for kind in KINDS for edge in ("so", "eo")]


class TooLong(UserError):
    """The profile and the current turn alone don't fit the model's context."""


def key_token(key: str) -> str:
    return f"[{key} key]" if f"[{key}]" in _MARKERS else f"[{key}]"


def added_tokens(prompt_format: PromptFormat) -> list[str]:
    return _MARKERS + [key_token(key) for key in prompt_format.keys]


class Codec:
    def __init__(self, tokenizer: Any, prompt_format: PromptFormat, context: int) -> None:
        self.tokenizer = tokenizer
        self.format = prompt_format
        self.context = context
        to_id = tokenizer.convert_tokens_to_ids
        self.start = {kind: to_id(f"[so{kind}]") for kind in KINDS}
        self.end = {kind: to_id(f"[eo{kind}]") for kind in KINDS}
        self.key_ids: dict[str, int] = {key: to_id(key_token(key)) for key in prompt_format.keys}
        self._keys = {token: key for key, token in self.key_ids.items()}
        self._markers = {*self.start.values(), *self.end.values()}
        self.text = lru_cache(maxsize=2**15)(self._text)
        self._spaces_underscores = " _ " in tokenizer.decode(self.text("poi_type"))  # as BERT's does

    def _text(self, text: str) -> Tokens:
        if not text:
            return ()
        # The space gives a value the tokens that it has inside a sentence, so it can be copied.
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return tuple(self.tokenizer.encode(f" {text}", **options))

    def action(self, action: Action) -> Tokens:
        # A key that training never saw has no token, and is read as words.
        key = (self.key_ids[action.key],) if action.key in self.key_ids else self.text(f"[{action.key}]")
        return key + self.text(action.value)

    def body(self, segment: Segment) -> Tokens:
        """A segment's content and its end marker."""
        content = segment.content
        tokens = self.text(content) if isinstance(content, str) else chain.from_iterable(map(self.action, content))
        return (*tokens, self.end[segment.kind])

    def prompt(self, request: Request, room: int) -> tuple[Tokens, int]:
        """The prompt, leaving `room` for the answer, and how many of its oldest turns had to go."""
        segments = self.format.segments(request)
        marked = self.format.start_markers
        parts = [(self.start[segment.kind],) * marked + self.body(segment) for segment in segments]
        # The first position soaks up attention, so it holds a marker in either style.
        opening = (self.start[segments[0].kind],) * (not marked)
        closing = (self.start[ANSWER_KIND[request.task]],) * marked
        excess = sum(map(len, parts)) + 1 + room - self.context
        oldest, dropped = int(request.profile is not None), 0
        while excess > 0:
            if dropped == len(request.history):
                raise TooLong(f"the profile and this turn are {excess} tokens more than the model's {self.context}")
            excess -= sum(map(len, parts[oldest : oldest + _SEGMENTS_PER_TURN]))
            del parts[oldest : oldest + _SEGMENTS_PER_TURN]
            dropped += 1
        return (*opening, *chain.from_iterable(parts), *closing), dropped

    def prediction(self, task: Task, tokens: Sequence[int]) -> Prediction:
        if task == "nlg":
            return Prediction(text=self._decode(tokens).strip())
        starts = [index for index, token in enumerate(tokens) if token in self._keys]
        spans = zip(starts, [*starts[1:], len(tokens)], strict=False)
        return Prediction(
            actions=to_actions((self._keys[tokens[a]], self._decode(tokens[a + 1 : b])) for a, b in spans)
        )

    def _decode(self, tokens: Sequence[int]) -> str:
        words = [token for token in tokens if token not in self._markers and token not in self._keys]
        text = self.tokenizer.decode(words, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return text.replace(" _ ", "_") if self._spaces_underscores else text
