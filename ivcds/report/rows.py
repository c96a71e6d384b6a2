"""Finds the evaluations below a folder, and gathers those that differ only in seed into a row."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_json
from ivcds.runtime.runs import read_config, read_metrics, read_record
from ivcds.runtime.sweeps import ELSEWHERE

_NOT_DECIDING = ("seed", "logger", "hardware", "reuse", "test", "evaluations", "data")  # other data has its own table
_FIRST = ("model", "recipe", "ablation", "decoding")  # the order of a label's parts


@dataclass(frozen=True)
class Evaluation:
    folder: Path
    run: Path
    record: dict[str, Any]
    metrics: dict[str, float]
    split: str
    seed: tuple[int, int]  # of training and of decoding
    name: str | None  # the user's own, from `logger.name`
    data: str
    settings: dict[str, Any]  # flat, as `recipe.epochs`
    choices: dict[str, str]  # each group's option


@dataclass(frozen=True)
class Row:
    label: str
    evaluations: Sequence[Evaluation]  # one for each seed

    @property
    def first(self) -> Evaluation:
        return self.evaluations[0]


def find_rows(folder: Path, split: str | None = None) -> tuple[list[Row], list[str]]:
    """The rows, and a line on each run that they leave out."""
    if not folder.is_dir():
        raise UserError(f"{folder}: no such folder")
    runs = {path.parent.resolve() for path in folder.rglob("run.json")}
    runs |= {(path.parent / path.read_text().strip()).resolve() for path in folder.rglob(ELSEWHERE)}
    found: list[Evaluation] = []
    left_out = []
    for run in sorted(runs):
        shown = run.relative_to(folder.resolve(), walk_up=True)
        try:
            found += _evaluations(run, split)
        except UserError as error:
            left_out.append(f"Left out {shown}: {str(error).removeprefix(f'{run}: ')}")
    alike: dict[str, dict[tuple[int, int], Evaluation]] = defaultdict(dict)
    for each in sorted(found, key=lambda each: each.record["started"]):
        seeds = alike[json.dumps([each.data, each.split, each.settings], sort_keys=True)]
        if each.seed in seeds and seeds[each.seed].run != each.run:
            shown = seeds[each.seed].folder.relative_to(folder.resolve(), walk_up=True)
            left_out.append(f"Left out {shown}: a later run has the same settings and seed")
        seeds[each.seed] = each
    tables: dict[tuple[str, str], list[list[Evaluation]]] = defaultdict(list)
    for seeds in alike.values():
        group = [seeds[seed] for seed in sorted(seeds)]
        tables[group[0].data, group[0].split].append(group)
    rows = [Row(_label(group, groups), group) for groups in tables.values() for group in groups]
    return sorted(rows, key=lambda row: row.label), left_out


def _evaluations(run: Path, wanted: str | None) -> Iterator[Evaluation]:
    record = read_record(run)
    if record["command"] not in ("train", "evaluate"):
        return
    if record["status"] != "finished":
        raise UserError(f"its status is {record['status']}")
    own = read_config(run)
    trained = record.get("trained_with", {"config": own, "choices": record["choices"]})
    config = {key: value for key, value in trained["config"].items() if key not in _NOT_DECIDING}
    choices = trained["choices"] | {group: choice for group, choice in record["choices"].items() if choice}
    choices["model"] = record["model"]  # `model.checkpoint=` makes another model of the same option
    limit = (own["data"] or trained["config"]["data"])["limit"]
    if "trained_with" in record and own["data"]:
        config["trained_on"] = trained["config"]["data"].get("path") or trained["config"]["data"]["name"]
    conditions = {run: record["condition"]}
    conditions |= {path.parent: read_json(path) for path in sorted(run.glob("evaluations/*/condition.json"))}
    scored = {name.partition("/")[0] for name in read_metrics(run) if name.endswith("/prompts")}
    split = wanted or next(name for name in ("test", "validation", "train") if name in scored)
    if split not in scored:
        raise UserError(f"it has no scores for the {split} split")
    for folder, condition in conditions.items():
        if not any(name.startswith(f"{split}/") for name in read_metrics(folder)):
            continue
        used = config | {key: value for key, value in condition.items() if key not in ("seed", "ablation")}
        used["ablation"] = {"train": config["ablation"]["train"], "infer": condition["ablation"]}
        if config["model"]["kind"] == "lexicon":  # which takes nothing from these
            del used["recipe"], used["decoding"]
        yield Evaluation(
            folder,
            run,
            record,
            read_metrics(folder),
            split,
            seed=(trained["config"]["seed"], condition["seed"]),
            name=own["logger"].get("name"),
            data=f"{record['checksums']['dialogues']} {limit}",
            settings=dict(_flat(used)),
            choices=choices | ({"decoding": "greedy"} if folder.name == "greedy" and folder != run else {}),
        )


def _flat(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        yield from _flat(value, f"{prefix}{key}.") if isinstance(value, Mapping) else [(prefix + key, value)]


def _label(group: Sequence[Evaluation], groups: Sequence[Sequence[Evaluation]]) -> str:
    """The model, and what else sets this row apart: a group's option where that says it, or else the keys."""
    own, everyone = group[0], [each[0] for each in groups]
    parts = [own.record["model"]]
    sections = {key.partition(".")[0] for key in own.settings} - {"ablation", "unseen_names", "own_upstream"}
    for section in sorted(sections, key=lambda name: (_FIRST.index(name) if name in _FIRST else len(_FIRST), name)):
        peers = [each for each in everyone if any(key.partition(".")[0] == section for key in each.settings)]
        if section != "model" and len({each.choices.get(section) for each in peers}) > 1:
            parts.append(f"{section}={own.choices.get(section)}")
        peers = [each for each in peers if each.choices.get(section) == own.choices.get(section)]
        for key, value in own.settings.items():
            if key.partition(".")[0] == section and _stands_out(key, value, peers):
                parts.append(f"{key}={value if isinstance(value, str) else json.dumps(value)}")
    parts += _ablation(own.settings)
    parts += [name.replace("_", " ") for name in ("unseen_names", "own_upstream") if own.settings[name]]
    if own.name and all(each.name == own.name for each in group):
        parts.insert(0, own.name)
    return ", ".join(parts) + " (cut short)" * any(each.record.get("cut_short", False) for each in group)


def _stands_out(key: str, value: Any, peers: Sequence[Evaluation]) -> bool:
    """A value that nearly all of many rows have goes without saying."""
    same = sum(each.settings.get(key) == value for each in peers)
    return same < len(peers) and (len(peers) < 5 or same <= len(peers) / 2)


def _ablation(settings: Mapping[str, Any]) -> list[str]:
    trained, inferred = (
        [part for part in ("history", "profile") if not settings[f"ablation.{stage}.{part}"]]
        for stage in ("train", "infer")
    )
    parts = [f"trained without {' or '.join(trained)}"] * bool(trained)
    if inferred != trained:
        parts.append(f"inferred without {' or '.join(inferred)}" if inferred else "inferred with both")
    return parts
