"""What the driver heard: the model's reading of a reply, held to the reply's words."""

import re
from collections.abc import Sequence

from ivcds.dialogue import Action, Actions
from ivcds.domains.base import CHOOSE, DONE, NO_MATCH, OFFER, Domain
from ivcds.domains.cues import NEGATION, acts_in, claims_reminder, is_question, plain
from ivcds.domains.measures import conditions_in
from ivcds.domains.mentions import FACTS, Mention, Vocabulary, asserted, proper_names, without_overlaps
from ivcds.values import locate

_PASSAGE_CHARACTERS = 240  # about the longest reply that the model was trained on
_MOST_PASSAGES = 4
# A number and a capitalised name, either way round: "at 60 Lynda Brooks", "Address: Hauptstraße 12".
_STREET = re.compile(
    r"(?:\b(?:at|on|address is) |[:,] )((?:\d+\w? (?!Mile|[AP]M|K[Mm])|(?=[A-Z]\w+(?: \w+)? \d+(?:[.,]|$)))"
    r"[A-Z]\w+(?: [A-Z\d]\w*)*)"
)
_FIELDS = dict.fromkeys(("attendee", "attendees", "party", "participants", "guests", "with", "who"), "party")
_FIELDS |= {"agenda": "agenda", "topic": "agenda", "room": "room", "where": "room", "event": "event"}
_OPEN_ENDED = ("party", "room", "traffic_info")  # keys with a shape, whose values don't all have it


def passages(sentences: Sequence[str]) -> list[str]:
    """A reply in pieces of the size that the model knows, without Markdown."""
    pieces: list[str] = []
    for sentence in sentences:
        spoken = " ".join(re.sub(r"[*_`#|]", "", sentence).split())[: 2 * _PASSAGE_CHARACTERS]
        if pieces and len(pieces[-1]) + len(spoken) < _PASSAGE_CHARACTERS:
            pieces[-1] += f" {spoken}"
        else:
            pieces.append(spoken)
    return pieces[:_MOST_PASSAGES]


def understand(sentences: Sequence[str], predicted: Actions, domain: Domain) -> Actions:
    """The values that the reply affirms, then its acts.

    Names are the model's to find, with capital letters as a last resort. Times, distances and the like are taken by
    their shape, so that a wording that the model never met still counts.
    """
    shapes = Vocabulary(domain.name)
    named = [action for action in predicted if action.key in domain.columns and _is_name(action, domain)]
    values: list[Action] = []
    for sentence in sentences:
        if domain.name == "weather" and is_question(sentence):
            continue  # "Where do you want to know if it will rain?" forecasts nothing
        spans = [(action, locate(sentence, action.value)) for action in named]
        names = [Mention(*action, span.start, span.stop) for action, span in spans if span]
        mentions = asserted(sentence, without_overlaps([*shapes.facts(sentence), *names]))
        values += _field(sentence, domain) or [Action(mention.key, mention.value) for mention in mentions]
    if domain.name == "navigate" and "address" not in dict(values):
        found = (
            _STREET.search(sentence.replace("*", "")) for sentence in sentences if not NEGATION.search(plain(sentence))
        )
        values += [Action("address", street[1]) for street in found if street]
    if domain.name == "navigate" and not any(key in ("poi", "address") for key, _ in values):
        values += [Action("poi", name) for sentence in sentences for name in proper_names(sentence)][:1]
    acts = acts_in("\n".join(sentences), domain.name)
    acts += (DONE,) if domain.name == "schedule" and any(map(claims_reminder, sentences)) else ()
    acts = acts or tuple(action for action in predicted if _is_plausible_act(action, sentences, domain))
    return tuple(dict.fromkeys([*values, *acts]))


def _field(sentence: str, domain: Domain) -> list[Action]:
    """A line such as "**Attendees:** Jon", of a kind that the corpus never shows the model."""
    found = re.fullmatch(r"\W*(\w+)\W*: ?([^:\d]*\w[^:\d]*)", sentence)
    key = _FIELDS.get(found[1].lower()) if found else None
    return [Action(key, found[2].strip("*_. "))] if found and key and key in domain.columns else []


def _is_name(action: Action, domain: Domain) -> bool:
    if domain.name == "weather" and conditions_in(action.value):
        return False  # a city's name that ran on into its forecast would hide it
    if action.key == "address":
        return bool(re.search(r"\d.* \w{3}", action.value))
    return action.key not in FACTS[domain.name] or action.key in _OPEN_ENDED


def _is_plausible_act(action: Action, sentences: Sequence[str], domain: Domain) -> bool:
    asks = any(map(is_question, sentences))
    denies = any(NEGATION.search(plain(sentence)) for sentence in sentences)
    if action.key == "request":
        return asks and action.value in domain.constraints
    if action == NO_MATCH:
        return denies and domain.name != "weather"
    return asks if action in (CHOOSE, OFFER) else action == DONE and not asks and not denies
