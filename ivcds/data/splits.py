"""A seeded split for dialogues that bring none."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

lazy from scipy.cluster.hierarchy import DisjointSet

from ivcds.dialogue import Dialogue, Split
from ivcds.values import normalise

_HELD_OUT = 0.1  # for validation, and as much again for test


def wording(dialogue: Dialogue) -> tuple[str, ...]:
    """Equal for dialogues that say the same."""
    return tuple(normalise(side.text) for turn in dialogue.turns for side in (turn.assistant, turn.driver) if side)


def identities(dialogue: Dialogue) -> Iterator[str]:
    """Dialogues that share any of these would give one another away."""
    yield repr(wording(dialogue))
    if dialogue.scenario and (dialogue.scenario.goal.constraints or dialogue.scenario.goal.requests):
        yield dialogue.scenario.model_dump_json()


def complete_splits(dialogues: Sequence[Dialogue], seed: int) -> list[Dialogue]:
    """Split the dialogues that have no split. Where only validation is missing, take it from training."""
    given = {dialogue.split for dialogue in dialogues}
    lacks_validation = given == {"train", "test"}
    if None not in given and not lacks_validation:
        return list(dialogues)
    split_of: dict[int, Split] = {}
    free = []
    for group in _groups(dialogues, seed):
        fixed = [split for index in group if (split := dialogues[index].split)]
        if not fixed or (lacks_validation and "test" not in fixed):
            free.append(group)
        else:
            split_of |= {index: fixed[0] for index in group if not dialogues[index].split}
    wanted: tuple[Split, ...] = ("validation",) if lacks_validation else ("test", "validation")
    quota = dict.fromkeys(wanted, max(_HELD_OUT * sum(map(len, free)), 1))
    for group in free:
        # The last group always trains, and so does one that is too large to hold out.
        fits = (name for name in wanted if 2 * quota[name] >= len(group) and group is not free[-1])
        if (split := next(fits, "train")) != "train":
            quota[split] -= len(group)
        split_of |= dict.fromkeys(group, split)
    return [each.model_copy(update={"split": split_of.get(index, each.split)}) for index, each in enumerate(dialogues)]


def _groups(dialogues: Sequence[Dialogue], seed: int) -> list[list[int]]:
    """In an order that depends on the seed and their words, not on their place in the file."""
    joined = DisjointSet(range(len(dialogues)))
    first_with: dict[str, int] = {}
    for index, dialogue in enumerate(dialogues):
        for identity in identities(dialogue):
            joined.merge(index, first_with.setdefault(identity, index))
    groups = defaultdict(list)
    for index in range(len(dialogues)):
        groups[joined[index]].append(index)
    lots = [hashlib.sha256(f"{seed} {wording(dialogue)!r}".encode()).digest() for dialogue in dialogues]
    return sorted(groups.values(), key=lambda group: min(lots[index] for index in group))
