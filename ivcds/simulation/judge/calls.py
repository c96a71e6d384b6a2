"""An assistant's tool calls, whatever their shape."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

_READS_OR_UNDOES = re.compile(r"(?:get|list|find|search|look|query|check|read|fetch|delete|remove|cancel)", re.I)
_NAMES = ("name", "tool", "action", "type")


def deeds(calls: Sequence[Any]) -> list[str]:
    """The arguments of each call that changes something, as one line of text."""
    pairs = [call for call in calls if isinstance(call, list | tuple)]
    found = ["; ".join(_leaves([pair[1:] for pair in pairs]))] if pairs else []
    for call in calls:
        if isinstance(call, dict):
            body = call["function"] if isinstance(call.get("function"), dict) else call
            name = next((key for key in _NAMES if key in body), "")
            called = str(body.get(name, ""))
            if not _READS_OR_UNDOES.match(called) or "direction" in called.lower():
                found.append("; ".join(_leaves([value for key, value in body.items() if key not in (name, "id")])))
        elif isinstance(call, str) and not _READS_OR_UNDOES.match(call):
            found.append(call)
    return found


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, str) and value.startswith("{"):  # chat servers send their arguments as JSON text
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield str(value)
