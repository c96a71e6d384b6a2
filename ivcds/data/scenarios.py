"""A user's scenarios: JSON Lines, or a JSON list. The `dialogues.jsonl` of a simulation will do too."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator, model_validator

from ivcds.data.knowledge_bases import MAX_CELL_CHARACTERS, checked_rows
from ivcds.dialogue import Action, Scenario, Split
from ivcds.domains import require_domain
from ivcds.domains.base import goal_of
from ivcds.runtime.errors import UserError, explain
from ivcds.runtime.files import read_json, read_json_lines

type _Text = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"\w", max_length=MAX_CELL_CHARACTERS)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _Goal(_Strict):
    constraints: list[tuple[_Text, _Text]]
    requests: list[_Text] = Field(default_factory=list)

    @field_validator("constraints", mode="before")
    @classmethod
    def _as_pairs(cls, constraints: Any) -> Any:
        return list(constraints.items()) if isinstance(constraints, dict) else constraints

    @field_validator("requests", mode="before")
    @classmethod
    def _as_list(cls, requests: Any) -> Any:
        return [requests] if isinstance(requests, str) else requests or []


class _Entry(_Strict):
    id: _Text | None = None
    split: Split | None = None
    domain: str | None = None
    goal: _Goal
    knowledge_base: list[dict[str, Any]] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_dialogue(cls, entry: Any) -> Any:
        if isinstance(entry, dict) and isinstance(entry.get("scenario"), dict):
            return {"id": entry.get("id"), "split": entry.get("split"), **entry["scenario"]}
        return entry


def read_scenarios(path: Path, shared_rows: Sequence[dict[str, Any]]) -> list[tuple[str, Split | None, Scenario]]:
    """Each scenario with its id and split. One with no knowledge base of its own gets `shared_rows`."""
    found: dict[str, tuple[str, Split | None, Scenario]] = {}
    for number, (place, entry) in enumerate(_entries(path), start=1):
        name = entry.id or f"scenario-{number}"
        if name in found:
            raise UserError(f"{place}: the id '{name}' is used by an earlier scenario")
        requests = [Action("request", key.lower()) for key in entry.goal.requests]
        goal = goal_of([*(Action(key.lower(), value) for key, value in entry.goal.constraints), *requests])
        try:
            require_domain(goal)
        except UserError as error:
            raise UserError(f"{place}: {error}") from None
        if entry.knowledge_base is None and not shared_rows and "reminder" not in goal.requests:
            raise UserError(f"{place}: has no knowledge_base; add one, or set knowledge_base=FILE")
        placed = [(f"{place}, knowledge_base item {n}", row) for n, row in enumerate(entry.knowledge_base or (), 1)]
        rows = shared_rows if entry.knowledge_base is None else checked_rows(placed, {}, place)
        found[name] = (name, entry.split, Scenario.model_construct(knowledge_base=tuple(rows), goal=goal))
    return list(found.values())


def _entries(path: Path) -> Iterator[tuple[str, _Entry]]:
    if path.suffix.lower() != ".json":
        yield from ((f"{path}, line {number}", entry) for number, entry in read_json_lines(path, _Entry))
        return
    content = read_json(path)
    for number, item in enumerate(content if isinstance(content, list) else [content], start=1):
        try:
            yield f"{path}, item {number}", _Entry.model_validate(item)
        except ValidationError as error:
            raise UserError(f"{path}, item {number}: {explain(error)}") from None
