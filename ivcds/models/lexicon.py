"""The baseline to beat: value lookup for NLU, a small classifier for POL, and the nearest training wording for NLG."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
lazy from sklearn.feature_extraction import DictVectorizer
lazy from sklearn.linear_model import LogisticRegression

from ivcds.dialogue import Action, Actions
from ivcds.models.interface import Decoding
from ivcds.prompts import Example, Prediction, Request
from ivcds.runtime.files import read_json, write_text
from ivcds.runtime.settings import Settings
from ivcds.values import normalise, phrases, replace, says, words

_MOST_ITEMS = 8


class Tables(Settings):
    values: dict[str, Actions]  # a normalised value, and the actions that its mention stands for
    item_counts: tuple[int, ...]  # the classifier's classes: how many of the unsaid items to say
    weights: dict[str, tuple[float, ...]]
    wordings: tuple[tuple[Actions, bool, str], ...]  # the actions, whether they open the dialogue, and the words


class LexiconModel:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.by_keys: dict[frozenset[str], list[tuple[Actions, bool, str]]] = defaultdict(list)
        for wording in tables.wordings:
            self.by_keys[frozenset(key for key, _ in wording[0])].append(wording)

    @classmethod
    def fit(cls, examples: Sequence[Example]) -> Self:
        nlu, pol, nlg = ([e for e in examples if e.request.task == task] for task in ("nlu", "pol", "nlg"))
        item_counts, weights = _fit_policy(pol)
        wordings = Counter(
            (e.request.driver_actions or (), not e.request.assistant.text, e.reference.text) for e in nlg
        )
        commonest_first = tuple(wording for wording, _ in wordings.most_common())
        return cls(Tables(values=_fit_values(nlu), item_counts=item_counts, weights=weights, wordings=commonest_first))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Tables.model_validate(read_json(folder / "lexicon.json")))

    def save(self, folder: Path) -> None:
        write_text(folder / "lexicon.json", self.tables.model_dump_json())

    def overflow(self, request: Request, decoding: Decoding) -> int:
        return 0

    def predict(self, requests: Sequence[Request], decoding: Decoding) -> list[Prediction]:
        answer = {"nlu": self._understand, "pol": self._decide, "nlg": self._say}
        return [answer[request.task](request) for request in requests]

    def _understand(self, request: Request) -> Prediction:
        found = (self.tables.values.get(phrase, ()) for phrase in phrases(request.assistant.text))
        return Prediction(actions=tuple(action for actions in found for action in actions))

    def _decide(self, request: Request) -> Prediction:
        scores = np.zeros(len(self.tables.item_counts))
        for feature in _features(request):
            scores += self.tables.weights.get(feature, 0)
        return Prediction(actions=request.unsaid()[: self.tables.item_counts[scores.argmax()]])

    def _say(self, request: Request) -> Prediction:
        wanted, opening = request.driver_actions or (), not request.assistant.text
        keys = frozenset(key for key, _ in wanted)
        nearest = self.by_keys.get(min(self.by_keys, key=lambda known: len(known ^ keys), default=keys))
        if not nearest:
            return Prediction()
        same = {(key, normalise(value)) for key, value in wanted}

        def closeness(wording: tuple[Actions, bool, str]) -> tuple[bool, int, int]:
            actions, opens, text = wording
            equal = [(key, normalise(value)) in same for key, value in actions]
            usable = sum(match or says(text, value) for match, (_, value) in zip(equal, actions, strict=True))
            return opens == opening, usable - len(actions), sum(equal)

        actions, _, text = max(nearest, key=closeness)
        new = dict(wanted)
        return Prediction(text=replace(text, {old: new[key] for key, old in actions if new.get(key, old) != old}))


def _fit_values(examples: Sequence[Example]) -> dict[str, Actions]:
    """Keep a value if it was labelled in most of the utterances that mention it."""
    mentions: Counter[str] = Counter()
    labelled: Counter[Action] = Counter()
    for example in examples:
        said = phrases(example.request.assistant.text)
        mentions.update(said)
        actions = {Action(key, normalise(value)) for key, value in example.reference.actions}
        labelled.update(action for action in actions if action.value in said)
    values: dict[str, Actions] = {}
    for action, count in sorted(labelled.items()):
        if 2 * count > mentions[action.value]:
            values[action.value] = (*values.get(action.value, ()), action)
    return values


def _features(request: Request) -> list[str]:
    unsaid = [key for key, _ in request.unsaid()]
    opening, asked = not request.assistant.text, "?" in request.assistant.text
    repeat = next((index for index, key in enumerate(unsaid) if key in unsaid[:index]), None)
    return [
        "bias",
        *(f"{cue} {unsaid[:length]}" for cue in ("any", (opening, asked)) for length in range(1, _MOST_ITEMS)),
        *(f"key {index} {key}" for index, key in enumerate(unsaid[:_MOST_ITEMS])),
        f"left {len(unsaid)} {opening} {asked}",
        f"repeat {repeat}",
        f"turn {len(request.history)}",
        *(f"word {word}" for word in words(request.assistant.text)),
    ]


def _fit_policy(examples: Sequence[Example]) -> tuple[tuple[int, ...], dict[str, tuple[float, ...]]]:
    counts = [min(len(example.reference.actions), _MOST_ITEMS) for example in examples]
    if len(set(counts)) < 2:
        return (max(counts, default=0),), {}
    vectorizer = DictVectorizer()
    features = vectorizer.fit_transform([Counter(_features(example.request)) for example in examples])
    classifier = LogisticRegression(fit_intercept=False, max_iter=1000).fit(features, counts)
    # With two classes scikit-learn keeps only the second one's weights.
    weights = classifier.coef_ if len(classifier.classes_) > 2 else np.vstack([-classifier.coef_, classifier.coef_])
    return tuple(classifier.classes_.tolist()), dict(
        zip(vectorizer.feature_names_, weights.T.round(4).tolist(), strict=True)
    )
