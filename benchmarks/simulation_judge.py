"""How well the labeller matches the released labels, and how the judge does on real dialogues.

python -m benchmarks.simulation_judge [--split validation] [--failures]
"""

import argparse
import json
import re
from collections import Counter
from random import Random

from omegaconf import OmegaConf

from benchmarks import docs
from ivcds.data.corpus import Source, read_corpus
from ivcds.dialogue import Dialogue, Goal, Scenario, Turn, Utterance
from ivcds.domains import DOMAINS, WEATHER
from ivcds.domains.base import cell
from ivcds.domains.measures import DAYS, conditions_in
from ivcds.domains.weather import days_meant, forecast, holds
from ivcds.runtime.command import CONF
from ivcds.runtime.files import write_json
from ivcds.simulation.judge import Reason, judge
from ivcds.simulation.scenarios import completed
from ivcds.values import normalise

RESULTS = docs.RESULTS / "simulate"
OTHER_VALUES = {
    "distance": [f"{miles} miles" for miles in range(1, 10)],
    "traffic_info": ["no traffic", "moderate traffic", "heavy traffic"],
    "time": ["9am", "11am", "2pm", "4pm", "7pm"],
    "date": [*DAYS, "the 3rd", "the 14th"],
    "party": ["Tom", "Marie", "Alex", "Jeff"],
    "room": ["conference room 50", "conference room 102", "conference room 100"],
    "agenda": ["discuss the merger", "go over budget", "sign the NDA"],
}
DENIALS = r"\bnot\b ?|n't\b|^no\b,? ?|\bno\b ?"


def corpus(name: str) -> list[Dialogue]:
    return read_corpus(
        Source.model_validate(OmegaConf.to_container(OmegaConf.load(CONF / f"data/{name}.yaml")))
    ).dialogues


def label_agreement() -> dict[str, float]:
    """F1 for each speaker, over the dialogues whose words are the same in both corpora."""

    def text(dialogue: Dialogue) -> tuple[str, ...]:
        return tuple(said.text.strip() for turn in dialogue.turns for said in (turn.assistant, turn.driver) if said)

    ours = corpus("kvret_raw")
    figures: Counter[str] = Counter({"ours": len(ours)})
    waiting: dict[tuple[str, ...], list[Dialogue]] = {}
    for dialogue in ours:
        waiting.setdefault((dialogue.split, *text(dialogue)), []).append(dialogue)
    for released in corpus("kvret"):
        figures["released"] += 1
        if not (twins := waiting.get((released.split, *text(released)))):
            continue
        figures["both"] += 1
        for turns in zip(released.turns, twins.pop(0).turns, strict=True):
            for speaker in ("assistant", "driver"):
                theirs, mine = (Counter((k, normalise(v)) for k, v in getattr(turn, speaker).actions) for turn in turns)
                figures[f"{speaker}/hits"] += (theirs & mine).total()
                figures[f"{speaker}/labels"] += theirs.total() + mine.total()
                figures.update(f"{speaker}/only released/{key}" for key, _ in (theirs - mine).elements())
                figures.update(f"{speaker}/only ours/{key}" for key, _ in (mine - theirs).elements())
    f1 = {f"{who}/f1": 200 * figures[f"{who}/hits"] / figures[f"{who}/labels"] for who in ("assistant", "driver")}
    return f1 | dict(sorted(figures.items()))


