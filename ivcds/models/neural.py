"""One language model for all three tasks. A subclass says how its family of networks reads a prompt."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from safetensors.torch import load_file
from torch import Tensor

from ivcds.dialogue import Action, Dialogue, Turn, Utterance
from ivcds.models import wording
from ivcds.models.checkpoints import read_tokenizer, reading
from ivcds.models.codec import Codec, Tokens, added_tokens
from ivcds.models.constraints import Constraints, Habits
from ivcds.models.hardware import Compute
from ivcds.models.interface import Decoding
from ivcds.models.lexicon import LexiconModel
from ivcds.models.search import Answers, Query, search
from ivcds.models.steps import Backend
from ivcds.prompts import ANSWER_KIND, Prediction, PromptFormat, Request
from ivcds.runtime.files import read_checked, write_text
from ivcds.runtime.settings import Settings

# New tokens start as the mean of some words: a key's own, or these for a marker.
_MARKER_WORDS = {"dp": "profile", "au": "assistant", "aa": "facts", "da": "goals", "du": "driver"}
_NEIGHBOURS_SAY = 0.6  # in consensus, all of them together against the samples' 1


class NeuralModel(ABC):
    Options: ClassVar[type[Settings]] = Settings  # a subclass's own keys in the `model` config group
    RATE_SHARE: ClassVar[float] = 1  # of the usual learning rate, where the recipe names none

    def __init__(
        self, network: Any, codec: Codec, habits: Habits, lexicon: LexiconModel, compute: Compute, options: Any
    ) -> None:
        self.network, self.codec, self.habits, self.lexicon = network, codec, habits, lexicon
        self.compute, self.options = compute, options
        pretrained = set(network.parameters())
        self.add_layers()
        self.own_weights = {name for name, weight in network.named_parameters() if weight not in pretrained}

    @classmethod
    @abstractmethod
    def read_network(cls, checkpoint: str, tokenizer: Any) -> Any: ...

    @classmethod
    @abstractmethod
    def context(cls, network: Any) -> int:
        """How many tokens a prompt and its answer may have."""

    @abstractmethod
    def frame(self, prompt: Tokens) -> tuple[Tokens, Tokens]:
        """What an encoder reads, if there is one, and what the answer continues."""

    @abstractmethod
    def inputs(self, source: Tensor, source_mask: Tensor, tokens: Tensor) -> dict[str, Tensor]:
        """The network's arguments for a batch of framed prompts and their answers."""

    @abstractmethod
    def make_backend(self) -> Backend: ...

    def add_layers(self) -> None:  # noqa: B027
        """A subclass may add layers to `self.network` here. They are trained in full, saved and loaded."""

    def extra_loss(self, network: Any, hidden: Tensor, batch: Any) -> Tensor | float:
        """A subclass's own term. `network` is the copy that is learning, and `hidden` what its head is given."""
        return 0.0

    @classmethod
    def resize(cls, network: Any, tokens: int) -> None:
        head = network.get_output_embeddings()
        if head and head.weight is not network.get_input_embeddings().weight:
            network.config.tie_word_embeddings = False  # T5's says True regardless, and its head would be overwritten
        network.resize_token_embeddings(tokens, mean_resizing=False)

    @classmethod
    def pretrained(
        cls,
        checkpoint: str,
        prompt_format: PromptFormat,
        dialogues: Sequence[Dialogue],
        lexicon: LexiconModel,
        compute: Compute,
        options: Settings | None = None,
    ) -> Self:
        with reading(checkpoint):
            tokenizer = read_tokenizer(checkpoint)
            network = cls.read_network(checkpoint, tokenizer)
        known = tokenizer.get_vocab()
        new = [token for token in added_tokens(prompt_format) if token not in known]
        tokenizer.add_tokens(new, special_tokens=True)
        cls.resize(network, len(tokenizer))
        codec = Codec(tokenizer, prompt_format, cls.context(network))
        with torch.no_grad():
            for table in token_tables(network):
                for token in new:
                    table[tokenizer.convert_tokens_to_ids(token)] = table[list(codec.text(_meaning(token)))].mean(0)
        return cls(network, codec, Habits.learn(codec, dialogues), lexicon, compute, options)

    @classmethod
    def load(cls, folder: Path, prompt_format: PromptFormat, compute: Compute, options: Settings) -> Self:
        with reading(str(folder)):
            tokenizer = read_tokenizer(str(folder))
            network = cls.read_network(str(folder), tokenizer)
        codec, habits = (
            Codec(tokenizer, prompt_format, cls.context(network)),
            read_checked(folder / "habits.json", Habits),
        )
        model = cls(network, codec, habits, LexiconModel.load(folder), compute, options)
        if model.own_weights:  # transformers knew nothing of them, nor of any weight that they moved
            for path in folder.glob("*.safetensors"):
                network.load_state_dict(load_file(path), strict=False)
        return model

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.codec.tokenizer.save_pretrained(folder)
        self.lexicon.save(folder)
        write_text(folder / "habits.json", self.habits.model_dump_json())

    @cached_property
    def backend(self) -> Backend:
        return self.make_backend()

    def drop_backend(self) -> None:
        """Call this when the weights change: the back end holds a copy of them, and what it computed with it."""
        self.__dict__.pop("backend", None)

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(self.codec, self.habits)

    def overflow(self, request: Request, decoding: Decoding) -> int:
        return self.codec.prompt(request, decoding.max_new_tokens)[1]

    def predict(self, requests: Sequence[Request], decoding: Decoding) -> list[Prediction]:
        queries = [self.query(request, decoding) for request in requests]
        found = search(self.backend, queries, decoding, self.compute.hardware.batch_size)
        return [self._prediction(*answered, decoding) for answered in zip(requests, queries, found, strict=True)]

    def query(self, request: Request, decoding: Decoding) -> Query:
        prompt, _ = self.codec.prompt(request, decoding.max_new_tokens)
        return Query(
            prompt,
            end=self.codec.end[ANSWER_KIND[request.task]],
            constraint=self.constraints.of(request) if decoding.constrained else None,
            samples=decoding.samples if request.task == "nlg" and decoding.wording != "greedy" else 0,
            seed=hash((request.seed, prompt)),
            end_bonus=self._stop_odds(request)
            if decoding.lexicon and request.task == "pol" and request.profile
            else None,
        )

    def _stop_odds(self, request: Request) -> Callable[[Tokens], float]:
        """Adding the classifier's log odds to the network's gives each an equal say in when the driver stops."""
        odds, keys = self.lexicon.stop_odds(request), set(self.codec.key_ids.values())
        return lambda tokens: odds[min(sum(token in keys for token in tokens), len(odds) - 1)]

    def _prediction(self, request: Request, query: Query, answers: Answers, decoding: Decoding) -> Prediction:
        if query.samples:
            samples: dict[str, float] = defaultdict(float)
            for tokens, count in answers.items():
                samples[self.codec.prediction("nlg", tokens).text] += count
            if decoding.wording == "consensus" and decoding.neighbours:
                for text in self.lexicon.neighbours(request, decoding.neighbours):
                    samples[text] += _NEIGHBOURS_SAY * decoding.samples / decoding.neighbours
            return Prediction(text=wording.choose(samples, request.driver_actions or (), decoding, query.seed))
        prediction = self.codec.prediction(request.task, next(iter(answers)))
        if decoding.lexicon and request.task == "nlu":
            return Prediction(actions=self.lexicon.second_reading(request.assistant.text, prediction.actions))
        if decoding.constrained and request.task == "nlu":  # a value that is said twice is still one action
            return Prediction(actions=tuple({(a.key, a.value.lower()): a for a in prediction.actions}.values()))
        return prediction

    def typical_run(self, network: Any) -> None:
        """A pass over made-up input, on which 8-bit arithmetic measures how large each channel gets."""
        keys = self.codec.format.keys or ("place",)
        values = ("Old Mill Bakery", "7 miles", "Friday", "5pm", "light rain", "thank")
        actions = tuple(Action(keys[index * 3 % len(keys)], value) for index, value in enumerate(values))
        told = Utterance(
            text="Old Mill Bakery is 7 miles away. On Friday at 5pm, expect light rain.", actions=actions[:5]
        )
        history = (
            Turn(driver=Utterance(text="where can I get bread, and what will the weather be?", actions=actions[:2])),
            Turn(assistant=told, driver=Utterance(text="Great, thank you!", actions=actions[5:])),
        )
        request = Request("nlg", Utterance(text="Anything else?"), actions[2:3], actions, history)
        prompt = self.codec.prompt(request, 0)[0]
        source = torch.tensor([self.frame(prompt)[0]], dtype=torch.long)
        network(**self.inputs(source, torch.ones_like(source), torch.tensor([prompt])), use_cache=False)


def token_tables(network: Any) -> list[torch.nn.Parameter]:
    """The matrices with a row per token, each once. The head's is the last."""
    head = network.get_output_embeddings().weight
    tables = (layer.weight for layer in network.modules() if isinstance(layer, torch.nn.Embedding))
    return [*dict.fromkeys(table for table in tables if len(table) == len(head) and table is not head), head]


def _meaning(token: str) -> str:
    name = token[1:-1]
    if name[:2] in ("so", "eo") and name[2:] in _MARKER_WORDS:
        return _MARKER_WORDS[name[2:]] + ("\n" if name[:2] == "eo" else ":")
    return name.replace("_", " ") + ":"
