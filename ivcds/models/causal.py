"""One causal language model for all three tasks: each is a continuation of the same sequence."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import torch
import transformers

from ivcds.dialogue import Action, Dialogue, Turn, Utterance
from ivcds.models import gpt2, wording
from ivcds.models.codec import Codec, Tokens, added_tokens
from ivcds.models.constraints import Constraints, Habits
from ivcds.models.hardware import Compute
from ivcds.models.interface import Decoding
from ivcds.models.lexicon import LexiconModel
from ivcds.models.search import Answers, Query, search
from ivcds.models.steps import Backend, TransformersBackend
from ivcds.prompts import ANSWER_KIND, Prediction, PromptFormat, Request
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_json, write_text

# New tokens start as the mean of some words: a key's own, or these for a marker.
_MARKER_WORDS = {"dp": "profile", "au": "assistant", "aa": "facts", "da": "goals", "du": "driver"}


class CausalModel:
    def __init__(self, network: Any, codec: Codec, habits: Habits, lexicon: LexiconModel, compute: Compute) -> None:
        self.network, self.codec, self.habits, self.lexicon, self.compute = network, codec, habits, lexicon, compute

    @classmethod
    def pretrained(
        cls,
        checkpoint: str,
        prompt_format: PromptFormat,
        dialogues: Sequence[Dialogue],
        lexicon: LexiconModel,
        compute: Compute,
    ) -> Self:
        network, tokenizer = _read_checkpoint(checkpoint)
        known = tokenizer.get_vocab()
        new = [token for token in added_tokens(prompt_format) if token not in known]
        tokenizer.add_tokens(new, special_tokens=True)
        network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
        codec = Codec(tokenizer, prompt_format, network.config.max_position_embeddings)
        with torch.no_grad():
            for table in (network.get_input_embeddings().weight, network.get_output_embeddings().weight):
                for token in new:
                    table[tokenizer.convert_tokens_to_ids(token)] = table[list(codec.text(_meaning(token)))].mean(0)
        return cls(network, codec, Habits.learn(codec, dialogues), lexicon, compute)

    @classmethod
    def load(cls, folder: Path, prompt_format: PromptFormat, compute: Compute) -> Self:
        network, tokenizer = _read_checkpoint(str(folder))
        codec = Codec(tokenizer, prompt_format, network.config.max_position_embeddings)
        return cls(
            network, codec, Habits.model_validate(read_json(folder / "habits.json")), LexiconModel.load(folder), compute
        )

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.codec.tokenizer.save_pretrained(folder)
        self.lexicon.save(folder)
        write_text(folder / "habits.json", self.habits.model_dump_json())

    @cached_property
    def backend(self) -> Backend:
        if self.compute.hardware.backend == "auto" and gpt2.suits(self.network, self.compute):
            return gpt2.Gpt2Backend(self.network, self.compute, self.typical_prompt())
        return TransformersBackend(self.network, self.compute.device, self.compute.dtype)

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
        if len(answers) > 1:
            samples: Counter[str] = Counter()
            for tokens, count in answers.items():
                samples[self.codec.prediction("nlg", tokens).text] += count
            return Prediction(text=wording.choose(samples, request.driver_actions or (), decoding, query.seed))
        prediction = self.codec.prediction(request.task, next(iter(answers)))
        if decoding.lexicon and request.task == "nlu":
            return Prediction(actions=self.lexicon.second_reading(request.assistant.text, prediction.actions))
        if decoding.constrained and request.task == "nlu":  # a value that is said twice is still one action
            return Prediction(actions=tuple({(a.key, a.value.lower()): a for a in prediction.actions}.values()))
        return prediction

    def typical_prompt(self) -> Tokens:
        """Made-up input, on which 8-bit arithmetic measures how large each channel gets."""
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
        return self.codec.prompt(request, 0)[0]


def _meaning(token: str) -> str:
    name = token[1:-1]
    if name[:2] in ("so", "eo") and name[2:] in _MARKER_WORDS:
        return _MARKER_WORDS[name[2:]] + ("\n" if name[:2] == "eo" else ":")
    return name.replace("_", " ") + ":"


def _read_checkpoint(checkpoint: str) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint)
        network = transformers.AutoModelForCausalLM.from_pretrained(
            checkpoint, dtype=torch.float32, use_safetensors=True
        )
    except Exception as error:  # the hub, the tokenizer and safetensors each raise their own kinds
        raise UserError(f"could not load the model '{checkpoint}': {str(error).splitlines()[0]}") from None
    return network, tokenizer
