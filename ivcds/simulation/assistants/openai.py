"""Any server that speaks OpenAI's chat completions."""

import json

from pydantic import JsonValue
from yarl import URL

from ivcds.runtime.errors import UserError
from ivcds.simulation.assistants.base import BadReply, Prompt, Reply, checked_reply
from ivcds.simulation.assistants.server import ServerAssistant, at_path

_OPENAI, _OPENAI_KEY = "api.openai.com", "OPENAI_API_KEY"


class ChatAssistant(ServerAssistant):
    model: str
    system: str
    options: dict[str, JsonValue] | None = None

    def token_variable(self) -> str | None:
        url = URL(self.url)
        if url.scheme == "https" and url.host == _OPENAI:
            return self.token_env or _OPENAI_KEY
        if _OPENAI_KEY in (self.token_env, *(self.headers_env or {}).values()):
            raise UserError(f"{_OPENAI_KEY} goes to {_OPENAI} alone; put this server's key in a variable of its own")
        return self.token_env

    async def reply(self, prompt: Prompt) -> Reply:
        rows = "\n".join(json.dumps(row, ensure_ascii=False) for row in prompt["knowledge_base"])
        system = {"role": "system", "content": f"{self.system}\n\nKnowledge base:\n{rows or '(empty)'}"}
        url = URL(self.url)
        path = url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        body: dict[str, object] = {
            **(self.options or {}),
            "model": self.model,
            "messages": [system, *prompt["messages"]],
        }
        text = at_path(await self.post(url.with_path(path, keep_query=True), body), "choices.0.message.content")
        if text is None:
            raise BadReply("the reply has nothing at choices.0.message.content")
        return checked_reply(text, None)
