"""What a simulation prints."""

from collections.abc import Sequence

from ivcds.dialogue import Dialogue
from ivcds.domains import DOMAINS
from ivcds.domains.base import Rows, cell
from ivcds.domains.measures import DAYS
from ivcds.report import simulation_summary as summary
from ivcds.report.simulation_baseline import Change
from ivcds.runtime.terminal import console, print_table, printable

_MOST_ROWS = 40


def print_summary(source: str, dialogues: Sequence[Dialogue], changes: Sequence[Change]) -> None:
    possible = [dialogue for dialogue in dialogues if summary.outcome_of(dialogue).possible]
    groups = {"goals that can be met": possible}
    groups |= {f"  {kind}": group for kind, group in summary.grouped(possible, summary.kind_of).items()}
    groups["impossible goals"] = [dialogue for dialogue in dialogues if not summary.outcome_of(dialogue).possible]
    rates = {name: summary.success_rate(group) for name, group in groups.items() if group}
    console.print(f"Scenarios: {source}")
    print_table(["", "dialogues", "success (95 % interval)"], [[n, str(r.dialogues), str(r)] for n, r in rates.items()])
    for (reason, kind), count in summary.failures(dialogues)[:3]:
        console.print(f"{count:>5} failed: {reason} ({kind})")
    slipped = sum(bool(summary.outcome_of(dialogue).slips) for dialogue in dialogues)
    console.print(f"The driver slipped in {slipped} of {len(dialogues)} dialogues.")
    for change in changes:
        if change is changes[0] or change.verdict in ("worse", "better"):
            counts = f"{len(change.broke)} broke, {len(change.fixed)} fixed, p = {change.p_value:.2g}"
            console.print(f"Against the baseline, {change.name}: {change.verdict} ({counts})")


def print_transcript(dialogue: Dialogue) -> None:
    for line in summary.lines_of(dialogue):
        console.print(printable(line))
    outcome = summary.outcome_of(dialogue)
    console.print(printable(f"Judge: {outcome.reason}. {outcome.detail}\n"))


def print_knowledge_base(rows: Rows) -> None:
    for row in rows[:_MOST_ROWS]:
        keys = dict.fromkeys(key for domain in DOMAINS.values() if cell(row, domain.subject) for key in domain.columns)
        # A week of forecasts is too wide for a line, and its cells make no sense without their days.
        cells = [f"\n    {key}: {cell(row, key)}" if key in (*DAYS, "today") else f"  {cell(row, key)}" for key in keys]
        console.print(printable("".join(text for key, text in zip(keys, cells, strict=True) if cell(row, key))))
    if len(rows) > _MOST_ROWS or not rows:
        console.print(f"  and {len(rows) - _MOST_ROWS} more rows" if rows else "  The knowledge base is empty.")
