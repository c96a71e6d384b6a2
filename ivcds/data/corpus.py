"""The one contract that every corpus meets: a reader, its arguments and the files to fetch for it."""

import hashlib
import inspect
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field, ImportString, PositiveInt, ValidationError, validate_call

from ivcds.data.splits import complete_splits
from ivcds.dialogue import Dialogue, Split
from ivcds.runtime.downloads import RemoteFile, fetch
from ivcds.runtime.errors import UserError, explain
from ivcds.runtime.settings import Settings


class Source(Settings):
    """The `data` config group. Any further key, such as `path`, is an argument of the reader."""

    model_config = ConfigDict(extra="allow")

    name: str
    reader: ImportString  # returns a list of dialogues
    files: dict[str, RemoteFile] = Field(default_factory=dict)  # fetched, and passed to the reader as paths
    origin: Literal["public", "synthetic", "private"] = "private"
    empty_turn_credit: bool = False  # the paper's F1 counts an empty answer to an empty reference as a hit
    split_seed: int = 0  # for dialogues that bring no split
    limit: PositiveInt | None = None  # only the first so many dialogues of each split


@dataclass(frozen=True)
class Corpus:
    source: Source
    dialogues: list[Dialogue]

    def split(self, name: Split) -> list[Dialogue]:
        return [dialogue for dialogue in self.dialogues if dialogue.split == name][: self.source.limit]

    @cached_property
    def checksums(self) -> dict[str, str]:
        digest = hashlib.sha256()
        for dialogue in self.dialogues:
            digest.update(dialogue.model_dump_json(exclude_none=True).encode())
        return {file.name: file.sha256 for file in self.source.files.values()} | {"dialogues": digest.hexdigest()}

    @property
    def is_the_papers(self) -> bool:
        return self.source.name == "kvret" and self.source.limit is None

    @property
    def label(self) -> str:
        return f"{self.source.name} (synthetic)" if self.source.origin == "synthetic" else self.source.name


def read_corpus(source: Source) -> Corpus:
    options = source.model_extra or {}
    if unknown := options.keys() - inspect.signature(source.reader).parameters.keys():
        raise UserError(f"config: data.{min(unknown)}: unknown key")
    files: dict[str, Path] = {name: fetch(file) for name, file in source.files.items()}
    try:
        dialogues = validate_call(source.reader)(**files, **options)
    except ValidationError as error:
        raise UserError(f"data={source.name}: {explain(error)}") from None
    return Corpus(source, complete_splits(dialogues, source.split_seed))
