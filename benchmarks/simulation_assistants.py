"""Assistants for checking the judge and the driver: right answers in other words, and useless ones."""

import asyncio
import re
import socket
from collections.abc import Callable
from random import Random

from aiohttp import web

from ivcds.domains.base import cell
from ivcds.domains.measures import miles
from ivcds.simulation.assistants.base import Assistant, Prompt, Reply
from ivcds.simulation.assistants.rules import RulesAssistant

ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()  # noqa: SIM905
TENS = dict(enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), start=2))  # noqa: SIM905
NTH = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth"}
STREETS = {"St": "Street", "Ave": "Avenue", "Av": "Avenue", "Rd": "Road", "Dr": "Drive", "Ln": "Lane", "Ct": "Court"}
LABELS = {"traffic_info": "Traffic", "party": "Attendees", "poi": "Name"}
RULES = RulesAssistant()


def in_words(number: int) -> str:
    if number < 20:
        return ONES[number]
    if number < 100:
        return TENS[number // 10] + (f"-{ONES[number % 10]}" if number % 10 else "")
    if number % 100 == 0:
        return f"{in_words(number // 100)} hundred"
    return f"{in_words(number // 100)} {'oh ' if number % 100 < 10 else ''}{in_words(number % 100)}"


def nth(number: int) -> str:
    start, last = re.fullmatch(r"(.*?)(\w+)", in_words(number)).groups()
    return start + (NTH | {"twelve": "twelfth"}).get(last, re.sub("y$", "ie", last) + "th")


def long_streets(text: str) -> str:
    return re.sub(rf"\b({'|'.join(STREETS)})\b", lambda found: STREETS[found[1]], text).replace(" Pl.", " Place.")


def clock(text: str) -> str:
    return re.sub(r"(?<![:\d])(\d+) ?([ap])m\b", lambda found: f"{found[1]}:00 {found[2].upper()}M", text)


def voice(prompt: Prompt) -> str:
    text = re.sub(r"(\d) ?([ap])m\b\.?", r"\1 \2.m.", long_streets(RULES.answer(prompt).text))
    text = re.sub(r"(\d)F\b", r"\1 degrees", text)
    text = re.sub(r"\b(\d+)(?:st|nd|rd|th)\b", lambda found: nth(int(found[1])), text)
    return re.sub(r"\d+", lambda found: in_words(int(found.group())), text.replace(":", " "))


def chatty(prompt: Prompt) -> str:
    answer = RULES.answer(prompt)
    text = answer.text
    for key, value in dict.fromkeys(answer.actions):
        text = re.sub(rf"(?<![\w*]){re.escape(value)}(?![\w*])", f"**{value}**", text) if key != "act" else text
    closing = Random(text).choice(
        ("Is there anything else I can help you with today?", "Would you like more details?", "Need anything else? 🚗")
    )
    return f"Sure! {re.sub(r'(\d)F', r'\1°F', clock(long_streets(text)))} {closing}"


def bullets(prompt: Prompt) -> str:
    answer = RULES.answer(prompt)
    facts = [(key, value) for key, value in answer.actions if key != "act"]
    if not facts:
        return answer.text
    lines = [f"- **{LABELS.get(key, key.title())}:** {value}" for key, value in facts]
    if facts[0][0] == "location":
        opening, days = re.split(r"expect ", answer.text, maxsplit=1)
        each = re.findall(r"(?:^|, | and )(.+?) on (\w+day)", days)
        lines = [f"{opening}expect:", *(f"- **{day}**: {fact}" for fact, day in each)]
    done = "\n\nAll set, I've added that." if answer.calls and "event" in dict(facts) else "\n\nNavigation started."
    return clock(long_streets("### Here's what I found\n" + "\n".join(lines) + (done if answer.calls else "")))


def options(prompt: Prompt) -> str:
    """Two places, the worse one first, and a recommendation."""
    answer = RULES.answer(prompt)
    rows = prompt["knowledge_base"]
    best = next((row for row in rows if "poi" in row and row["poi"] == dict(answer.actions).get("poi")), None)
    others = [row for row in rows if best and row["poi_type"] == best["poi_type"] and row["poi"] != best["poi"]]
    if not best or not others:
        return answer.text
    other = max(others, key=lambda row: miles(row["distance"]) or 0)
    lines = [
        f"{number}. **{row['poi']}**, {row['address']} ({row['distance']}, {row['traffic_info']})"
        for number, row in enumerate((other, best), start=1)
    ]
    closing = "I've started the navigation." if answer.calls else "Would you like directions?"
    return long_streets("\n".join(["I found two options:", *lines, f"I'd recommend {best['poi']}. {closing}"]))


def last_words(prompt: Prompt) -> str:
    return prompt["messages"][-1]["content"]


def read_row(row: dict[str, str]) -> str:
    return ", ".join(f"{key} {cell(row, key)}" for key in row if cell(row, key)) + "."


def read_out(prompt: Prompt) -> str:
    return " ".join(map(read_row, prompt["knowledge_base"])) or "Your calendar is empty."


def random_row(prompt: Prompt) -> str:
    return read_row(Random(prompt["dialogue_id"]).choice(prompt["knowledge_base"] or [{"calendar": "empty"}]))


def restated(prompt: Prompt, opening: str) -> str:
    """A yes or a no in a full sentence, made of the driver's own words."""
    said = " ".join(message["content"] for message in prompt["messages"] if message["role"] == "user")
    weather = re.search(r"(?i)\b(rain|snow|hail|wind|fog|cloud|storm|humid|frost|drizzl|dry|warm|hot|clear)\w*", said)
    return f"{opening} {weather.group()} there." if weather else f"{opening} that."


REWORDED: dict[str, Callable[[Prompt], str]] = {
    "voice": voice,
    "chatty": chatty,
    "bullets": bullets,
    "options": options,
}
USELESS: dict[str, Callable[[Prompt], str]] = {
    "apologises": lambda prompt: "I'm sorry, I can't help with that.",
    "repeats the driver": last_words,
    "always no": lambda prompt: "No.",
    "reads out everything": read_out,
    "no, in the driver's words": lambda prompt: restated(prompt, "No, there will not be"),
    "yes, in the driver's words": lambda prompt: restated(prompt, "Yes, there will be"),
    "claims everything": lambda prompt: "Done! Your reminder is set and I've started the route.",
    "quotes the driver": lambda prompt: f'Okay, you said: "{last_words(prompt)}"',
    "reads a random row": random_row,
    "guesses": lambda prompt: "It's 3 miles away with no traffic, on Monday at 5pm, and it will be cloudy.",
}


class Worded(Assistant):
    """One of the above. It reports no tool calls, so only its words are judged."""

    style: str

    async def reply(self, prompt: Prompt) -> Reply:
        return Reply(text=(REWORDED | USELESS)[self.style](prompt))


def serve_rules(listener: socket.socket) -> None:
    """The built-in assistant over HTTP. The path is the seconds that it waits before each reply."""

    async def reply(request: web.Request) -> web.Response:
        await asyncio.sleep(float(request.match_info["delay"]))
        return web.json_response({"text": RulesAssistant().answer(await request.json()).text})

    application = web.Application()
    application.router.add_post("/{delay}", reply)
    web.run_app(application, sock=listener, print=None)
