"""What a sentence does, read from its wording: asks for something, refuses, confirms, thanks."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ivcds.dialogue import Action, Actions
from ivcds.domains.base import CHOOSE, DONE, NO_MATCH, NOT_UNDERSTOOD, OFFER
from ivcds.domains.measures import conditions_in
from ivcds.values import canonical

# Cues are matched against plain text: lower case, with no apostrophes and no Markdown.
_REQUESTS = {
    "navigate": {
        "address": r"address",
        "distance": r"how (?:far|close|many miles)|(?:the|its|what|and) distance|(?<!est )distance (?:to|and)\b",
        "traffic_info": r"\b(?:how|hows|what|whats|check|tell me|give me|know)\b"
        r"(?:(?!avoid|least|less|with|no )[^.?])*traffic"
        r"|(?:is there|will there be) (?:any |much |a lot of |heavy )?traffic"
        r"|traffic (?:like|info|status|condition|report)",
        "poi": r"\bname\b|\bcalled\b",
        "route": r"direction|navigat|\bgps\b|\broute\b|lets go"
        r"|\b(?:take|direct|drive|guide|get|bring|lead|send) (?:me|us) (?:there|to|home)\b",
    },
    "schedule": {
        "reminder": r"(?<!for the )\bremind(?!ing| me (?:what|when|who|where|(?:of|about) the (?:time|date)))"
        r"|^(?:(?!my |the |what|when|who)\w+,? ){0,3}(?:schedule|book(?! club)|add|set|make|mark)\b"
        r"|\bto (?:schedule|set up)\b",
        "time": r"(?<!more )(?<!on )\btimes?\b",
        "date": r"\bdates?\b|\b(?:what|which|the) day\b|\bday and\b|\band day\b",
        "party": r"\bwhos?\b|\bwhom\b|\bpart(?:y|ies)\b(?<!birthday party)|attend(?:ees|ing)",
        "room": r"\b(?:what|which|the|and) room\b(?! \d)|\bwhere\b|\blocation\b",
        "agenda": r"agenda",
        "event": r"\b(?:what|which|the) event\b",
    },
    "weather": {"weather_attribute": r"weather|forecast|forcast"},
}
_QUESTIONS = {
    "location": r"\b(?:city|cities|location|area|town)\b|\bwhere\b",
    "date": r"\b(?:days?|date)\b(?! forecast)|\bwhen\b",
    "time": r"\btime\b|\bwhen\b",
    "party": r"\bwho(?:m|se)?\b|\banyone\b",
    "room": r"\broom\b|\bwhere\b",
    "agenda": r"\bagenda\b",
    "event": r"\b(?:what|which) (?:\w+ )?(?:event|appointment|activity)|remind(?:ed| you) (?:of|about)\W*$"
    r"|\bwhat(?:s| is) (?:the|this|that|it) (?:\w+ )?for\b|\b(?:name|title) (?:of|for)\b|\bcall (?:it|the)\b",
    "poi_type": r"\b(?:kind|type|sort)s? of\b|\bwhere\b.*\bgo\b|looking for\W*$|\bdestination\b",
    "weather_attribute": r"\bwhat (?:would you like|do you want) to know\b"
    r"|\b(?:what|which) (?:weather )?(?:info|condition)",
}
_ASKABLE = {
    "navigate": ("poi_type",),
    "schedule": ("event", "date", "time", "party", "room", "agenda"),
    "weather": ("location", "date", "weather_attribute"),
}
_OPEN_QUESTION = re.compile(
    r"\b(?:what|whats|which|where|when|who|whom)\b|\b(?:tell|give) me\b|let me know|\b(?:specify|provide)\b|\bi need\b"
    r"|\bdo you have\b|\bis there a\b"
)
_ASKS_WITHOUT_MARK = re.compile(
    r"^(?:(?:ok|okay|sure|and|so|for|in|at|on|please),? )*(?:(?:what|which|where|when|who) \w+"
    r"|(?:would|do|did|shall|should|can|could|will|is|are) (?:you|i|it|there)\b|(?:tell|give) me|specify|provide"
    r"|i(?:ll| will)? need (?:to know|an?|the|your)\b|let me know (?:what|which|where|when|the))"
)
_CLOSING = re.compile(r"\b(?:anything|something|what) else\b|\bany other\b|(?:can|may) i (?:help|assist|do for)")
_NOT = r"(?:not|cannot|cant|couldnt|dont|doesnt|didnt|wont|isnt|arent|wasnt|shouldnt|havent|hasnt|unable to|failed to)"
NEGATION = re.compile(
    rf"\b(?:{_NOT}|no|never|nor|neither|without|none|nothing|unlikely|avoid\w*|free of"
    r"|rather than|instead of|(?:little|low) chance)\b"
)
_NO_MATCH = re.compile(
    rf"\b{_NOT}(?: \w+){{0,3}}? (?:find|found|see|have|locate|show|listed|available|any|cover|know of|exist|appear)\b"
    rf"|\b{_NOT} (?:\w+ )?(?:in|on) (?:your|my|the|our) (?:calendar|schedule|data|list|record|system|knowledge)"
    r"|\b(?:there (?:is|are|were|seems? to be)|theres|have|found|see|shows?|has) (?:no|none|nothing)\b"
    r"(?! (?:\w+ )?(?:traffic|problem|delay))"
    r"|^(?:(?:sorry|unfortunately),? )?(?:no (?!problem|traffic|worries)\w|nothing\b)"
    r"|\bno (?:such|match|result|data|info|record|forecast|entry)|\bunavailable\b|\bup nothing\b"
    r"|\bi only (?:have|know)\b|\bthere (?:isnt|arent|is not) an?\b"
)
_NOT_UNDERSTOOD = re.compile(
    rf"\b{_NOT}(?: \w+)? (?:understand|understood|catch|follow|hear|get that|sure what)"
    r"|\brephrase|\brepeat\b|\bpardon\b|\bsay (?:that|it) again|\bcome again|what do you mean|try again|\bclarify\W*$"
)
_DEED = r"(?:route|navigat\w+|directions?|gps|remind\w*|calendar|screen|map|guidance|destination|course)"
_DOING = (
    r"(?:set|setting|sent|send|sending|start\w*|added|adding|creat\w+|sav\w+|updat\w+|put|plott\w+|here|heres|made|load\w+"
    r"|display\w*|show\w*|highlight\w+|picked|select\w+|mapp\w+|calculat\w+|beg[iu]n\w*|launch\w+|getting|active)"
)
_DONE = re.compile(
    rf"\b{_DOING}\b.*\b{_DEED}|\b{_DEED}\b.*\b(?:{_DOING}|ready|on your)\b|\b(?:navigating|routing|directing|guiding)\b"
    r"|\b(?:heading|driving to|off we go|were going|were on y?our way|were on the way|taking you|turn (?:left|right))\b"
    r"|\b(?:quickest|fastest|shortest|best|current) (?:\w+ )?route\b|\b(?:on|follow) (?:your|the) (?:screen|map|gps)"
    r"|\b(?:booked|scheduling|done|added|saved)\b"
    r"|\b(?:ill|will|lets) (?:\w+ )?(?:remind|navigate|direct|take you|guide|route|schedule|be reminded|go|head)\b"
    r"|\b(?:all|is|been|are|youre) (?:now )?set\b(?! for| to)|^set\b|\b(?:ive|i have|i|been|now) (?:\w+ )?scheduled\b"
)
_BOOKED = re.compile(r"\b(?:set for|scheduled|noted|confirmed|put|entered|[io]n your (?:calendar|schedule))\b")
_CONDITIONAL = re.compile(r"\b(?:if you|i can|i could|you can|want me|like me)\b")
_OFFER = re.compile(
    r"\b(?:would you like|do you want|want me|shall|should i|can i|may i|did you mean|right|correct|ok)"
)
_RECOMMENDS = re.compile(
    r"\b(?:recommend|suggest|best|better|go with|go for|pick|choose|id go|(?<!next )(?<!second )(?:clos|near)es?[rt])"
)
_OWN_WORDS = re.compile(r"\b(?:i|ill|ive|will|have|done|is|are)\b")
_QUOTING = re.compile(r"\b(?:said|say|asked|heard|repeat)\b")
_THANKS = re.compile(r"\bthank|\bthx\b|appreciate")
# A full stop ends a sentence, but not in "p.m. on", "P.F. Chang's", "2.5" or "Dr. Lee".
_SENTENCE_END = re.compile(r"\n+|(?:(?<=[!?;])|(?<=\.)(?<!\b\w\.)(?<!\b[DM]r\.)(?<!\bSt\.))[*_\"]*\s+|(?<=\d\.)\s+")
_OTHER_ENDS = re.compile(
    r"(?<=\w{3})[,:] (?=(?:do you|would you|shall i|should i|can i|is (?:it|that) ok))|"
    r"(?<=\b[apAP]\.[mM]\.)\s+(?=[A-Z](?![a-z]+day))"
)
_STREET_END = re.compile(r"(\d+ (?:\w+ ){1,3}(?:St|Dr)\.) (?=[A-Z])")
_LIST_MARK = re.compile(r"^[ \t>#]*(?:[-*+•]|\d\d?[.)])\s+", re.MULTILINE)


@lru_cache(maxsize=16384)
def plain(text: str) -> str:
    return " ".join(re.sub(r"['\u2019*_`#\"]", "", text.lower()).split())


@lru_cache(maxsize=8192)
def sentences(text: str) -> tuple[str, ...]:
    parts = _SENTENCE_END.split(_OTHER_ENDS.sub("\n", _STREET_END.sub("\\1\n", _LIST_MARK.sub("", text))))
    return tuple(part.strip() for part in parts if re.search(r"\w", part))


def own_sentences(text: str, said: Sequence[str]) -> tuple[str, ...]:
    """A reply's sentences, less any that only repeat what the driver said."""
    return tuple(sentence for sentence in sentences(text) if not _echoes(sentence, said))


