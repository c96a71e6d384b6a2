"""The types that cross packages. A line of `dialogues.jsonl` is one `Dialogue`."""

from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)
MAX_TURNS = 500


def split_named(name: Any) -> Any:
    if not isinstance(name, str):
        return name
    name = name.strip().lower()
    return {"dev": "validation", "val": "validation", "valid": "validation", "training": "train", "": None}.get(
        name, name
    )


class Action(NamedTuple):
    """A key and its value. A request is `("request", KEY)`, another act with no value `("act", NAME)`."""

    key: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
    value: str


type Actions = tuple[Action, ...]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Utterance(Record):
    text: str = ""
    actions: Actions | None = None  # None means unlabelled; () means that nothing was done


_SILENCE = Utterance(text="", actions=())


class Turn(Record):
    """The assistant speaks, then the driver. The first turn's assistant is usually silent."""

    assistant: Annotated[Utterance, BeforeValidator(lambda said: _SILENCE if said is None else said)] = _SILENCE
    driver: Utterance | None = None


class Goal(Record):
    constraints: Actions = ()
    requests: tuple[str, ...] = ()


class Scenario(Record):
    knowledge_base: tuple[dict[str, Any], ...] = ()
    goal: Goal = Goal()


class Stop(StrEnum):
    """Why a conversation ended, as the driver saw it."""

    SERVED = "served"
    REFUSED = "refused"
    GAVE_UP = "gave up"
    ERROR = "assistant error"


class Outcome(Record):
    """How a simulated conversation ended."""

    success: bool
    reason: str = ""  # one of a few, so that failures can be counted
    detail: str = ""
    kind: str = ""  # the kind of request
    possible: bool = True
    verified: bool | None = None  # a route or reminder: True if a tool call showed it, False if it was only claimed
    wrong_values: Actions = ()
    grounded: bool | None = None  # whether the assistant named anything in the knowledge base; None if it needn't
    stop: Stop = Stop.SERVED
    error: str | None = None
    calls: tuple[Any, ...] | None = None  # the assistant's tool calls; None if no reply carried any field for them
    reply_seconds: tuple[float, ...] = ()
    slips: tuple[str, ...] = ()  # the driver's own faults
    values_meant: int = 0
    values_said: int = 0
    plain_turns: int = 0  # turns in which a template stood in for the model's wording
    scenario_id: str = ""
    trial: int = 0


class Dialogue(Record):
    id: str
    split: Annotated[Split | None, BeforeValidator(split_named)] = None
    turns: tuple[Turn, ...] = Field(min_length=1, max_length=MAX_TURNS)
    profile: Actions = Field(
        default_factory=lambda fields: tuple(
            action for turn in fields["turns"] if turn.driver for action in turn.driver.actions or ()
        )
    )
    domain: str | None = None
    scenario: Scenario | None = None
    outcome: Outcome | None = None
