"""What `prepare` tells of a corpus."""

from ivcds.data.corpus import Corpus
from ivcds.data.splits import identities
from ivcds.dialogue import SPLITS, Split


def describe_splits(corpus: Corpus) -> dict[Split, dict[str, int]]:
    known_as = {split: [set(identities(dialogue)) for dialogue in corpus.split(split)] for split in SPLITS}
    statistics = {}
    for split in SPLITS:
        turns = [turn for dialogue in corpus.split(split) for turn in dialogue.turns]
        assistant = [turn.assistant for turn in turns]
        driver = [turn.driver for turn in turns if turn.driver]
        elsewhere = set().union(*(names for other in SPLITS if other != split for names in known_as[other]))
        statistics[split] = {
            "dialogues": len(known_as[split]),
            "turns": len(turns),
            "assistant_actions": sum(len(side.actions or ()) for side in assistant),
            "driver_actions": sum(len(side.actions or ()) for side in driver),
            "unlabelled_utterances": sum(side.actions is None for side in assistant + driver),
            "keys": len({action.key for side in assistant + driver for action in side.actions or ()}),
            "also_in_another_split": sum(not elsewhere.isdisjoint(names) for names in known_as[split]),
        }
    return statistics
