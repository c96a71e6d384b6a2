"""The driver's goal state: what has been said, what has been heard, and so what to do next."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from random import Random

from ivcds.dialogue import Action, Actions, Goal, Stop
from ivcds.domains.base import CHOOSE, DEEDS, DONE, NO_MATCH, NOT_UNDERSTOOD, OFFER, THANKS, Domain, in_order
from ivcds.domains.cues import NEGATION, plain, recommends, sentences
from ivcds.domains.measures import DAYS, agree, conditions_in, date_parts
from ivcds.domains.mentions import Vocabulary
from ivcds.domains.navigate import of_type
from ivcds.domains.schedule import telling_words
from ivcds.domains.weather import days_meant
from ivcds.values import find

# The chance that the opening leaves a constraint out, to be asked for or added later.
_WITHHELD = {"location": 0.3, "date": 0.25, "time": 0.3, "distance": 0.1, "traffic_info": 0.1}
_ASKED_LATER = 0.35
_TOO_MANY = {"poi": 5, "address": 5, "distance": 5, "time": 4, "event": 2, "location": 2, "temperature": 14}
# A model finds only a few of the names in a long list, so a list is also told by its figures, repeats and all.
_TOO_MANY_FIGURES = {"distance": 6, "time": 6, "temperature": 28}
_A_WEEK = dict.fromkeys(DAYS, "known")


class Manner(StrEnum):
    """How a turn's actions are put."""

    PLAIN = "plain"
    AGREE = "agree"
    CORRECT = "correct"
    REPHRASE = "rephrase"
    INDIFFERENT = "indifferent"
    ACCEPT_REFUSAL = "accept_refusal"
    GIVE_UP = "give_up"


@dataclass(frozen=True)
class Move:
    actions: Actions
    manner: Manner = Manner.PLAIN
    stop: Stop | None = None


