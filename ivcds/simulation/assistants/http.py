"""A server that speaks our JSON, or its own."""

import json
import uuid
from collections.abc import Mapping
from string import Template
from typing import Any

from pydantic import JsonValue, PrivateAttr, field_validator
from yarl import URL

from ivcds.simulation.assistants.base import BadReply, Prompt, Reply, checked_reply
from ivcds.simulation.assistants.server import ServerAssistant, at_path

_PLACEHOLDERS = ("text", "messages", "dialogue_id", "session_id", "knowledge_base")


class HttpAssistant(ServerAssistant):
    request: JsonValue = None
    text_path: str = "text"
    actions_path: str = "actions"
    _run_id: str = PrivateAttr(default_factory=lambda: uuid.uuid4().hex[:8])

    @field_validator("request")
    @classmethod
    def _says_something(cls, request: JsonValue) -> JsonValue:
        request = json.loads(request) if isinstance(request, str) else request
        used = set(Template(json.dumps(request)).get_identifiers())
        if unknown := used - {*_PLACEHOLDERS}:
            raise ValueError(f"${min(unknown)} is none of ${', $'.join(_PLACEHOLDERS)}")
        if request is not None and not used & {"text", "messages"}:
            raise ValueError("has neither $text nor $messages; in a shell, put it in single quotes")
        return request

    async def reply(self, prompt: Prompt) -> Reply:
        # Dialogue ids repeat from run to run, which would confuse a server that keeps each conversation's state.
        extras = {"text": prompt["messages"][-1]["content"], "session_id": f"{self._run_id}-{prompt['dialogue_id']}"}
        body = prompt if self.request is None else _filled(self.request, {**prompt, **extras})
        answer = await self.post(URL(self.url), body)
        text = at_path(answer, self.text_path)
        if text is None:
            keys = f"; its keys are {', '.join(answer)[:100]}" if isinstance(answer, dict) and answer else ""
            raise BadReply(f"the reply has nothing at assistant.text_path={self.text_path}{keys}")
        return checked_reply(text, at_path(answer, self.actions_path))


def _filled(template: JsonValue, values: Mapping[str, Any]) -> Any:
    """Placeholders are replaced in the parsed template, so the driver's words can never change its shape."""
    match template:
        case dict():
            return {key: _filled(item, values) for key, item in template.items()}
        case list():
            return [_filled(item, values) for item in template]
        case str() if template.startswith("$") and template[1:] in values:
            return values[template[1:]]
        case str() if "$" in template:
            texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in values.items()}
            return Template(template).safe_substitute(texts)
    return template
