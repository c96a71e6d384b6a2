"""An encoder and a decoder, such as BART or T5: the encoder reads the prompt that a causal model would continue."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import torch
import transformers
from torch import Tensor

from ivcds.models.checkpoints import SAFELY, read_config
from ivcds.models.codec import Tokens
from ivcds.models.neural import NeuralModel
from ivcds.models.products import with_int8_products
from ivcds.models.steps import Backend, Seq2SeqBackend

_RELATIVE_CONTEXT = 512  # T5's positions have no limit, and this is what it was trained on


class Seq2SeqModel(NeuralModel):
    RATE_SHARE = 1 / 3  # BART's loss falls far more slowly at GPT-2's rate

    @classmethod
    def read_network(cls, checkpoint: str, tokenizer: Any) -> Any:
        config = read_config(checkpoint)
        if config.model_type == "bigbird_pegasus":
            config.attention_type = "original_full"  # or it swaps its layers for these at the first short prompt
        if config.model_type == "bert":  # BERT2BERT: the same weights on both sides, and new attention between them
            sides = {f"{side}_{name}": value for side in ("encoder", "decoder") for name, value in SAFELY.items()}
            network = transformers.EncoderDecoderModel.from_encoder_decoder_pretrained(checkpoint, checkpoint, **sides)
            network.config.decoder_start_token_id = tokenizer.cls_token_id
            network.config.pad_token_id = tokenizer.pad_token_id
        else:
            network = transformers.AutoModelForSeq2SeqLM.from_pretrained(checkpoint, config=config, **SAFELY)
        for layer in network.modules():
            if type(layer).__name__ == "ProphetNetNgramSelfAttention":
                layer.get_predict_relative_pos_embeddings = partial(_prophetnet_position_scores, layer)
        # A summariser's beams and least length would otherwise be saved, and spoil `generate` for whoever tries it.
        start = getattr(network.config, "decoder_start_token_id", None)
        network.generation_config = transformers.GenerationConfig(
            decoder_start_token_id=network.generation_config.decoder_start_token_id if start is None else start,
            pad_token_id=network.config.pad_token_id,
        )
        return network

    @classmethod
    def resize(cls, network: Any, tokens: int) -> None:
        paired = isinstance(network, transformers.EncoderDecoderModel)
        for part in (network.encoder, network.decoder) if paired else (network,):
            super().resize(part, tokens)

    @classmethod
    def context(cls, network: Any) -> int:
        return getattr(network.get_encoder().config, "max_position_embeddings", _RELATIVE_CONTEXT) - 2

    @cached_property
    def _edges(self) -> tuple[Tokens, Tokens]:
        """The tokens that the encoder is used to seeing before and after a text."""
        encode = self.codec.tokenizer.encode
        framed, bare = encode("a"), encode("a", add_special_tokens=False)
        start = framed.index(bare[0])
        return tuple(framed[:start]), tuple(framed[start + len(bare) :])

    def frame(self, prompt: Tokens) -> tuple[Tokens, Tokens]:
        before, after = self._edges
        start = self.network.generation_config.decoder_start_token_id
        # BART's decoder was taught to write its own `<s>` first, and reads the source only after that.
        # The prompt's last marker tells the decoder which task it has.
        opening = (start, *(token for token in before if token != start), prompt[-1])
        # An encoder has no sense of what came last, so the segment to be answered goes first, where copying starts.
        markers = {*self.codec.end.values()}
        ends = [0, 0, *(place for place, token in enumerate(prompt, start=1) if token in markers)]
        return before + prompt[ends[-2] :] + prompt[: ends[-2]] + after, opening

    def inputs(self, source: Tensor, source_mask: Tensor, tokens: Tensor) -> dict[str, Tensor]:
        return {"input_ids": source, "attention_mask": source_mask, "decoder_input_ids": tokens}

    def make_backend(self) -> Backend:
        if not self.compute.int8:
            return Seq2SeqBackend(self.network, self.compute, self.frame)
        network = with_int8_products(self.network.eval(), self.typical_run)
        return Seq2SeqBackend(network, replace(self.compute, dtype=torch.float32), self.frame)


def _prophetnet_position_scores(layer: Any, hidden: Tensor, _weights: Tensor, _ids: Tensor, buckets: Tensor) -> Tensor:
    """transformers' own version reads its axes in the wrong order, so a position sees later ones in training."""
    scores = layer.relative_pos_embeddings(hidden.transpose(1, 2)).unflatten(-1, (layer.num_buckets, -1))
    scores = scores.permute(0, 1, 4, 2, 3)  # batch, stream, head, position, bucket
    return scores.gather(-1, buckets.long()[:, None, None].expand(*scores.shape[:3], -1, -1))
