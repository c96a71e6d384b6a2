"""`report.html` of a simulation: the success rate, the commonest failures, and every transcript."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ivcds.dialogue import Dialogue, Stop
from ivcds.domains import domain_of, rows_of
from ivcds.domains.base import Rows
from ivcds.report import simulation_summary as summary
from ivcds.report.simulation_baseline import Change
from ivcds.report.simulation_summary import kind_of, outcome_of
from ivcds.runtime.pages import COLOURS, plot, write_page

_MOST_TRANSCRIPTS = 2000
_MOST_ROWS = 12  # of a knowledge base, beside a transcript
UNGROUNDED = (
    "Most answers name nothing in the knowledge base. If the assistant has its own data, give that data as "
    "knowledge_base=FILE: it is being judged against facts that it doesn't have."
)


def warnings_for(dialogues: Sequence[Dialogue]) -> list[str]:
    """What a reader must know before the success rate."""
    outcomes = [outcome_of(dialogue) for dialogue in dialogues]
    grounded = [outcome.grounded for outcome in outcomes if outcome.grounded is not None]
    warnings = [UNGROUNDED] if 2 * sum(grounded) < len(grounded) else []
    if errors := Counter(outcome.error for outcome in outcomes if outcome.error):
        warnings.append(
            f"{errors.total()} of {len(dialogues)} dialogues ended in an assistant error, and count as failures. "
            f"The commonest: {errors.most_common(1)[0][0]}"
        )
    return warnings


def write_report(
    path: Path, dialogues: Sequence[Dialogue], about: str, notices: Sequence[str], changes: Sequence[Change]
) -> None:
    if not dialogues:
        write_page(path, "ivcds.report", "simulation_empty.html", title="Assistant test", about=about, notices=notices)
        return
    outcomes = [outcome_of(dialogue) for dialogue in dialogues]
    kinds = summary.grouped(dialogues, kind_of)
    figures = summary.metrics(dialogues)
    tags = {dialogue.id: _tags(dialogue, changes) for dialogue in dialogues}
    shown = sorted(dialogues, key=lambda dialogue: (outcome_of(dialogue).success, kind_of(dialogue)))[
        :_MOST_TRANSCRIPTS
    ]
    counts = Counter(tag for dialogue in shown for tag in tags[dialogue.id])
    numbers = {tag: number for number, tag in enumerate(sorted(counts))}
    failures = summary.failures(dialogues)
    write_page(
        path,
        "ivcds.report",
        "simulation.html",
        title="Assistant test",
        about=about,
        notices=[*warnings_for(dialogues), *notices],
        rate=summary.success_rate(summary.headline(dialogues)),
        figures=figures,
        failures=[(reason, kind, count) for (reason, kind), count in failures[:8]],
        chart=plot(lambda axes: _draw(axes, kinds, dialogues), size=(10, 3.2), ncols=2),
        changes=changes,
        domains=[_breakdown(*item) for item in summary.by_domain(dialogues).items()],
        kinds=[_breakdown(*item) for item in kinds.items()],
        pass_hat=summary.pass_hat(dialogues),
        errors=Counter(outcome.error for outcome in outcomes if outcome.error).most_common(20),
        slips=Counter(slip for outcome in outcomes for slip in outcome.slips).most_common(),
        filters={
            group: [(numbers[tag], tag[1], counts[tag]) for tag in numbers if tag[0] == group]
            for group in ("Result", "Request", "Failure")
        },
        transcripts=[(each, [numbers[tag] for tag in tags[each.id]], _relevant_rows(each)) for each in shown],
    )


def _tags(dialogue: Dialogue, changes: Sequence[Change]) -> list[tuple[str, str]]:
    outcome = outcome_of(dialogue)
    results = {
        "succeeded": outcome.success,
        "failed": not outcome.success,
        "driver slipped": bool(outcome.slips),
        "claimed, not verified": outcome.verified is False,
        "broke": any(dialogue.id in change.broke for change in changes[:1]),
        "fixed": any(dialogue.id in change.fixed for change in changes[:1]),
    }
    tags = [("Result", name) for name, applies in results.items() if applies]
    return [*tags, ("Request", kind_of(dialogue)), *([] if outcome.success else [("Failure", outcome.reason)])]


def _relevant_rows(dialogue: Dialogue) -> Rows:
    """The rows that meet the goal, or all of them where none does."""
    scenario = dialogue.scenario
    domain = scenario and domain_of(scenario.goal)
    if not scenario or not domain or "reminder" in scenario.goal.requests:
        return []
    rows = rows_of(domain, scenario.knowledge_base)
    found = domain.matches(rows, scenario.goal)
    columns = domain.columns if found else [key for key in (domain.subject, "poi_type") if key in domain.columns]
    return [{key: row.get(key, "") for key in columns} for row in (found or rows)[:_MOST_ROWS]]


def _breakdown(name: str, dialogues: Sequence[Dialogue]) -> list[Any]:
    figures = summary.measures(dialogues)
    times = "-"
    if "reply_time/median" in figures:
        times = f"{figures['reply_time/median']:.2f} / {figures['reply_time/p95']:.2f}"
    return [
        name,
        len(dialogues),
        str(summary.success_rate(dialogues)),
        f"{figures['turns']:.1f}",
        times,
        *(figures.get(f"stop/{stop}", 0) for stop in Stop),
        figures["wrong_values"],
        sum(bool(outcome_of(dialogue).slips) for dialogue in dialogues),
    ]


def _draw(axes: Any, kinds: Mapping[str, Sequence[Dialogue]], dialogues: Sequence[Dialogue]) -> None:
    rates = {name: summary.success_rate(group) for name, group in kinds.items()}
    names = sorted(rates, key=lambda name: -rates[name].value)
    spread = [[abs(getattr(rates[name], end) - rates[name].value) for name in names] for end in ("low", "high")]
    axes[0].barh(names, [rates[name].value for name in names], xerr=spread, color=COLOURS[5], height=0.65)
    axes[0].set(xlim=(0, 100), xlabel="Success, %")
    reasons = Counter(outcome.reason for outcome in map(outcome_of, dialogues) if not outcome.success).most_common()
    if not reasons:
        axes[1].set_axis_off()
        return
    bars = axes[1].barh(*zip(*reversed(reasons), strict=True), color=COLOURS[3], height=0.65)
    axes[1].bar_label(bars, padding=3)
    axes[1].set(xlabel="Failed dialogues", ylim=(min(len(reasons) - 6, 0) - 0.6, len(reasons) - 0.4))
    axes[1].xaxis.get_major_locator().set_params(integer=True)
