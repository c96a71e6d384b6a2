"""What `prepare` tells of a corpus."""

from ivcds.data.corpus import Corpus
from ivcds.dialogue import SPLITS, Dialogue, Split
from ivcds.values import normalise


def wording(dialogue: Dialogue) -> tuple[str, ...]:
    """Equal for dialogues that say the same."""
    return tuple(normalise(side.text) for turn in dialogue.turns for side in (turn.assistant, turn.driver) if side)


def describe_splits(corpus: Corpus) -> dict[Split, dict[str, int]]:
    wordings = {split: [wording(dialogue) for dialogue in corpus.split(split)] for split in SPLITS}
    statistics = {}
    for split in SPLITS:
        turns = [turn for dialogue in corpus.split(split) for turn in dialogue.turns]
        assistant = [turn.assistant for turn in turns]
        driver = [turn.driver for turn in turns if turn.driver]
        elsewhere = {words for other in SPLITS if other != split for words in wordings[other]}
        statistics[split] = {
            "dialogues": len(wordings[split]),
            "turns": len(turns),
            "assistant_actions": sum(len(side.actions or ()) for side in assistant),
            "driver_actions": sum(len(side.actions or ()) for side in driver),
            "unlabelled_utterances": sum(side.actions is None for side in assistant + driver),
            "keys": len({action.key for side in assistant + driver for action in side.actions or ()}),
            "also_in_another_split": sum(words in elsewhere for words in wordings[split]),
        }
    return statistics
