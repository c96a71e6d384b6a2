from pathlib import Path

from ivcds.report.terminal import print_details
from ivcds.runtime.files import checksum, folder_checksums
from ivcds.runtime.runs import JobConfig, start_run
from ivcds.runtime.terminal import console
from ivcds.scoring.records import Answered, read_records
from ivcds.scoring.results import protocol, save_results
from ivcds.scoring.wordnet import warn_if_missing


class Config(JobConfig):
    predictions: Path
    empty_turn_credit: bool | None


def main(config: Config) -> None:
    path = config.predictions
    records = read_records(path)
    credit = config.empty_turn_credit
    if credit is None:  # the file's own rule, or else the paper's
        credit = records[0].empty_turn_credit is not False
    by_split: dict[str, list[Answered]] = {}
    for record in records:
        by_split.setdefault(record.split, []).append(record)
    warn_if_missing()
    with start_run(config, folder_checksums(path) if path.is_dir() else {path.name: checksum(path)}) as run:
        run.note(protocol=protocol(credit))
        run.log_metrics(save_results(run.folder, by_split, credit))
    print_details(run.metrics, list(by_split))
    console.print(f"Run: {run.folder}")
