import hashlib
import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field
from tqdm import tqdm

from ivcds.dialogue import Dialogue
from ivcds.models.interface import Decoding, Hardware
from ivcds.models.storage import read_card
from ivcds.report import simulation_summary as summary
from ivcds.report.simulation import warnings_for, write_report
from ivcds.report.simulation_baseline import Change, compare
from ivcds.report.simulation_terminal import print_summary, print_transcript
from ivcds.runtime.errors import UserError
from ivcds.runtime.runs import JobConfig, Run, find_earlier, read_record, start_run
from ivcds.runtime.terminal import console, printable, warn
from ivcds.simulation.assistants.base import AssistantChoice, Unreachable
from ivcds.simulation.driver import Driver
from ivcds.simulation.log import open_log, read_log
from ivcds.simulation.loop import Trial, converse, trials_of
from ivcds.simulation.selection import Selection


class Config(JobConfig, Selection):
    run: Path
    assistant: AssistantChoice
    decoding: Decoding
    hardware: Hardware
    dialogues: int = Field(ge=1, le=100_000)
    trials: int = Field(ge=1, le=100)
    patience: int = Field(ge=0, le=50)
    baseline: Path | None
    min_success: float | None = Field(ge=0, le=100)
    resume: bool | Path = Field(exclude=True)  # left out of the job key, which finds the run to resume


class CheckFailed(UserError):
    """The run was whole, and the assistant was not good enough."""

    exit_status = 3


def main(config: Config) -> float:
    if config.min_success and config.min_success <= 1:
        raise UserError(f"min_success runs from 0 to 100; did you mean {100 * config.min_success:g}?")
    selected = config.select(read_card(config.run), config.dialogues)
    trials = _trials(config, trials_of(selected.cases, config.trials, config.seed))
    baseline = _baseline(config.baseline, trials) if config.baseline else []
    inputs = {"scenarios": _fingerprint(trials), "model": read_record(config.run)["job_key"]}
    earlier = _to_resume(config, inputs)
    assistant = config.assistant.build()
    assistant.check()
    notices = [
        f"Left out {n} goals that the model was not trained for: {kind}." for kind, n in selected.left_out.items()
    ]
    for notice in notices:
        warn(notice)
    driver = Driver.load(config.run, patience=config.patience, decoding=config.decoding, hardware=config.hardware)

    with start_run(config, inputs, earlier) as run, open_log(run.folder) as (dialogues, save):
        run.note(data=selected.source, left_out=selected.left_out)
        about = f"Scenarios: {selected.source}. Assistant: {run.record['choices']['assistant']}. "
        about += f"Driver: {driver.card.name}, trained on {driver.card.data}."
        finished = {dialogue.id for dialogue in dialogues}
        started, cause = time.perf_counter(), "it was interrupted"
        try:
            with tqdm(total=len(trials), initial=len(finished), unit="dialogue", leave=False, disable=None) as bar:
                left = [trial for trial in trials if trial.id not in finished]
                converse(driver, assistant, left, lambda dialogue: (save(dialogue), bar.update()))
        except Unreachable as error:
            cause = str(error)
            raise
        finally:
            if len(dialogues) < len(trials):
                stopped = f"The run stopped after {len(dialogues)} of {len(trials)} dialogues: {cause}."
                notices.insert(0, f"{stopped} To go on, repeat the command with resume={run.folder}")
                warn(notices[0])
            run.log_metrics({"time/simulate": time.perf_counter() - started})
            changes = _publish(run, dialogues, baseline, about, notices, log_text=config.logger.log_text)

    if config.only is not None:
        print_transcript(dialogues[0])
    for warning in warnings_for(dialogues):
        warn(printable(warning))
    print_summary(selected.source, dialogues, changes)
    console.print(f"Report: {run.folder / 'report.html'}")
    _enforce(run.metrics["success"], config.min_success, changes)
    return run.metrics["success"]


def _trials(config: Config, trials: list[Trial]) -> list[Trial]:
    if config.only is None:
        return trials
    if wanted := [trial for trial in trials if trial.id == str(config.only)]:
        return wanted
    raise UserError(f"only={config.only}: there is no such trial with trials={config.trials}")


def _fingerprint(trials: Sequence[Trial]) -> str:
    digest = hashlib.sha256()
    for trial in trials:
        digest.update(f"{trial.seed} {trial.case.scenario.model_dump_json()}".encode())
    return digest.hexdigest()


def _baseline(folder: Path, trials: Sequence[Trial]) -> list[Dialogue]:
    baseline = read_log(folder)
    scenarios = {dialogue.id: dialogue.scenario for dialogue in baseline}
    shared = sum(scenarios.get(trial.id) == trial.case.scenario for trial in trials)
    if 2 * shared <= min(len(trials), len(baseline)):
        raise UserError(f"baseline={folder}: it met other scenarios; use the seed, data and split in its config.yaml")
    if shared < len(trials):
        warn(f"The baseline has {shared} of these {len(trials)} dialogues. Only those are compared.")
    return baseline


def _to_resume(config: Config, inputs: dict[str, str]) -> Path | None:
    if config.resume is False:
        return None
    if config.resume is True:
        if not (earlier := find_earlier(config, inputs)):
            raise UserError("resume=true: no earlier run has these settings; name its folder, as resume=FOLDER")
        return earlier[0]
    if read_record(config.resume).get("checksums") != inputs:
        raise UserError(f"resume={config.resume}: that run had other scenarios or another driver; see its config.yaml")
    return config.resume


def _publish(
    run: Run, dialogues: list[Dialogue], baseline: list[Dialogue], about: str, notices: list[str], *, log_text: bool
) -> list[Change]:
    changes = compare(dialogues, baseline)
    write_report(run.folder / "report.html", dialogues, about, notices, changes)
    if not dialogues:
        return changes
    figures = summary.metrics(dialogues)
    for whole in changes[:1]:
        figures |= {"baseline/broke": len(whole.broke), "baseline/fixed": len(whole.fixed), "baseline/p": whole.p_value}
    run.log_metrics(figures)
    failures = [(*cause, count) for cause, count in summary.failures(dialogues)]
    run.log_table("failures", ["reason", "kind", "dialogues"], failures)
    if log_text:  # even on a public corpus, the replies are the user's own
        failed = [dialogue for dialogue in dialogues if dialogue.outcome and not dialogue.outcome.success][:100]
        rows = [(each.id, summary.outcome_of(each).detail, "\n".join(summary.lines_of(each))) for each in failed]
        run.log_table("failed_dialogues", ["id", "judge", "transcript"], rows)
    return changes


def _enforce(success: float, min_success: float | None, changes: Sequence[Change]) -> None:
    drops = [f"{c.name} ({c.before:.1f} to {c.after:.1f} %)" for c in changes if c.verdict == "worse"]
    complaints = [f"worse than the baseline in {', '.join(drops)}"] if drops else []
    if min_success is not None and success < min_success:
        complaints.append(f"success is {success:.1f} %, below min_success={min_success:g}")
    if complaints:
        raise CheckFailed("; ".join(complaints))