class GoalState:
    """Every turn either moves the goal on or costs patience, so a conversation always ends."""

    def __init__(self, goal: Goal, domain: Domain, patience: int, random: Random) -> None:
        self.goal, self.domain, self.patience, self.random = goal, domain, patience, random
        self.wanted = dict(goal.constraints)
        # Facts about a place that was never named are of no use.
        unnamed = ("poi",) if "poi_type" in self.wanted else ()
        self.needs = tuple(dict.fromkeys([*domain.needs(goal), *unnamed]))
        self.said: set[Action] = set()
        self.met: set[str] = set()
        self.shrugged: set[str] = set()  # questions that the goal has no answer to
        self.refusals = 0
        self.picked: Action | None = None

    def open(self) -> Move:
        values = [each for each in self.goal.constraints if self.random.random() >= _WITHHELD.get(each.key, 0)]
        # A question such as "will it rain?" or "find a bakery" carries its own request.
        implied = {"poi", *self.wanted.keys() & {"weather_attribute"}}
        requests = [key for key in self.goal.requests if key not in implied]
        # People ask how far it is, and about the traffic, once they know where.
        now = [key for key in requests if key not in ("distance", "traffic_info")]
        now = now[:1] + [key for key in now[1:] if self.random.random() >= _ASKED_LATER]
        return self._say([*(values or self.goal.constraints), *_requests(now)])

    def respond(self, understood: Actions, text: str) -> Move:
        values = [action for action in understood if action.key not in ("act", "request")]
        if self._is_a_list(values, text):
            return self._rephrase()
        if wrong := self._misheard(values, text) if NO_MATCH not in understood else []:
            self.met.clear()
            return self._at_a_cost(self._say([*wrong, *self._deeds()], Manner.CORRECT))
        unsaid = [action for action in self.goal.constraints if action not in self.said]
        progress = not unsaid and self._credit(values, understood, text)
        asked = [value for key, value in understood if key == "request"]
        places = [action for action in values if action.key == "poi"]
        if len(places) > 1 and not unsaid and not self.picked and not recommends(text) and self._must_pick(understood):
            return self._pick(places)
        if not unsaid and not self._open_needs():
            return Move((THANKS,), stop=Stop.SERVED)
        if asked and not progress:
            return self._answer(asked)
        if NO_MATCH in understood and not progress:
            self.refusals += 1
            # A first refusal may be a misunderstanding, so the driver tries once more.
            if self.refusals > 1 or not self.patience:
                return Move((), Manner.ACCEPT_REFUSAL, Stop.REFUSED)
            return self._rephrase()
        if NOT_UNDERSTOOD in understood and not progress:
            return self._rephrase()
        if unsaid:
            return self._say([*unsaid, *self._deeds()])
        requests = _requests(self._open_needs())
        manner = Manner.AGREE if OFFER in understood and self._deeds() else Manner.PLAIN
        if progress or (values and not self.said.issuperset(requests)):
            return self._say(requests, manner)
        if CHOOSE in understood:
            return self._at_a_cost(self._choose(values))
        return self._at_a_cost(self._say(requests, manner)) if manner is Manner.AGREE else self._rephrase()

    def _is_a_list(self, values: list[Action], text: str) -> bool:
        heard = Counter(action.key for action in values)
        shapes = Vocabulary(self.domain.name)  # it remembers each sentence, which `understand` has just read
        figures = Counter(mention.key for sentence in sentences(text) for mention in shapes.facts(sentence))
        limits = ((heard, _TOO_MANY), (figures, _TOO_MANY_FIGURES))
        return any(counts[key] > most for counts, limit in limits for key, most in limit.items())

    def _credit(self, values: list[Action], understood: Actions, text: str) -> bool:
        """Mark the needs that a reply meets, and say whether there were any."""
        news = {key for key, value in values if key == "poi" or not self._is_own(Action(key, value))}
        news |= {"poi"} if "address" in news or (news and "poi" in self.wanted) else set()
        if DONE in understood:  # not before it was asked for: it may have been something else that was done
            news |= {deed for deed in DEEDS if Action("request", deed) in self.said}
        if self.domain.name == "weather" and not self._covers_days(values, text):
            news = set()
        met = news & {*self.needs} - self.met
        self.met |= met
        return bool(met)

    def _is_own(self, action: Action) -> bool:
        """Hearing one's own words back tells nothing, except that "it will rain" answers "will it rain?"."""
        own = self.wanted.get(action.key)
        return own is not None and action.key in ("date", "time", "party", "address") and agree(*action, own)

    def _covers_days(self, values: list[Action], text: str) -> bool:
        days = len(days_meant(self.wanted.get("date", "today"), _A_WEEK))
        dates = [value for key, value in values if key == "date"]
        heard = {day for date in dates for day in days_meant(date, _A_WEEK)}
        asked = set(conditions_in(self.wanted.get("weather_attribute", "")))
        affirmed = any(asked & {*conditions_in(value)} for key, value in values if key == "weather_attribute")
        if affirmed or self.needs == ("temperature",):
            return days == 1 or bool(dates) or not affirmed
        if asked and days > 2:  # one fine day doesn't say that the week is dry
            return len(heard) >= days or bool(NEGATION.search(plain(text)))
        return days != 2 or len(heard) != 1

    def _misheard(self, values: list[Action], text: str) -> list[Action]:
        """The constraints that the reply has another value for."""
        wrong = []
        for action in self.goal.constraints:
            heard = [value for key, value in values if key == action.key]
            spoken = find(text, action.value) or (action.key == "event" and not self._conflicts(action, text))
            if action in self.said and heard and not spoken:
                wrong += [action] if all(self._conflicts(action, value) for value in heard) else []
        return wrong

    def _conflicts(self, wanted: Action, heard: str) -> bool:
        match wanted.key:
            case "date":  # the driver cannot tell whether Tuesday is tomorrow
                comparable = date_parts(wanted.value).keys() & date_parts(heard).keys()
                several = self.domain.name == "weather" and len(days_meant(wanted.value, _A_WEEK)) > 1
                return bool(comparable) and not several and not agree("date", wanted.value, heard)
            case "event":
                return not telling_words(wanted.value) & telling_words(heard)
            case "poi_type":
                return not of_type([{"poi_type": heard}], wanted.value)
            case "location" | "poi" | "party" | "time" | "room":
                return not agree(*wanted, heard) and not find(wanted.value, heard) and not find(heard, wanted.value)
        return False

    def _answer(self, asked: list[str]) -> Move:
        keys = {*asked, *(("poi", "address") if "poi_type" in asked else ())}
        answers = [action for action in self.goal.constraints if action.key in keys]
        if not answers and "weather_attribute" in asked:
            return self._at_a_cost(self._say(_requests(["weather_attribute"])))
        if not answers:
            before, self.shrugged = self.shrugged, self.shrugged | keys
            move = Move((), Manner.INDIFFERENT)
            return self._at_a_cost(move) if before >= keys else move
        return self._at_a_cost(self._say(answers)) if self.said.issuperset(answers) else self._say(answers)

    def _must_pick(self, understood: Actions) -> bool:
        return CHOOSE in understood or "route" in self._open_needs() or bool(self._preferences())

    def _pick(self, places: list[Action]) -> Move:
        """Options came with no recommendation. What was heard may be about the other one, so it is asked again."""
        self.picked = places[0]
        self.met.clear()
        return self._say([*(self._preferences() or places[:1]), *_requests(self.goal.requests)])

    def _choose(self, values: list[Action]) -> Move:
        telling = [action for action in self.goal.constraints if action.key not in ("poi_type", "event")]
        offered = [action for action in values if action.key in ("poi", "date", "time")][:1]
        return self._say(telling or offered) if telling or offered else Move((), Manner.INDIFFERENT)

    def _rephrase(self) -> Move:
        implied = ("poi",) if not self.met else ()
        needs = [key for key in self._open_needs() if key not in implied]
        if "weather_attribute" in self.wanted and self.patience % 2:  # the question as it was, or its plain form
            needs = []
        move = self._say([*self.goal.constraints, *_requests(needs)], Manner.REPHRASE)
        return self._at_a_cost(move)

    def _at_a_cost(self, move: Move) -> Move:
        self.patience -= 1
        return move if self.patience >= 0 else Move((), Manner.GIVE_UP, Stop.GAVE_UP)

    def _say(self, actions: list[Action] | Actions, manner: Manner = Manner.PLAIN) -> Move:
        self.said.update(actions)
        return Move(in_order(actions, self.domain), manner)

    def _open_needs(self) -> list[str]:
        return [key for key in self.needs if key not in self.met]

    def _deeds(self) -> list[Action]:
        return _requests([key for key in self._open_needs() if key in DEEDS])

    def _preferences(self) -> list[Action]:
        return [action for action in self.goal.constraints if action.key in ("distance", "traffic_info")]


def _requests(keys: list[str] | tuple[str, ...]) -> list[Action]:
    return [Action("request", key) for key in keys]
