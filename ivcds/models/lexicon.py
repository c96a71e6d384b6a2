"""The baseline to beat: value lookup for NLU, a small classifier for POL, and the nearest training wording for NLG."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
lazy from scipy.special import softmax
lazy from sklearn.feature_extraction import DictVectorizer
lazy from sklearn.linear_model import LogisticRegression

from ivcds.dialogue import Action, Actions
from ivcds.models.interface import Decoding
from ivcds.prompts import Example, Prediction, Request
from ivcds.runtime.files import read_checked, write_text
from ivcds.runtime.settings import Settings
from ivcds.values import normalise, phrases, replace, says, words

_MOST_ITEMS = 8
_MOST_WORDINGS = 500  # the commonest for a set of keys: every prompt is compared with each
_LONGEST_NON_VALUE = 3  # words
# Between these shares, training's labels of a phrase depend on its context, so another model's reading stands.
_RARELY, _USUALLY = 0.1, 0.8


class Tables(Settings):
    # A normalised phrase, and the share of its mentions that had each label. Short phrases with none are here too.
    labels: dict[str, tuple[tuple[Action, float], ...]]
    item_counts: tuple[int, ...]  # the classifier's classes: how many of the unsaid items to say
    weights: dict[str, tuple[float, ...]]
    wordings: tuple[tuple[Actions, bool, str], ...]  # the actions, whether they open the dialogue, and the words


class LexiconModel:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.by_keys: dict[tuple[str, ...], list[tuple[Actions, bool, str]]] = defaultdict(list)
        for wording in tables.wordings:
            if len(alike := self.by_keys[_keys(wording[0])]) < _MOST_WORDINGS:
                alike.append(wording)

    @classmethod
    def fit(cls, examples: Sequence[Example]) -> Self:
        nlu, pol, nlg = ([e for e in examples if e.request.task == task] for task in ("nlu", "pol", "nlg"))
        item_counts, weights = _fit_policy(pol)
        wordings = Counter(
            (e.request.driver_actions or (), not e.request.assistant.text, e.reference.text) for e in nlg
        )
        commonest_first = tuple(wording for wording, _ in wordings.most_common())
        return cls(Tables(labels=_fit_labels(nlu), item_counts=item_counts, weights=weights, wordings=commonest_first))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(read_checked(folder / "lexicon.json", Tables))

    def save(self, folder: Path) -> None:
        write_text(folder / "lexicon.json", self.tables.model_dump_json())

    def overflow(self, request: Request, decoding: Decoding) -> int:
        return 0

    def predict(self, requests: Sequence[Request], decoding: Decoding) -> list[Prediction]:
        answer = {"nlu": self._understand, "pol": self._decide, "nlg": self._say}
        return [answer[request.task](request) for request in requests]

    def second_reading(self, text: str, actions: Actions) -> Actions:
        """Another model's NLU, overruled where the training split leaves no doubt about a phrase."""
        labels = self.tables.labels
        new = [action for action in actions if normalise(action.value) not in labels]
        kept = {(action.key, normalise(action.value)): action for action in new}
        for phrase in phrases(text):
            if not any(says(name, phrase) for _, name in new):  # or it is only part of a new name
                read = {key for key, value in actions if normalise(value) == phrase}
                for action, share in labels.get(phrase, ()):
                    if share >= (_RARELY if action.key in read else _USUALLY):
                        kept[action.key, phrase] = action
        unspoken = [action for action in actions if action not in new and not says(text, action.value)]
        return (*kept.values(), *unspoken)

    def stop_odds(self, request: Request) -> list[float]:
        """The log odds that the driver stops after each number of items, having got that far."""
        chances = np.full(_MOST_ITEMS + 2, 1e-4)
        chances[list(self.tables.item_counts)] += softmax(self._count_scores(request))
        return np.log(chances[:-1] / chances[::-1].cumsum()[::-1][1:]).tolist()

    def _understand(self, request: Request) -> Prediction:
        found = (self.tables.labels.get(phrase, ()) for phrase in phrases(request.assistant.text))
        return Prediction(actions=tuple(action for labels in found for action, share in labels if share > 0.5))

    def _count_scores(self, request: Request) -> np.ndarray:
        scores = np.zeros(len(self.tables.item_counts))
        for feature in _features(request):
            scores += self.tables.weights.get(feature, 0)
        return scores

    def _decide(self, request: Request) -> Prediction:
        return Prediction(actions=request.unsaid()[: self.tables.item_counts[self._count_scores(request).argmax()]])

    def _say(self, request: Request) -> Prediction:
        keys = _keys(request.driver_actions or ())
        if keys not in self.by_keys:
            keys = min(self.by_keys, key=lambda known: len({*known} ^ {*keys}), default=keys)
        return Prediction(text=next((text for _, text in self._nearest(request, keys)), ""))

    def neighbours(self, request: Request, count: int) -> list[str]:
        """What drivers said in training for the same keys at the same stage, with this request's values put in."""
        nearest = islice(self._nearest(request, _keys(request.driver_actions or ())), count)
        return [text for fits, text in nearest if fits]

    def _nearest(self, request: Request, keys: tuple[str, ...]) -> Iterator[tuple[bool, str]]:
        """Wordings, the closest first, and whether each fits in every way."""
        wanted, opening = request.driver_actions or (), not request.assistant.text
        same, new = {(key, normalise(value)) for key, value in wanted}, dict(wanted)

        def distance(wording: tuple[Actions, bool, str]) -> tuple[bool, int, int]:
            actions, opens, text = wording
            others = [value for key, value in actions if (key, normalise(value)) not in same]
            return opens != opening, sum(not says(text, value) for value in others), len(others)

        for wording in sorted(self.by_keys.get(keys, ()), key=distance):
            actions, _, text = wording
            swaps = {old: new[key] for key, old in actions if key in new and (key, normalise(old)) not in same}
            yield not any(distance(wording)[:2]), replace(text, swaps)


