"""What an assistant is given, what it answers, and how it can fail."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TypedDict

from pydantic import BaseModel, ConfigDict, Field, ImportString, JsonValue, ValidationError

from ivcds.runtime.errors import UserError, explain
from ivcds.runtime.settings import Settings

MAX_TEXT_CHARACTERS = 20_000


class Message(TypedDict):
    role: str  # "user" is the driver
    content: str


class Prompt(TypedDict):
    """All that an assistant sees. The goal is not in it."""

    dialogue_id: str
    messages: list[Message]
    knowledge_base: list[dict[str, Any]]


class Reply(BaseModel):
    text: str = Field(max_length=MAX_TEXT_CHARACTERS)
    actions: list[JsonValue] | None = None  # tool calls; None means that the assistant doesn't report them


class BadReply(Exception):
    """Ends one dialogue, as a failure."""


class Unreachable(UserError):
    """Ends the run: no dialogue could go on."""


class Assistant(Settings, ABC):
    """The fields are the assistant's settings in `conf/assistant/`."""

    concurrency: int = Field(default=1, ge=1, le=1024)

    @abstractmethod
    async def reply(self, prompt: Prompt) -> Reply: ...

    def check(self) -> None:
        """Raises `Unreachable`, if that can be told before the driver is loaded."""

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Holds whatever the replies share, for the length of a run."""
        yield


class AssistantChoice(Settings):
    """The `assistant` config group. Every key but `class` is a setting of that class."""

    model_config = ConfigDict(extra="allow")

    kind: ImportString[type[Assistant]] = Field(alias="class")

    def build(self) -> Assistant:
        try:
            return self.kind.model_validate(self.model_extra)
        except ValidationError as error:
            raise UserError(f"config: assistant.{explain(error)}") from None


def checked_reply(text: Any, actions: Any) -> Reply:
    try:
        reply = Reply(text=text, actions=actions)
        reply.model_dump_json()  # refuses half of a surrogate pair, which no file could hold
    except ValidationError as error:
        raise BadReply(f"bad reply: {explain(error)}") from None
    except ValueError:
        raise BadReply("bad reply: not valid Unicode") from None
    if not reply.text.strip():
        raise BadReply("bad reply: the text is empty")
    return reply
