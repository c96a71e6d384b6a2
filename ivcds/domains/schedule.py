"""The calendar: looking an event up, and setting a reminder."""

from random import Random

from ivcds.dialogue import Action, Actions, Goal
from ivcds.domains.base import DONE, NO_MATCH, Answer, Domain, Row, Rows, as_actions, cell, listed, named, phrases
from ivcds.domains.measures import DAYS, agree, date_parts
from ivcds.values import canonical

_EVENTS = ("dentist appointment", "piano lesson", "dinner", "haircut", "book club", "tennis match", "yoga class")
_MEETINGS = ("budget review", "planning meeting")
_ELSEWHERE = (*_EVENTS, "job interview", "flight", "wedding", "vet visit", "concert")
_PEOPLE = ("Priya", "Marcus", "Elena", "Omar", "Grace", "Hiro", "Nadia", "Felix")
_TIMES = ("8am", "9am", "10am", "11am", "1pm", "2pm", "3pm", "4pm", "5pm", "6pm", "7pm")
_DATES = (*(day.title() for day in DAYS), "the 3rd", "the 9th", "the 12th", "the 18th", "the 21st", "the 26th")
_AGENDAS = ("plan the launch", "review the roadmap", "agree on hiring")
_VAGUE = set(canonical("a an the my your next to of appointment activity event class game match lesson take").split())
_DETAILS = {"date": "on {}", "time": "at {}", "party": "with {}", "room": "in {}", "agenda": "to {}"}
_WHAT = {"time": "the time", "date": "the date", "party": "who is attending", "room": "the room"}
_WHAT |= {"agenda": "the agenda", "event": "the event"}


def telling_words(event: str) -> set[str]:
    """The words that tell one event from another: "tennis" in "my tennis activity"."""
    spoken = set(canonical(event).replace("pill", "medicine").split())
    return {word.removesuffix("ming") for word in spoken - _VAGUE - {"taking"} or spoken}


class Schedule(Domain):
    name = "schedule"
    columns = ("event", "date", "time", "party", "room", "agenda")
    subject = "event"
    constraints = columns
    requests = (*columns, "reminder")
    questions = {  # noqa: RUF012
        "event": "Which event do you mean?",
        "date": "What day should I set it for?",
        "time": "What time should I set it for?",
    }

    def invent(self, random: Random) -> list[dict[str, str]]:
        events = random.sample(_EVENTS + _MEETINGS, 5)
        return [
            {
                "event": event,
                "date": date,
                "time": random.choice(_TIMES),
                "party": random.choice(_PEOPLE),
                "room": f"room {random.randint(2, 40)}" if event in _MEETINGS else "-",
                "agenda": random.choice(_AGENDAS) if event in _MEETINGS else "-",
            }
            for event, date in zip([*events, events[0]], random.sample(_DATES, 6), strict=True)
        ]

    def sample_goal(self, rows: Rows, random: Random) -> Goal:
        row = random.choice(rows) if rows else {}
        wanted = {"event": cell(row, "event")}
        if len(named(rows, wanted["event"], "event")) > 1:
            wanted["date"] = cell(row, "date")
        facts = [key for key in _DETAILS if cell(row, key) and key not in wanted]
        if not facts or random.random() < 0.25:
            new = {"event": random.choice(_ELSEWHERE), "date": random.choice(_DATES), "time": random.choice(_TIMES)}
            new["party"] = random.choice(_PEOPLE) if random.random() < 0.4 else ""
            return Goal(constraints=as_actions(new), requests=("reminder",))
        requests = random.sample(facts, min(len(facts), random.choice((1, 2, 2))))
        return Goal(constraints=as_actions(wanted), requests=tuple(requests))

    def impossible_goal(self, rows: Rows, random: Random) -> Goal:
        absent = [event for event in _ELSEWHERE if not self.candidates(rows, _wanting(event))]
        return _wanting(random.choice(absent or ["coronation"]))

    def kind(self, goal: Goal) -> str:
        return "reminder" if "reminder" in goal.requests else "event"

    def candidates(self, rows: Rows, goal: Goal) -> list[Row]:
        """The rows of the goal's event, on whatever day."""
        event = dict(goal.constraints).get("event")
        if event is None:
            return list(rows)
        exact = named(rows, event, "event")
        return exact or [row for row in rows if telling_words(event) & telling_words(cell(row, "event"))]

    def matches(self, rows: Rows, goal: Goal) -> list[Row]:
        # A calendar doesn't say which day is today, so "today" rules nothing out unless its own rows use such words.
        relative = any("relative" in date_parts(cell(row, "date")) for row in rows)
        details = [(key, value) for key, value in goal.constraints if key != "event"]
        details = [(key, value) for key, value in details if relative or "relative" not in date_parts(value)]
        return [
            row
            for row in self.candidates(rows, goal)
            if all(agree(key, value, cell(row, key)) for key, value in details)
        ]

    def possible(self, rows: Rows, goal: Goal) -> bool:
        return "reminder" in goal.requests or super().possible(rows, goal)

    def needs(self, goal: Goal) -> tuple[str, ...]:
        return goal.requests or (("date",) if "time" in dict(goal.constraints) else ("time",))

    def required(self, goal: Goal) -> tuple[str, ...]:
        if "reminder" in goal.requests:
            return ("event", "date", "time")
        return () if "event" in goal.requests else ("event",)

    def answer(self, rows: Rows, goal: Goal) -> Answer:
        wanted = dict(goal.constraints)
        if "reminder" in goal.requests:
            text = f"I have set a reminder for {wanted['event']} {_details(wanted)}."
            return Answer(text, (*goal.constraints, DONE), ({"name": "set_reminder", "arguments": wanted},))
        found = self.matches(rows, goal)
        if not found:
            return Answer("Sorry, I couldn't find that in your calendar.", (NO_MATCH,))
        keys = {"event", *self.needs(goal), *wanted, *(["date"] if len(found) > 1 else [])}
        entries = [{key: cell(row, key) for key in self.columns if key in keys} for row in found[:3]]
        return Answer(
            " ".join(f"Your {entry['event']} is {_details(entry) or 'in your calendar'}." for entry in entries),
            tuple(action for entry in entries for action in as_actions(entry)),
        )

    def ask(self, actions: Actions, random: Random) -> str:
        wanted = dict(actions)
        requests = [value for key, value in actions if key == "request"]
        event, details = wanted.get("event", ""), _details(wanted)
        subject = f"{event} {details}".strip()
        if "reminder" in requests:
            opening = random.choice(("Set a reminder", "Please add a reminder", "I need a reminder"))
            return f"{opening} {'for ' if event else ''}{subject}".strip() + "."
        if not requests:
            return f"It's {'my ' if event else ''}{subject}."
        opening = random.choice(("Tell me", "I need to know", "Please check"))
        about = f" for my {subject}" if event else f" for the one {details}" if details else ""
        return f"{opening} {listed([_WHAT[key] for key in requests])}{about}."


def _details(values: dict[str, str]) -> str:
    relative = values.get("date", "").lower().startswith(("to", "next", "this"))
    return " ".join(phrases(_DETAILS | ({"date": "{}"} if relative else {}), values))


def _wanting(event: str) -> Goal:
    return Goal(constraints=(Action("event", event),), requests=("time",))
