"""Reads Hugging Face checkpoints, from the hub or a folder. Never a pickle, and never a checkpoint's own code."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from ivcds.runtime.errors import UserError

SAFELY: dict[str, Any] = {"dtype": torch.float32, "use_safetensors": True, "trust_remote_code": False}


@contextmanager
def reading(checkpoint: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # the hub, the tokenizer and safetensors each raise their own kinds
        cause = str(error).partition("\n")[0][:300]
        raise UserError(f"could not load the model '{checkpoint}': {cause}") from None


def read_config(checkpoint: str) -> Any:
    with reading(checkpoint):
        return transformers.AutoConfig.from_pretrained(checkpoint, trust_remote_code=False)


def read_tokenizer(checkpoint: str) -> Any:
    return transformers.AutoTokenizer.from_pretrained(checkpoint, trust_remote_code=False)
