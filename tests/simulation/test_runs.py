from itertools import islice, pairwise

import pytest

from ivcds.data.sample import sample_dialogues
from ivcds.dialogue import Dialogue, Outcome, Turn
from ivcds.domains import KINDS
from ivcds.report import simulation_summary as summary
from ivcds.report.simulation import UNGROUNDED, warnings_for
from ivcds.report.simulation_baseline import compare
from ivcds.simulation.assistants.base import Assistant, Reply
from ivcds.simulation.assistants.rules import RulesAssistant
from ivcds.simulation.scenarios import from_dialogues

USELESS = {
    "apologises": lambda prompt: "I'm sorry, I can't help with that.",
    "repeats": lambda prompt: prompt["messages"][-1]["content"],
    "says no": lambda prompt: "No.",
    "claims": lambda prompt: "Done! I have set the reminder and started the route.",
    "reads out": lambda prompt: ". ".join(", ".join(row.values()) for row in prompt["knowledge_base"]),
}


class Useless(Assistant):
    habit: str

    async def reply(self, prompt):
        assert prompt.keys() == {"dialogue_id", "messages", "knowledge_base"}
        return Reply(text=USELESS[self.habit](prompt))


def test_success_falls_as_faults_rise(simulate):
    figures = [summary.metrics(simulate(RulesAssistant(faults=faults))) for faults in (0, 0.3, 0.6, 1)]
    assert figures[0]["success"] >= 97 and figures[0]["impossible/success"] >= 90
    assert all(more["success"] > less["success"] for more, less in pairwise(figures))
    assert all(each["driver/slips"] <= 2 and each["driver/values_said"] >= 95 for each in figures)
    assert figures[0]["deeds/verified"] and not figures[0]["wrong_values"] and figures[-1]["wrong_values"]


@pytest.mark.parametrize("habit", USELESS)
def test_useless_assistants_fail(simulate, habit):
    dialogues = simulate(Useless(habit=habit), count=60)
    assert summary.metrics(dialogues)["success"] <= 5
    assert (UNGROUNDED in warnings_for(dialogues)) is (habit != "reads out")


def test_a_seed_fixes_the_scenarios_and_the_drivers(simulate):
    def cases(seed):
        return list(islice(from_dialogues(sample_dialogues(30, 0), "test", seed, 0.1), 60))

    assert cases(0) == cases(0) != cases(1)
    good, bad = simulate(RulesAssistant(), count=200), simulate(Useless(habit="says no"), count=20)
    assert {each.turns[0] for each in bad} <= {each.turns[0] for each in good}
    assert {summary.kind_of(each) for each in good} == {*KINDS, "impossible"}


def test_a_baseline_tells_a_new_fault_from_noise(simulate):
    baseline = simulate(RulesAssistant(faults=0.2), count=200)
    rerun = compare(simulate(RulesAssistant(faults=0.2, seed=1), count=200), baseline)
    assert rerun[0].broke and rerun[0].fixed and all(change.verdict in ("noise", "same") for change in rerun)
    broken = compare(simulate(RulesAssistant(faults=1, fault_in="event"), count=200), baseline)
    assert [change.name for change in broken[1:] if change.verdict == "worse"] == ["event"]


def test_trials_of_one_scenario_do_not_narrow_the_interval():
    results = {"a": [True, True, True], "b": [True, True, False]}
    dialogues = [
        Dialogue(id=f"{name}{n}", split="test", turns=[Turn()], outcome=Outcome(success=success, scenario_id=name))
        for name, trials in results.items()
        for n, success in enumerate(trials)
    ]
    assert summary.pass_hat(dialogues) == pytest.approx({1: 250 / 3, 2: 200 / 3, 3: 50})
    once, thrice = summary.success_rate(dialogues[:1]), summary.success_rate(dialogues[:3])
    assert once.low == thrice.low == pytest.approx(20.65, abs=0.01)  # Wilson's bound for one success in one