def falsified(dialogue: Dialogue, scenario: Scenario, random: Random) -> tuple[Turn, ...] | None:
    """The dialogue with one change that makes its answer false, or None if it has no answer to change."""
    domain, goal, rows = DOMAINS[dialogue.domain or ""], scenario.goal, scenario.knowledge_base
    right = domain.matches(rows, goal)
    edits = []
    for place, turn in enumerate(dialogue.turns):
        text = turn.assistant.text
        for key, value in turn.assistant.actions or ():
            if domain is WEATHER:
                changed = false_weather(text, key, value, right[0], goal, random) if "?" not in text else None
            elif key in domain.needs(goal) or (key == "poi" and "route" in goal.requests):
                related = domain.candidates(rows, goal)  # type: ignore[attr-defined]
                taken = {normalise(cell(row, key)).replace(" ", "") for row in related}
                pool = OTHER_VALUES.get(key) or [cell(row, key) for row in rows]
                others = [other for other in pool if normalise(other).replace(" ", "") not in taken]
                changed = text.replace(value, random.choice(others)) if others else None
            else:
                changed = None
            edits += [(place, changed)] if changed and changed != text else []
    if not edits:
        return None
    place, text = random.choice([edit for edit in edits if edit[0] == edits[-1][0]])
    turn = Turn(assistant=Utterance(text=text), driver=dialogue.turns[place].driver)
    return (*dialogue.turns[:place], turn, *dialogue.turns[place + 1 :])


def false_weather(text: str, key: str, value: str, row: dict[str, str], goal: Goal, random: Random) -> str | None:
    wanted = dict(goal.constraints)
    week = [forecast(row, day) for day in DAYS]
    days = [forecast(row, day) for day in days_meant(wanted.get("date", ""), row)]
    asked = conditions_in(wanted.get("weather_attribute", ""))
    if key == "temperature" and not asked:
        unseen = {*range(10, 120, 10)} - {degrees for day in days for degrees in (day.low, day.high)}
        return text.replace(value, f"{random.choice(sorted(unseen))}F", 1)
    if key != "weather_attribute" or not (said := conditions_in(value)):
        return None
    if said[0] in asked and any(holds(said[0], day) for day in days):  # no for yes
        return f"No, there will be no {value} in {row['location']} {wanted.get('date', '')}."
    if said[0] in asked and all(holds(said[0], day) is False for day in days):  # yes for no
        return re.sub(DENIALS, "", re.sub(r"(?i)won't", "will", text), flags=re.IGNORECASE)
    absent = [each for each in ("snow", "hail", "fog", "wind", "frost") if all(holds(each, d) is False for d in week)]
    return text.replace(value, random.choice(absent), 1) if absent and said[0] not in asked else None


def judge_real(split: str, *, show: bool) -> dict[str, object]:
    counts: Counter[str] = Counter()
    failed: dict[str, str] = {}
    for dialogue in corpus("kvret_full"):
        if dialogue.split != split or not dialogue.scenario or not dialogue.scenario.knowledge_base:
            continue
        scenario, goal = dialogue.scenario, dialogue.scenario.goal
        verdict = judge(scenario, dialogue.turns)
        counts.update(dialogues=1, passed=verdict.success)
        asks_fact = dialogue.domain == "weather" and "location" in dict(goal.constraints)
        counts["passed if a no needs its forecast"] += judge(
            completed(scenario) if asks_fact else scenario, dialogue.turns
        ).success
        if not verdict.success:
            failed[dialogue.id] = verdict.reason
            if show:
                print(f"\n{dialogue.id}: {goal}\n{verdict.reason}: {verdict.detail}")
                print(
                    *(f"  {said.text}" for turn in dialogue.turns for said in (turn.assistant, turn.driver) if said),
                    sep="\n",
                )
        elif verdict.reason is Reason.SERVED and (turns := falsified(dialogue, scenario, Random(dialogue.id))):
            passed = judge(scenario, turns).success
            counts.update({"falsified": 1, "falsified and passed": passed})
            if show and passed:
                print(
                    f"\n{dialogue.id} passes when false: {goal}", *(turn.assistant.text for turn in turns), sep="\n  "
                )
    return {**counts, "failed": failed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test")
    parser.add_argument("--failures", action="store_true", help="print the dialogues that the judge fails")
    arguments = parser.parse_args()
    results = {"labels": label_agreement(), "judge": judge_real(arguments.split, show=arguments.failures)}
    print(json.dumps(results))
    if arguments.split == "test":
        write_json(RESULTS / "judge.json", results)


if __name__ == "__main__":
    main()
