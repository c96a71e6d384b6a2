"""A user's Python function as the assistant."""

import asyncio
import copy
import inspect
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any

from pydantic import Field

from ivcds.runtime.errors import UserError
from ivcds.runtime.functions import load_function
from ivcds.simulation.assistants.base import Assistant, BadReply, Prompt, Reply, checked_reply


class PythonAssistant(Assistant):
    function: str
    timeout: float = Field(default=60, gt=0)
    _call: Callable[[Prompt], Any]

    def model_post_init(self, context: Any) -> None:
        self._call = _adapted(load_function("assistant.function", self.function), self.function)

    async def reply(self, prompt: Prompt) -> Reply:
        try:
            async with asyncio.timeout(self.timeout) as deadline:
                # A copy, so that a function that edits its arguments cannot change what it is judged against.
                answer = await _in_thread(partial(self._call, copy.deepcopy(prompt)))
                answer = await answer if inspect.isawaitable(answer) else answer
        except Exception as error:
            cause = f"no reply within {self.timeout:g} s" if deadline.expired() else f"{type(error).__name__}: {error}"
            raise BadReply(cause) from None
        if isinstance(answer, Mapping):
            return checked_reply(answer.get("text"), answer.get("actions"))
        return checked_reply(answer, None)


def _adapted(function: Callable[..., Any], name: str) -> Callable[[Prompt], Any]:
    """The function gets the fields that it names, or all of them as one dict if it names none."""
    signature = inspect.signature(function)
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values())
    fields = [field for field in Prompt.__annotations__ if takes_any or field in signature.parameters]
    try:
        signature.bind(**dict.fromkeys(fields)) if fields else signature.bind(None)
    except TypeError as error:
        known = ", ".join(Prompt.__annotations__)
        raise UserError(f"assistant.function={name}: {error}; it can take {known}") from None
    if not fields:
        return function
    return lambda prompt: function(**{field: value for field, value in prompt.items() if field in fields})


async def _in_thread(call: Callable[[], Any]) -> Any:
    """Like `asyncio.to_thread`, but a call that never returns doesn't keep the process alive."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except (SystemExit, StopIteration) as error:  # neither can pass through a coroutine
            future.set_exception(RuntimeError(repr(error)))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)
