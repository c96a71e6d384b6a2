"""Holding the model's wording to the actions that it was meant to say."""

import re
from collections.abc import Collection
from random import Random

from ivcds.dialogue import Actions, Goal
from ivcds.domains.base import THANKS, Domain
from ivcds.domains.carriers import CARRIERS
from ivcds.domains.cues import NEGATION, asks_when, plain, requests_in, thanks
from ivcds.domains.mentions import Vocabulary
from ivcds.prompts import spoken_values
from ivcds.simulation.state import Manner, Move
from ivcds.values import canonical, find, tokens

# The corpus has almost no corrections and no driver who gives up, so these few words are not the model's.
_LEADS = {
    Manner.AGREE: ("Yes.",),
    Manner.CORRECT: ("No, that's wrong.", "That's not what I meant.", "No, that's not it."),
    Manner.REPHRASE: ("Let me try again.", "Let's try that again.", "I'll try again."),
    Manner.INDIFFERENT: ("It doesn't matter.", "Whichever you like.", "I don't mind."),
    Manner.ACCEPT_REFUSAL: ("Okay, never mind.", "Oh well, never mind."),
    Manner.GIVE_UP: ("This isn't working. Goodbye.", "I give up."),
}


_OFF_TOPIC = {
    "navigate": "calendar|remind|schedul|weather|forecast",
    "schedule": "traffic|route|gps|weather|forecast",
    "weather": "calendar|remind|schedul|traffic|route|gps",
}


def is_faithful(text: str, move: Move, goal: Goal, domain: Domain) -> bool:
    """Whether a wording says all that was meant, and nothing that the driver doesn't want."""
    spans = [find(text, value) for value in spoken_values(move.actions)]
    if None in spans or not tokens(text):
        return False
    spare = [
        token for token in tokens(text) if not any(span and span.start <= token.start < span.stop for span in spans)
    ]
    rest = " ".join(text[token.start : token.end] for token in spare)
    if any(token.word not in CARRIERS for token in spare) or Vocabulary(domain.name).wishes(rest):
        return False
    if re.search(r"\d", rest) or re.search(_OFF_TOPIC[domain.name], plain(rest)):
        return False
    if domain.name == "navigate" and re.search(r"\bmy (?!home|house|friend|screen|map|gps|location)", plain(text)):
        return False  # "my museum" would be some museum that the assistant should know of
    asked = {*requests_in(text, domain.name), *(("date", "time") if asks_when(text) else ())}
    if THANKS in move.actions:
        return thanks(text) and not asked and "?" not in text and not plain(text).startswith("yes")
    meant = {value for key, value in move.actions if key == "request"}
    harmless = {*goal.requests, "weather_attribute", "date", "time"}
    answers_yes = plain(text).startswith(("yes", "sure")) and move.manner is not Manner.AGREE
    return meant <= asked <= meant | harmless and not (thanks(text) or answers_yes or NEGATION.search(plain(rest)))


def plain_wording(actions: Actions, domain: Domain, random: Random, used: Collection[str]) -> str:
    """A template's wording, and if there is a choice, one not yet used."""
    if THANKS in actions:
        return "Thank you."
    choices = [domain.ask(actions, random) for _ in range(4)]
    return next((text for text in choices if canonical(text) not in used), choices[0])


def with_lead(text: str, manner: Manner, random: Random, last: str) -> str:
    if manner is Manner.PLAIN or (manner is Manner.AGREE and plain(text).startswith(("yes", "sure"))):
        return text
    leads = [lead for lead in _LEADS[manner] if not last.startswith(lead)] or _LEADS[manner]
    return f"{random.choice(leads)} {text[:1].upper()}{text[1:]}".strip()
