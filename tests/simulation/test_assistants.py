import socket
import threading
from functools import partial
from itertools import count

import pytest
import tenacity
from pydantic import ValidationError

from ivcds.runtime.errors import UserError
from ivcds.simulation.assistants.base import Unreachable
from ivcds.simulation.assistants.http import HttpAssistant
from ivcds.simulation.assistants.openai import ChatAssistant
from ivcds.simulation.assistants.python import PythonAssistant
from ivcds.simulation.assistants.rules import RulesAssistant


def right(prompt):
    return RulesAssistant().answer(prompt).text


def successes(dialogues):
    return [dialogue.outcome.success for dialogue in dialogues]


def test_a_server_with_its_own_json_and_a_token(simulate, serve, monkeypatch):
    monkeypatch.setenv("CAR_TOKEN", "sesame")

    def respond(request):
        if request.headers["Authorization"] != "Bearer sesame":
            return 401, {}, {}
        body = request.json["in"]
        assert body["last"] == f"> {body['chat'][-1]['content']}"
        return {"out": [{"say": right({"dialogue_id": "", "messages": body["chat"], "knowledge_base": body["rows"]})}]}

    template = {"in": {"last": "> $text", "chat": "$messages", "rows": "$knowledge_base"}}
    settings = {"url": serve(respond), "request": template, "text_path": "out.0.say"}
    dialogues = simulate(HttpAssistant(**settings, token_env="CAR_TOKEN"), count=30)
    assert successes(dialogues) == successes(simulate(RulesAssistant(), count=30))
    assert {dialogue.outcome.verified for dialogue in dialogues} == {None, False}
    with pytest.raises(Unreachable, match="HTTP 401"):
        simulate(HttpAssistant(**settings))


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        ((500, b"oops", {}), "HTTP 500: oops (after 2 attempts)"),
        ((429, b"", {"Retry-After": "3600"}), "longer than assistant.max_wait"),
        ((200, b"{not json", {}), "not JSON"),
        ((200, b'{"text": "\\ud800"}', {}), "not JSON"),
        ((200, b"x" * 2_000_000, {}), "over the limit"),
        ((200, b"{", {"Content-Length": "99"}), "the connection broke"),
        ({"reply": "hello"}, "nothing at assistant.text_path=text; its keys are reply"),
        ({"text": 5}, "bad reply: text"),
        ({"text": " "}, "empty"),
        (None, "no reply within 1 s"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_ends_one_dialogue_only(simulate, serve, answer, error):
    victim, over = simulate(RulesAssistant(), count=6)[0].id, threading.Event()

    def respond(request):
        if request.json["dialogue_id"] != victim:
            return {"text": right(request.json)}
        return answer or over.wait(30)

    first, *others = simulate(HttpAssistant(url=serve(respond), retries=1, timeout=60 if answer else 1), count=6)
    over.set()
    assert error in first.outcome.error and not first.outcome.success
    assert all(successes(others))


def test_retry_after_is_waited_for(simulate, serve, monkeypatch):
    attempts, waits = count(), []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(tenacity, "AsyncRetrying", partial(tenacity.AsyncRetrying, sleep=sleep))
    url = serve(lambda request: {"text": right(request.json)} if next(attempts) else (429, b"", {"Retry-After": "42"}))
    assert all(successes(simulate(HttpAssistant(url=url), count=1))) and waits == [42]


def test_a_slow_reply_holds_up_no_other(simulate, serve):
    slow, finished, others_done = simulate(RulesAssistant(), count=10)[0].id, [], threading.Event()

    class Finished(list):
        def append(self, dialogue):
            finished.append(dialogue.id)
            if len(finished) == 9:
                others_done.set()

    def respond(request):
        if request.json["dialogue_id"] == slow:
            others_done.wait(30)
        return {"text": right(request.json)}

    simulate(HttpAssistant(url=serve(respond), concurrency=2), count=10, into=Finished())
    assert finished[-1] == slow


def test_a_closed_port_stops_the_run(simulate):
    with socket.socket() as bound:  # ours, and not listening
        bound.bind(("127.0.0.1", 0))
        assistant = HttpAssistant(url=f"http://127.0.0.1:{bound.getsockname()[1]}/?key=sesame-key")
        for attempt in (assistant.check, lambda: simulate(assistant)):
            with pytest.raises(Unreachable, match="refused") as error:
                attempt()
            assert "sesame" not in str(error.value)


def test_a_chat_server_gets_the_knowledge_base_and_not_openais_key(simulate, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    seen = []

    def respond(request):
        seen.append(request)
        return {"choices": [{"message": {"content": "Hello."}}]}

    settings = {"url": serve(respond), "model": "small", "system": "Be brief."}
    (dialogue,) = simulate(ChatAssistant(**settings), count=1)
    assert seen[0].path == "/chat/chat/completions" and "Authorization" not in seen[0].headers
    assert all(
        value in seen[0].json["messages"][0]["content"] for value in dialogue.scenario.knowledge_base[0].values()
    )
    with pytest.raises(UserError, match="alone"):
        ChatAssistant(**settings, token_env="OPENAI_API_KEY")
    assert ChatAssistant(**settings | {"url": "https://api.openai.com/v1"}).token_variable() == "OPENAI_API_KEY"


def test_a_template_must_carry_the_drivers_words():
    with pytest.raises(ValidationError, match="single quotes"):
        HttpAssistant(url="http://127.0.0.1/", request={"query": ""})


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("def reply(prompt): return RulesAssistant().answer(prompt).text", None),
        ("async def reply(**prompt): return {'text': RulesAssistant().answer(prompt).text}", None),
        ("def reply(messages, knowledge_base): knowledge_base.clear(); raise KeyError('x')", "KeyError: 'x'"),
        ("def reply(messages): raise SystemExit(2)", "RuntimeError: SystemExit(2)"),
        ("def reply(messages): return None", "bad reply: text: Input should be a valid string"),
        ("def reply(messages): __import__('threading').Event().wait(5)", "no reply within 0.2 s"),
    ],
)
def test_a_python_function(simulate, tmp_path, source, error):
    (tmp_path / "car.py").write_text(f"from ivcds.simulation.assistants.rules import RulesAssistant\n{source}")
    assistant = PythonAssistant(function=f"{tmp_path}/car.py:reply", timeout=0.2 if "wait" in source else 60)
    for dialogue in simulate(assistant, count=2):
        assert (dialogue.outcome.error, dialogue.outcome.success) == (error, error is None)
        assert dialogue.scenario.knowledge_base
