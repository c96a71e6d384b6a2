from pathlib import Path

from ivcds.dialogue import Split
from ivcds.report.comparison import compare
from ivcds.report.comparison_files import write_files
from ivcds.report.rows import find_rows
from ivcds.runtime.errors import UserError
from ivcds.runtime.runs import JobConfig, start_run
from ivcds.runtime.terminal import console, print_table, printable, warn
from ivcds.scoring.summary import HEADLINE


class Config(JobConfig):
    runs: Path
    split: Split | None


def main(config: Config) -> None:
    rows, left_out = find_rows(config.runs.expanduser(), config.split)
    for notice in left_out:
        warn(printable(notice))
    if not rows:
        raise UserError(f"{config.runs}: holds no finished run of train or evaluate with scores to compare")
    tables = compare(rows)
    with start_run(config, {}) as run:
        write_files(run.folder, tables, left_out)
        run.log_metrics({"rows": len(rows)})
    for table in tables:
        names = [name for name in table.names if name in HEADLINE]
        lines = [[printable(line.label), *(line.cell(name) for name in names)] for line in table.lines]
        print_table([printable(table.title), *(HEADLINE[name] for name in names)], lines)
    console.print(f"Report: {run.folder / 'report.html'}, with tables.md, tables.tex and tables.csv beside it")
