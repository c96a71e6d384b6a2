"""Success of the built-in assistant with faults and in other words, of useless assistants, and against a baseline.

python -m benchmarks.simulation_success RUN [--split validation] [--dialogues 500] [--only voice chatty]
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.simulation_assistants import REWORDED, USELESS, Worded
from benchmarks.simulation_judge import RESULTS, corpus
from ivcds import Driver
from ivcds.data.jsonl import write_jsonl
from ivcds.dialogue import Dialogue
from ivcds.models.interface import Decoding, Model
from ivcds.prompts import Prediction, Request
from ivcds.report.simulation_baseline import compare
from ivcds.report.simulation_summary import metrics
from ivcds.runtime.files import write_json
from ivcds.simulation.assistants.base import Assistant
from ivcds.simulation.assistants.rules import RulesAssistant
from ivcds.simulation.loop import converse, trials_of
from ivcds.simulation.scenarios import Case, from_dialogues

SHOWN = ("success", "impossible/success", "turns", "driver/slips", "driver/values_said", "driver/plain_turns")
RERUNS, RERUN_DIALOGUES = 20, 200


class Remembering:
    """The assistants meet the same drivers, so most of the model's work recurs."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.known: dict[tuple[Request, Decoding], Prediction] = {}

    def predict(self, requests: Sequence[Request], decoding: Decoding) -> list[Prediction]:
        keys = [(replace(each, seed=0) if decoding.wording == "greedy" else each, decoding) for each in requests]
        if new := [key for key in dict.fromkeys(keys) if key not in self.known]:
            self.known |= zip(new, self.model.predict([request for request, _ in new], decoding), strict=True)
        return [self.known[key] for key in keys]


def scenarios(split: str, count: int) -> list[Case]:
    dialogues = [dialogue for dialogue in corpus("kvret_full") if dialogue.split == split]
    return list(islice(from_dialogues(dialogues, split, seed=0, impossible_share=0.1), count))


def run(driver: Driver, assistant: Assistant, cases: list[Case]) -> list[Dialogue]:
    dialogues: list[Dialogue] = []
    converse(driver, assistant, trials_of(cases, trials=1, seed=0), dialogues.append)
    return dialogues


def false_alarms(driver: Driver, cases: list[Case]) -> dict[str, object]:
    def drops(assistant: Assistant, baseline: list[Dialogue]) -> list[str]:
        return [change.name for change in compare(run(driver, assistant, cases), baseline) if change.verdict == "worse"]

    flaky = run(driver, RulesAssistant(faults=0.3), cases)
    failed = sum(bool(drops(RulesAssistant(faults=0.3, seed=seed), flaky)) for seed in range(1, RERUNS + 1))
    named = drops(RulesAssistant(faults=1, fault_in="temperature"), run(driver, RulesAssistant(), cases))
    return {"dialogues": len(cases), "reruns": RERUNS, "failed": failed, "named after a fault in temperature": named}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--split", default="test")
    parser.add_argument("--dialogues", type=int, default=500)
    parser.add_argument("--only", nargs="*", help="the names of some assistants, or baseline")
    parser.add_argument("--save", type=Path, help="a folder for each assistant's dialogues")
    arguments = parser.parse_args()
    driver, cases = Driver.load(arguments.run), scenarios(arguments.split, arguments.dialogues)
    driver.model = Remembering(driver.model)
    assistants: dict[str, Assistant] = {f"faults={f:g}": RulesAssistant(faults=f) for f in (0, 0.1, 0.25, 0.5, 1)}
    assistants |= {style: Worded(style=style) for style in REWORDED | USELESS}
    results: dict[str, object] = {}
    for name, assistant in assistants.items():
        if not arguments.only or name in arguments.only:
            dialogues = run(driver, assistant, cases)
            figures = {key: round(value, 1) for key, value in metrics(dialogues).items() if key in SHOWN}
            results[name] = figures | Counter(slip for dialogue in dialogues for slip in dialogue.outcome.slips)
            print(name, results[name], flush=True)
            if arguments.save:
                write_jsonl(arguments.save / name / "dialogues.jsonl", dialogues)
    if not arguments.only or "baseline" in arguments.only:
        results["baseline"] = false_alarms(driver, cases[:RERUN_DIALOGUES])
        print("baseline", results["baseline"])
    if arguments.split == "test" and not arguments.only:
        write_json(RESULTS / "success.json", results)


if __name__ == "__main__":
    main()
