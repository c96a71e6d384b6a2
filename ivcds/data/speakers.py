"""From utterances in the order spoken to turns, in which the assistant speaks and then the driver."""

from collections.abc import Iterable
from itertools import batched, groupby

from ivcds.dialogue import Turn, Utterance

IS_DRIVER = dict.fromkeys(("driver", "user", "usr", "customer", "human", "client"), True)
IS_DRIVER |= dict.fromkeys(("assistant", "system", "sys", "agent", "bot", "wizard"), False)


def to_turns(said: Iterable[tuple[bool, Utterance]]) -> tuple[Turn, ...]:
    """Each utterance comes with whether it is the driver's. What one speaker says in a row is joined."""
    sides: list[Utterance] = []
    for is_driver, run in groupby(said, key=lambda each: each[0]):
        utterances = [utterance for _, utterance in run]
        labels = [each.actions for each in utterances if each.actions is not None]
        actions = tuple(action for each in labels for action in each) if len(labels) == len(utterances) else None
        if is_driver and not sides:
            sides.append(Utterance(actions=()))
        sides.append(Utterance(text=" ".join(each.text for each in utterances if each.text), actions=actions))
    return tuple(
        Turn(assistant=first, driver=next(iter(rest), None)) for first, *rest in batched(sides, 2, strict=False)
    )
