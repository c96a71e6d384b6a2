"""The settings that choose scenarios, for `simulate` and `chat` alike."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pydantic import Field

from ivcds.data.corpus import Source, read_corpus
from ivcds.data.knowledge_bases import read_knowledge_base
from ivcds.data.scenarios import read_scenarios
from ivcds.dialogue import Split
from ivcds.domains import require_domain
from ivcds.models.storage import Card
from ivcds.runtime.errors import UserError
from ivcds.runtime.settings import Settings
from ivcds.simulation.driver import untrained_keys
from ivcds.simulation.scenarios import Case, completed, from_dialogues, from_knowledge_base

_SEARCHED_FOR_ONE = 20_000


@dataclass(frozen=True)
class Selected:
    cases: list[Case]
    source: str
    left_out: Counter[str]  # kinds of goal that the model was not trained for, each with what it lacks


class Selection(Settings):
    data: Source
    split: Split = "test"
    scenarios: Path | None = None
    knowledge_base: Path | None = None
    columns: dict[str, str] | None = None
    impossible_share: float = Field(default=0.1, ge=0, le=1)
    seed: int = 0
    only: str | int | None = None

    def select(self, card: Card, count: int) -> Selected:
        source, sequence = self._sequence()
        if self.only is None:
            cases = list(islice(sequence, count))
        else:
            name = str(self.only).partition("#")[0]
            searched = islice(sequence, max(count, _SEARCHED_FOR_ONE))
            cases = list(islice((case for case in searched if case.id in (name, self.only)), 1))
        if not cases and self.only is not None:
            raise UserError(f"only={self.only}: {source} has no such scenario; keep the other settings of its run")
        if not cases:
            raise UserError(f"{source} has no scenarios; use data=kvret_full, knowledge_base=FILE or scenarios=FILE")
        kept, left_out = [], Counter[str]()
        for case in cases:
            goal = case.scenario.goal
            if lacking := untrained_keys(card, goal):
                left_out[f"{require_domain(goal).kind(goal)} (needs {', '.join(sorted(lacking))})"] += 1
            else:
                kept.append(case)
        if not kept:
            raise UserError(
                f"this model was trained for none of the goals: {', '.join(left_out)}; train experiment=driver"
            )
        return Selected(kept, source, left_out)

    def _sequence(self) -> tuple[str, Iterator[Case]]:
        if self.columns and not self.knowledge_base:
            raise UserError("columns= maps the columns of knowledge_base=FILE, which is not set")
        rows = self.knowledge_base and read_knowledge_base(self.knowledge_base.expanduser(), self.columns or {})
        if self.scenarios:
            listed = read_scenarios(self.scenarios.expanduser(), rows or ())
            cases: Iterator[Case] = (
                Case(name, split or self.split, completed(scenario)) for name, split, scenario in listed
            )
            return self.scenarios.name, cases
        if rows and self.knowledge_base:
            return self.knowledge_base.name, from_knowledge_base(rows, self.split, self.seed, self.impossible_share)
        corpus = read_corpus(self.data)
        cases = from_dialogues(corpus.split(self.split), self.split, self.seed, self.impossible_share)
        return f"the {self.split} split of {corpus.label}", cases
