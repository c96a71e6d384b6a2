"""The driver: a model that understands and speaks, around a goal state that decides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from random import Random
from typing import Self

from ivcds.dialogue import Action, Actions, Goal, Stop, Turn, Utterance
from ivcds.domains import require_domain
from ivcds.domains.base import DONE, THANKS, actions_of, goal_of
from ivcds.domains.cues import own_sentences
from ivcds.models.interface import Decoding, Hardware
from ivcds.models.storage import Card, Trained, load_model
from ivcds.prompts import Request, Task
from ivcds.runtime.errors import UserError
from ivcds.simulation.state import GoalState, Manner, Move
from ivcds.simulation.understanding import passages, understand
from ivcds.simulation.wording import is_faithful, plain_wording, with_lead
from ivcds.values import canonical

_SECOND_TRIES = 4  # samples drawn when the first wording is not faithful
_TURNS_REMEMBERED = 4
_LONGEST_ANSWER = 60  # tokens


@dataclass(frozen=True)
class DriverTurn:
    text: str
    actions: Actions
    understood: Actions  # what the driver took the assistant to have said
    stop: Stop | None = None
    plain: bool = False  # a template stood in for the model's wording

    @property
    def done(self) -> bool:
        return self.stop is not None


def untrained_keys(card: Card, goal: Goal) -> set[str]:
    """The keys of a goal that a model never met. "Find a bakery" and "will it rain?" need no request."""
    keys = {key for key, _ in goal.constraints}
    keys |= {"request"} if {*goal.requests} - {"poi", "weather_attribute"} else set()
    return keys - {*card.prompt_format.keys}


class Conversation:
    def __init__(self, driver: Driver, goal: Goal, seed: int | str) -> None:
        self.driver, self.goal, self.domain = driver, goal, require_domain(goal)
        self.random = Random(seed)
        self.state = GoalState(goal, self.domain, driver.patience, self.random)
        self.turns: list[Turn] = []
        self.wordings: set[str] = set()
        self.done = False

    def reply(self, text: str, *, acted: bool = False) -> DriverTurn:
        """The driver's answer to the assistant's words. The first call opens the conversation, whatever it is given.

        `acted` says that the assistant set a route or a reminder, which a driver would see on the car's screen.
        """
        return self.driver.reply_all([(self, text, acted)])[0]

    @property
    def said(self) -> list[str]:
        return [turn.driver.text for turn in self.turns if turn.driver]


@dataclass
class _Step:
    """One conversation's way through a turn."""

    conversation: Conversation
    text: str
    acted: bool
    read: list[Utterance] = field(default_factory=list)  # the reply's passages, with the model's labels
    understood: Actions = ()
    move: Move = field(default_factory=lambda: Move(()))
    wording: str = ""


