"""What the driver of a labelled dialogue wanted."""

from collections.abc import Sequence

from ivcds.dialogue import Action, Goal, Turn
from ivcds.domains.base import THANKS, Domain, actions_of, goal_of, in_order
from ivcds.domains.measures import agree


def derive_goal(turns: Sequence[Turn], domain: Domain) -> Goal:
    """The driver's requests, and the values that they said before the assistant did: never the answer."""
    heard: list[Action] = []
    wanted: list[Action] = []
    for turn, following in zip(turns, [*turns[1:], None], strict=True):
        heard += turn.assistant.actions or ()
        # Once a place is on the table, "the quickest way" is about the route, not about which place.
        settled = domain.name == "navigate" and any(key in ("poi", "address") for key, _ in heard)
        said = (turn.driver and turn.driver.actions) or ()
        # "Thanks, let's go!" is a goodbye, not a request.
        leaving = bool(heard) and (following is None or THANKS in said)
        for key, value in said:
            if key == "request" and value in domain.requests and not leaving:
                wanted.append(Action(key, value))
            elif key in domain.constraints and not settled:
                echoed = any(key == other.key and agree(key, value, other.value) for other in heard)
                wanted += [] if echoed or (leaving and key in dict(wanted)) else [Action(key, value)]
    goal = goal_of(wanted)
    # "Check the weather", then "will it rain?", asks only whether it will rain.
    narrowed = {Action("request", key) for key, _ in goal.constraints if key == "weather_attribute"}
    narrowed |= {Action("request", key) for key in domain.columns if "reminder" in goal.requests}
    return goal_of(in_order([action for action in actions_of(goal) if action not in narrowed], domain))