def _echoes(sentence: str, said: Sequence[str]) -> bool:
    """A driver's "Set a reminder" is echoed by "OK, set a reminder", but not by "I'll set a reminder"."""
    spoken = canonical(sentence)
    for theirs in (canonical(each) for text in said for each in sentences(text)):
        if spoken == theirs:
            return True
        if theirs.count(" ") >= 3 and theirs in spoken:
            before, _, after = spoken.partition(theirs)
            if _QUOTING.search(before) or not (_OWN_WORDS.search(before) or after.count(" ") > 1):
                return True
    return False


def is_question(sentence: str) -> bool:
    return plain(sentence).endswith("?") or bool(_ASKS_WITHOUT_MARK.match(plain(sentence)))


def yes_or_no(sentence: str) -> bool | None:
    found = re.match(r"(yes|yeah|yep|nope|no)\b(?:$|\W? (?:it|its|there|theres|the|i|in|on)\b|[^\w ])", plain(sentence))
    return found and found[1].startswith("y")


def recommends(clause: str) -> bool:
    return bool(_RECOMMENDS.search(plain(clause)))


def thanks(text: str) -> bool:
    return bool(_THANKS.search(plain(text)))


def requests_in(text: str, domain: str) -> list[str]:
    """What a driver's words ask for outright."""
    found = [key for key, cue in _REQUESTS[domain].items() if re.search(cue, plain(text))]
    return ["reminder"] if "reminder" in found else found


