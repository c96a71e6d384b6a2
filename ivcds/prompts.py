"""The one place that turns a dialogue into segments, and generated text back into actions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple, Self, get_args

from ivcds.dialogue import Action, Actions, Dialogue, Turn, Utterance
from ivcds.runtime.settings import Settings
from ivcds.values import locate

Task = Literal["nlu", "pol", "nlg"]
TASKS: tuple[Task, ...] = get_args(Task)
# Driver profile, assistant utterance, assistant actions, driver actions, driver utterance.
Kind = Literal["dp", "au", "aa", "da", "du"]
KINDS: tuple[Kind, ...] = get_args(Kind)
ANSWER_KIND: dict[Task, Kind] = {"nlu": "aa", "pol": "da", "nlg": "du"}

_VALUELESS_KEYS = ("request", "act")
_LEARNABLE = 3  # how often training must show a label that is not in the words before a model is taught it


class Ablation(Settings):
    history: bool = True
    profile: bool = True


@dataclass(frozen=True, slots=True)
class Request:
    """What a model may see for one task. It never holds the answer."""

    task: Task
    assistant: Utterance  # NLU reads only its text
    driver_actions: Actions | None = None  # what NLG puts into words
    profile: Actions | None = None  # None when the profile is off
    history: tuple[Turn, ...] = ()
    seed: int = 0  # sampling depends on this and the prompt alone

    def ablated(self, ablation: Ablation) -> Self:
        return replace(
            self, history=self.history if ablation.history else (), profile=self.profile if ablation.profile else None
        )

    def unsaid(self) -> Actions:
        """The items of the profile that the history does not show being said, in order."""
        said = Counter(action for turn in self.history if turn.driver for action in turn.driver.actions or ())
        remaining = []
        for action in self.profile or ():
            said[action] -= 1
            if said[action] < 0:
                remaining.append(action)
        return tuple(remaining)


@dataclass(frozen=True, slots=True)
class Prediction:
    text: str = ""  # from NLG
    actions: Actions = ()  # from NLU and POL


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    turn: int
    domain: str | None
    request: Request
    reference: Prediction


def examples(dialogue: Dialogue, ablation: Ablation) -> Iterator[Example]:
    """Every prompt of a dialogue that has an answer, with the gold history and the gold upstream actions."""
    for index, turn in enumerate(dialogue.turns):
        asked: list[tuple[Task, Utterance, Actions | None, Prediction]] = []
        if turn.assistant.actions is not None and (index or turn.assistant.text):
            asked.append(("nlu", Utterance(text=turn.assistant.text), None, Prediction(actions=turn.assistant.actions)))
        if turn.driver and turn.driver.actions is not None:
            asked.append(("pol", turn.assistant, None, Prediction(actions=turn.driver.actions)))
        if turn.driver:
            asked.append(("nlg", turn.assistant, turn.driver.actions, Prediction(text=turn.driver.text)))
        for task, assistant, driver_actions, reference in asked:
            request = Request(task, assistant, driver_actions, dialogue.profile, dialogue.turns[:index])
            yield Example(dialogue.id, index, dialogue.domain, request.ablated(ablation), reference)


class Segment(NamedTuple):
    kind: Kind
    content: str | Actions


class PromptStyle(Settings):
    start_markers: bool = True  # each segment's end marker already tells which comes next
    spoken_labels: bool = False  # give the assistant's actions in the order and spelling of its words


class PromptFormat(PromptStyle):
    """A style, and what it took from the training split. It is saved with the weights."""

    keys: tuple[str, ...]
    implied: Actions = ()  # assistant actions that need not stand in the words

    @classmethod
    def learn(cls, style: PromptStyle, dialogues: Sequence[Dialogue]) -> Self:
        turns = [turn for dialogue in dialogues for turn in dialogue.turns]
        labels = [side.actions or () for turn in turns for side in (turn.assistant, turn.driver) if side]
        keys = {key for actions in [*labels, *(dialogue.profile for dialogue in dialogues)] for key, _ in actions}
        unspoken = Counter(
            action
            for turn in turns
            for action in turn.assistant.actions or ()
            if action.key in _VALUELESS_KEYS or not locate(turn.assistant.text, action.value)
        )
        implied = [action for action, n in unspoken.items() if n >= _LEARNABLE or action.key in _VALUELESS_KEYS]
        return cls(**style.model_dump(), keys=tuple(sorted(keys)), implied=tuple(sorted(implied)))

    def segments(self, request: Request) -> list[Segment]:
        """The prompt. The answer's segment comes next."""
        prompt = [] if request.profile is None else [Segment("dp", request.profile)]
        for turn in request.history:
            prompt += self._turn(turn.assistant, turn.driver or Utterance())
        current = self._turn(request.assistant, Utterance(actions=request.driver_actions))
        return prompt + current[: TASKS.index(request.task) + 1]

    def answer(self, example: Example) -> Segment:
        """What training teaches as the answer."""
        request, reference = example.request, example.reference
        if request.task == "nlu":
            return Segment("aa", self._assistant_actions(request.assistant.text, reference.actions))
        return Segment("da", reference.actions) if request.task == "pol" else Segment("du", reference.text)

    def _turn(self, assistant: Utterance, driver: Utterance) -> list[Segment]:
        return [
            Segment("au", assistant.text),
            Segment("aa", self._assistant_actions(assistant.text, assistant.actions or ())),
            Segment("da", driver.actions or ()),
            Segment("du", driver.text),
        ]

    def _assistant_actions(self, text: str, actions: Actions) -> Actions:
        return _as_spoken(text, actions, self.implied) if self.spoken_labels else actions


@lru_cache(maxsize=4096)
def _as_spoken(text: str, actions: Actions, implied: Actions) -> Actions:
    """Scores ignore order and case, so this loses nothing, and it makes NLU a copy from left to right."""
    placed = []
    for action in actions:
        if action.key not in _VALUELESS_KEYS and (span := locate(text, action.value)):
            placed.append((span.start, Action(action.key, text[span])))
        elif action in implied:
            placed.append((len(text), action))
    return tuple(action for _, action in sorted(placed))


def spoken_values(actions: Actions) -> list[str]:
    """The values that a wording of these actions should hold."""
    return [value for key, value in actions if key not in (*_VALUELESS_KEYS, "greeting")]


def to_actions(keyed_texts: Iterable[tuple[str, str]]) -> Actions:
    """Each generated key with the text that followed it. A key with no value is dropped."""
    return tuple(Action(key, text.strip()) for key, text in keyed_texts if text.strip())


def parse_actions(text: str) -> Actions:
    """Read `[key] value [key] value`, as the paper's released outputs spell actions."""
    _, *parts = re.split(r"\[(\w+)\]", text)
    return to_actions(zip(parts[::2], parts[1::2], strict=True))


def as_text(answer: Actions | str) -> str:
    return answer if isinstance(answer, str) else " ".join(f"[{key}] {value}" for key, value in answer)
