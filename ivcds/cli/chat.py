from pathlib import Path

from pydantic import Field

from ivcds.domains.base import actions_of
from ivcds.models.interface import Decoding, Hardware
from ivcds.models.storage import read_card
from ivcds.prompts import as_text
from ivcds.report.simulation_terminal import print_knowledge_base
from ivcds.runtime.runs import JobConfig
from ivcds.runtime.terminal import console, printable
from ivcds.simulation.driver import Driver
from ivcds.simulation.judge import judge
from ivcds.simulation.selection import Selection


class Config(JobConfig, Selection):
    run: Path
    decoding: Decoding
    hardware: Hardware
    dialogues: int = Field(ge=1, le=100_000)
    patience: int = Field(ge=0, le=50)
    show_actions: bool


def main(config: Config) -> None:
    selected = config.select(read_card(config.run), config.dialogues)
    driver = Driver.load(config.run, patience=config.patience, decoding=config.decoding, hardware=config.hardware)
    console.print(f"You are the assistant. Scenarios: {selected.source}. Ctrl-D ends the chat.")
    for case in selected.cases:
        console.print(f"\n{case.id}", style="bold")
        print_knowledge_base(case.scenario.knowledge_base)
        conversation = driver.start(case.scenario.goal, f"{config.seed}/{case.id}/0")
        heard = ""
        while True:
            turn = conversation.reply(heard)
            console.print(printable(f"Driver: {turn.text}"), style="cyan")
            if config.show_actions:
                labels = f"  heard: {as_text(turn.understood)}\n  meant: {as_text(turn.actions)}"
                console.print(printable(labels), style="dim")
            if turn.done:
                break
            try:
                heard = input("You: ")
            except EOFError:
                console.print()
                return
        verdict = judge(case.scenario, conversation.turns)
        console.print(printable(f"Goal: {as_text(actions_of(case.scenario.goal))}"))
        console.print(
            printable(f"Judge: {verdict.reason}. {verdict.detail}"), style="green" if verdict.success else "red"
        )
