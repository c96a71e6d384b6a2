"""The tuned back end: GPT-2 on a processor, computing each distinct prefix once."""

from collections.abc import Callable, Sequence
from typing import Any

from torch import Tensor

from ivcds.models.codec import Tokens
from ivcds.models.hardware import Compute
from ivcds.models.prefix_cache import ROOT, PrefixCache
from ivcds.models.products import Int8Product, Product, float_product, typical_inputs, weight_of
from ivcds.runtime.memory import free_memory

_CAPACITY = 8192  # tokens kept: 0.6 GB for GPT-2 small
_CHUNK = 256  # tokens computed together, so that what they produce stays in the processor's cache
_FEW_ROWS, _GUESSED = 2, 5
_ANSWER_TOKENS = 6  # what a sample adds to the cache, on average


def suits(network: Any, compute: Compute) -> bool:
    config = network.config
    return compute.device.type == "cpu" and config.model_type == "gpt2" and config.activation_function == "gelu_new"


class Gpt2Backend:
    def __init__(self, network: Any, compute: Compute, typical_run: Callable[[Any], object]) -> None:
        self.body = network.transformer.eval()
        self.gelu = compute.gelu
        typical = typical_inputs(network, typical_run) if compute.int8 else {}

        def product(layer: Any, weight: Tensor) -> Product:
            if compute.int8:
                return Int8Product(weight, layer.bias, typical[layer])
            return float_product(weight, layer.bias, compute.dtype)

        self.products = [
            [product(layer, weight_of(layer)) for layer in (attn.c_attn, attn.c_proj, mlp.c_fc, mlp.c_proj)]
            for attn, mlp in ((block.attn, block.mlp) for block in self.body.h)
        ]
        self.head_weight = weight_of(network.lm_head)
        # The logits share a large offset, which low precision would round coarsely. This takes it out.
        self.head = product(network.lm_head, self.head_weight - self.head_weight.mean(0))
        free_memory()
        config = network.config
        self.cache = PrefixCache(config.n_layer, config.n_head, config.n_embd, config.n_positions, _CAPACITY)
        self.computed = 0

    def order(self, prompt: Tokens) -> Tokens:
        return prompt

    def cost(self, prompt: Tokens, shared: int, samples: int) -> float:
        return (len(prompt) - shared + samples * _ANSWER_TOKENS) / _CAPACITY

    def start(self, prompts: Sequence[Tokens]) -> None:
        # What earlier calls left is kept while there is room: a conversation's next prompt extends its last.
        self.rows = [self.cache.follow(ROOT, prompt) for prompt in prompts]
        if self.computed and len(self.cache) + len(prompts) * _ANSWER_TOKENS > _CAPACITY:
            self.forget()
            self.rows = [self.cache.follow(ROOT, prompt) for prompt in prompts]
        self._compute_new_slots()

    def forget(self) -> None:
        self.cache.clear()
        self.computed = 0

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        steps = zip(parents, tokens, strict=True)
        self.rows = [self.cache.follow(self.rows[parent], [token]) for parent, token in steps]
        if len(self.rows) <= _FEW_ROWS:
            for slot in self.rows:
                if slot >= self.computed:
                    self._guess_ahead(slot)
        self._compute_new_slots()

    def _guess_ahead(self, slot: int) -> None:
        """Add what followed this token earlier in its row. If search goes that way, the step is in the cache.

        With few rows a pass costs what reading the weights costs, so a few more tokens are nearly free.
        """
        *earlier, last = self.cache.sequence(slot)
        room = min(_GUESSED, self.body.wpe.num_embeddings - len(earlier) - 1)
        for place in [place for place, token in enumerate(earlier, start=1) if token == last][-2:]:
            self.cache.follow(slot, earlier[place : place + room])

    def logits(self, columns: Tensor | None) -> Tensor:
        outputs = self.cache.outputs[self.rows]
        return self.head(outputs) if columns is None else outputs @ self.head_weight[columns].T

    def _compute_new_slots(self) -> None:
        while self.computed < len(self.cache):
            slots = range(self.computed, min(self.computed + _CHUNK, len(self.cache)))
            self._compute(slots)
            self.computed = slots.stop

    def _compute(self, slots: range) -> None:
        attention = self.cache.open(slots)
        new = attention.slots
        x = self.body.wte.weight[self.cache.tokens[new]] + self.body.wpe.weight[self.cache.positions[new]]
        for layer, (block, (attend, merge, expand, contract)) in enumerate(
            zip(self.body.h, self.products, strict=True)
        ):
            x += merge(attention(layer, attend(block.ln_1(x)), block.attn.scaling))
            x += contract(self.gelu(expand(block.ln_2(x))))
        self.cache.outputs[new] = self.body.ln_f(x)