def asks_when(text: str) -> bool:
    """A "when" may be after the time, the date or both."""
    return bool(re.search(r"\bwhens?\b", plain(text)))


@lru_cache(maxsize=8192)
def acts_in(text: str, domain: str) -> Actions:
    """What an assistant's words do, besides giving values."""
    acts: list[Action] = []
    for sentence in sentences(text):
        words = plain(sentence)
        if _NOT_UNDERSTOOD.search(words):
            acts.append(NOT_UNDERSTOOD)
        elif is_question(sentence):
            acts += _question(words, domain)
        elif _NO_MATCH.search(words) and not (domain == "weather" and conditions_in(sentence)):
            acts.append(NO_MATCH)
        elif domain != "weather" and claims_deed(sentence):
            acts.append(DONE)
    return tuple(dict.fromkeys(acts))


def claims_deed(sentence: str) -> bool:
    """Whether a sentence says that a route or a reminder was set, and is no offer or refusal."""
    words = plain(sentence)
    found = _DONE.search(words)
    refused = found and re.search(rf"\b(?:{_NOT}|no (?:route|reminder|direction))", words[: found.end()])
    return bool(found) and not refused and not _CONDITIONAL.search(words) and not is_question(sentence)


def claims_reminder(sentence: str) -> bool:
    """After a request for a reminder, "it is scheduled for Friday" is a claim too."""
    words = plain(sentence)
    hedged = NEGATION.search(words) or _CONDITIONAL.search(words) or is_question(sentence)
    return claims_deed(sentence) or (bool(_BOOKED.search(words)) and not hedged)


def _question(words: str, domain: str) -> list[Action]:
    if _CLOSING.search(words):
        return []
    if re.search(r"\bwhich (?:one|of|would|do|should|shall)\b", words) and domain != "weather":
        return [CHOOSE]
    if opening := _OPEN_QUESTION.search(words):
        asked = [key for key in _ASKABLE[domain] if re.search(_QUESTIONS[key], words[opening.start() :])]
        if asked:
            return [Action("request", key) for key in asked]
    if re.search(r"\bwhich\b", words) or (" or " in words and domain == "navigate"):
        return [CHOOSE]
    return [OFFER] if _OFFER.search(words) else []