class Driver:
    def __init__(self, trained: Trained, patience: int = 3, decoding: Decoding | None = None) -> None:
        self.model, self.card, self.patience = trained.model, trained.card, patience
        # Whatever the search, a value that the driver understands must be a stretch of the assistant's words.
        self.decoding = (decoding or Decoding()).model_copy(update={"constrained": True})
        self.decoding = self.decoding.model_copy(update={"max_new_tokens": _LONGEST_ANSWER})
        self.resampling = Decoding(constrained=True, wording="sample", min_p=0.05, max_new_tokens=_LONGEST_ANSWER)

    @classmethod
    def load(
        cls, run: str | Path, *, patience: int = 3, decoding: Decoding | None = None, hardware: Hardware | None = None
    ) -> Self:
        """`patience` is the number of unhelpful replies that the driver puts up with."""
        return cls(load_model(Path(run).expanduser(), hardware), patience, decoding)

    def start(self, goal: Goal | Iterable[tuple[str, str]], seed: int | str = 0) -> Conversation:
        """A conversation for a goal, or for a profile such as `[("poi_type", "bakery"), ("request", "address")]`."""
        return Conversation(self, goal if isinstance(goal, Goal) else goal_of(Action(*each) for each in goal), seed)

    def reply_all(self, replies: Sequence[tuple[Conversation, str, bool]]) -> list[DriverTurn]:
        """A turn of each of many conversations, with the model's work in batches."""
        if any(conversation.done for conversation, *_ in replies):
            raise UserError("the driver has left this conversation; start another")
        steps = [_Step(*reply) for reply in replies]
        self._understand([step for step in steps if step.conversation.turns])
        for step in steps:
            state = step.conversation.state
            step.move = state.respond(step.understood, step.text) if step.conversation.turns else state.open()
        self._word([step for step in steps if step.move.actions], self.decoding, tries=1)
        self._word([step for step in steps if step.move.actions and not step.wording], self.resampling, _SECOND_TRIES)
        return [self._finish(step) for step in steps]

    def _understand(self, steps: list[_Step]) -> None:
        own = [own_sentences(step.text, step.conversation.said) for step in steps]
        pieces = [passages(sentences) for sentences in own]
        requests = [
            self._request("nlu", step.conversation, Utterance(text=text))
            for step, texts in zip(steps, pieces, strict=True)
            for text in texts
        ]
        predictions = iter(self.model.predict(requests, self.decoding) if requests else ())
        for step, sentences, texts in zip(steps, own, pieces, strict=True):
            step.read = [Utterance(text=text, actions=next(predictions).actions) for text in texts]
            predicted = tuple(action for passage in step.read for action in passage.actions or ())
            step.understood = understand(sentences, predicted, step.conversation.domain)
            step.understood += (DONE,) if step.acted and DONE not in step.understood else ()

    def _word(self, steps: list[_Step], decoding: Decoding, tries: int) -> None:
        requests = []
        for step in steps:
            conversation, move = step.conversation, step.move
            # A rephrasing is worded as an opening, so that it comes out as a whole request.
            heard = step.read[-1] if step.read and move.manner is not Manner.REPHRASE else Utterance(actions=())
            request = replace(self._request("nlg", conversation, heard), driver_actions=self._known(move.actions))
            requests += [replace(request, seed=conversation.random.getrandbits(32)) for _ in range(tries)]
        predictions = iter(self.model.predict(requests, decoding) if requests else ())
        for step in steps:
            conversation = step.conversation
            texts = [prediction.text.strip() for prediction in islice(predictions, tries)]
            fresh = (text for text in texts if canonical(text) not in conversation.wordings)
            faithful = (text for text in fresh if is_faithful(text, step.move, conversation.goal, conversation.domain))
            step.wording = next(faithful, "")

    def _request(self, task: Task, conversation: Conversation, heard: Utterance) -> Request:
        if not (self.card.ablation.history or self.card.ablation.profile):
            return Request(task, heard)
        history = tuple(
            Turn(assistant=self._brief(turn.assistant), driver=turn.driver and self._brief(turn.driver))
            for turn in conversation.turns[-_TURNS_REMEMBERED:]
        )
        profile = self._known((*actions_of(conversation.goal), THANKS))
        return Request(task, heard, None, profile, history).ablated(self.card.ablation)

    def _brief(self, said: Utterance) -> Utterance:
        return Utterance(text="".join(passages([said.text])), actions=self._known(said.actions or ())[:12])

    def _known(self, actions: Actions) -> Actions:
        return tuple(action for action in actions if action.key in self.card.prompt_format.keys)

    def _finish(self, step: _Step) -> DriverTurn:
        conversation, move = step.conversation, step.move
        plain = bool(move.actions) and not step.wording
        if plain:
            step.wording = plain_wording(move.actions, conversation.domain, conversation.random, conversation.wordings)
        conversation.wordings.add(canonical(step.wording))
        text = with_lead(step.wording, move.manner, conversation.random, "".join(conversation.said[-1:]))
        actions = move.actions if move.manner is Manner.PLAIN else (*move.actions, Action("act", move.manner.value))
        heard = Utterance(text=step.text, actions=step.understood)
        conversation.turns.append(Turn(assistant=heard, driver=Utterance(text=text, actions=actions)))
        conversation.done = move.stop is not None
        return DriverTurn(text, actions, step.understood, move.stop, plain)
