"""The types that cross packages. A line of `dialogues.jsonl` is one `Dialogue`."""

from typing import Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, ConfigDict, Field

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)


class Action(NamedTuple):
    """A key and its value. A request is `("request", KEY)`, another act with no value `("act", NAME)`."""

    key: str
    value: str


type Actions = tuple[Action, ...]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Utterance(Record):
    text: str = ""
    actions: Actions | None = None  # None means unlabelled; () means that nothing was done


class Turn(Record):
    """The assistant speaks, then the driver. The first turn's assistant is usually silent."""

    assistant: Utterance = Utterance(actions=())
    driver: Utterance | None = None


class Goal(Record):
    constraints: Actions = ()
    requests: tuple[str, ...] = ()


class Scenario(Record):
    knowledge_base: tuple[dict[str, Any], ...] = ()
    goal: Goal = Goal()


class Outcome(Record):
    """How a simulated conversation ended."""

    success: bool


class Dialogue(Record):
    id: str
    split: Split
    turns: tuple[Turn, ...] = Field(min_length=1)
    profile: Actions = Field(
        default_factory=lambda fields: tuple(
            action for turn in fields["turns"] if turn.driver for action in turn.driver.actions or ()
        )
    )
    domain: str | None = None
    scenario: Scenario | None = None
    outcome: Outcome | None = None
