"""ConvLab-3's unified format: `data.zip`, the folder that it unpacks to, or its `dialogues.json`."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from ivcds.data.speakers import to_turns
from ivcds.dialogue import MAX_TURNS, Action, Dialogue, Goal, Record, Scenario, Split, Utterance, split_named
from ivcds.runtime.errors import UserError, explain
from ivcds.runtime.files import MAX_FILE_MEGABYTES, MEGABYTE, require_file

_NAME = "dialogues.json"
_GENERAL = ("", "general", "booking")  # domains of acts that belong to none


class _Act(Record):
    intent: str
    domain: str = ""
    slot: str = ""
    value: str | bool | None = None


class _Turn(Record):
    speaker: Literal["user", "system"]
    utterance: str
    dialogue_acts: dict[str, list[_Act]] | None = None

    @property
    def acts(self) -> list[_Act]:
        return [act for acts in (self.dialogue_acts or {}).values() for act in acts]


class _Goal(Record):
    inform: dict[str, dict[str, Any]] = Field(default_factory=dict)
    request: dict[str, dict[str, Any]] = Field(default_factory=dict)


class _Dialogue(Record):
    dialogue_id: str
    data_split: Annotated[Split | None, BeforeValidator(split_named)] = None
    domains: list[str] = Field(default_factory=list)
    goal: _Goal | None = None
    turns: list[_Turn] = Field(max_length=2 * MAX_TURNS - 1)


def read_convlab(path: Path) -> list[Dialogue]:
    path = path.expanduser()
    if path.is_dir():
        path = next(filter(Path.exists, (path / name for name in (_NAME, f"data/{_NAME}", "data.zip"))), path / _NAME)
    require_file(path)
    try:
        content = _unzipped(path) if path.suffix.lower() == ".zip" else path.read_bytes()
        adapter = TypeAdapter(Annotated[list[_Dialogue], Field(fail_fast=True)])
        entries = [entry for entry in adapter.validate_json(content.removeprefix(b"\xef\xbb\xbf")) if entry.turns]
    except ValidationError as error:
        raise UserError(f"{path}: {explain(error)}") from None
    if not entries:
        raise UserError(f"{path}: holds no dialogues")
    if repeated := [name for name, n in Counter(entry.dialogue_id for entry in entries).items() if n > 1]:
        raise UserError(f"{path}: two dialogues have the id '{repeated[0]}'")
    turns = [turn for entry in entries for turn in entry.turns]
    # The format has empty lists both for "did nothing" and for a speaker whom nobody labelled.
    labelled = {turn.speaker for turn in turns if turn.acts}
    by_domain = len({act.domain for turn in turns for act in turn.acts if act.slot} - {*_GENERAL}) > 1
    return [_dialogue(entry, labelled, by_domain) for entry in entries]


def _unzipped(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if PurePosixPath(member.filename).name == _NAME]
            if len(members) != 1:
                raise UserError(f"{path}: holds {len(members)} files named {_NAME}, and should hold one")
            if members[0].file_size > MAX_FILE_MEGABYTES * MEGABYTE:
                raise UserError(f"{path}: {_NAME} unpacks to more than the limit of {MAX_FILE_MEGABYTES} MB")
            with archive.open(members[0]) as member:
                return member.read(members[0].file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise UserError(f"{path}: not a readable zip archive: {error}") from None


def _dialogue(entry: _Dialogue, labelled: set[Literal["user", "system"]], by_domain: bool) -> Dialogue:
    def utterance(turn: _Turn) -> Utterance:
        known = turn.speaker in labelled and turn.dialogue_acts is not None
        return Utterance(text=turn.utterance.strip(), actions=_actions(turn.acts, by_domain) if known else None)

    wishes = entry.goal or _Goal()
    goal = Goal(
        constraints=tuple(
            Action(_key(domain, slot, by_domain), str(value))
            for domain, slots in wishes.inform.items()
            for slot, value in slots.items()
        ),
        requests=tuple(_key(domain, slot, by_domain) for domain, slots in wishes.request.items() for slot in slots),
    )
    return Dialogue(
        id=entry.dialogue_id,
        split=entry.data_split,
        turns=to_turns((turn.speaker == "user", utterance(turn)) for turn in entry.turns),
        domain="+".join(sorted(set(entry.domains) - {*_GENERAL})) or None,
        scenario=Scenario(goal=goal) if goal != Goal() else None,
    )


def _key(domain: str, slot: str, by_domain: bool) -> str:
    return f"{domain} {slot}".strip() if by_domain and domain not in _GENERAL else slot


def _actions(acts: Sequence[_Act], by_domain: bool) -> tuple[Action, ...]:
    actions = []
    for act in acts:
        key, intent = _key(act.domain, act.slot, by_domain), act.intent.lower()
        value = "" if act.value is None else str(act.value).strip()
        if act.slot and intent == "request":
            actions += [Action("request", key), *[Action(key, value)] * (value not in ("", "?"))]
        elif act.slot and value:
            actions += [*[Action("act", intent)] * (intent != "inform"), Action(key, value)]
        else:
            actions.append(Action("act", f"{intent} {key}".strip()))
    return tuple(dict.fromkeys(actions))