def _keys(actions: Actions) -> tuple[str, ...]:
    return tuple(sorted(key for key, _ in actions))


def _fit_labels(examples: Sequence[Example]) -> dict[str, tuple[tuple[Action, float], ...]]:
    mentions: Counter[str] = Counter()
    labelled: dict[tuple[str, str], list[Action]] = defaultdict(list)
    for example in examples:
        said = phrases(example.request.assistant.text)
        mentions.update(said)
        for action in dict.fromkeys(example.reference.actions):
            if (phrase := normalise(action.value)) in said:
                labelled[phrase, action.key].append(action)
    labels: dict[str, tuple[tuple[Action, float], ...]] = {
        phrase: () for phrase in mentions if phrase.count(" ") < _LONGEST_NON_VALUE
    }
    for (phrase, _), actions in labelled.items():
        labels[phrase] = (*labels.get(phrase, ()), (actions[0], round(len(actions) / mentions[phrase], 3)))
    return labels


def _features(request: Request) -> list[str]:
    unsaid, heard = request.unsaid()[:_MOST_ITEMS], request.assistant
    keys = [key for key, _ in unsaid]
    earlier = {key for turn in request.history if turn.driver for key, _ in turn.driver.actions or ()}
    opening, asked = not heard.text, "?" in heard.text
    features = [
        "bias",
        f"turn {len(request.history)}",
        f"all {keys} {opening} {asked}",
        f"left {len(keys)} {opening} {asked}",
        f"repeat {next((index for index, key in enumerate(keys) if key in keys[:index]), None)}",
        f"last key {[index for index, key in enumerate(keys) if key == keys[-1]]} {opening} {asked}",
        *(f"{cue} {keys[:length]}" for cue in ("any", (opening, asked)) for length in range(1, _MOST_ITEMS)),
        *(f"heard {key} {keys[:2]}" for key, _ in heard.actions or ()),
        *(f"word {word}" for word in words(heard.text)),
    ]
    for index, (key, value) in enumerate(unsaid):
        features += [
            f"key {index} {key}",
            f"value {index} {normalise(value)}",
            f"lower case {index} {key} {value.islower()} {opening}",
            *[f"mentioned {index} {key} {asked}"] * says(heard.text, value),
            *[f"again {index} {key}"] * (key in earlier),
        ]
    return features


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
