"""Comparison tables as Markdown, LaTeX, CSV and a page. A run's name stays text in each."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

lazy import pandas as pd

from ivcds.prompts import TASKS
from ivcds.report import quoted
from ivcds.report.comparison import COLUMNS, LEVEL, Line, Table
from ivcds.report.rows import Row
from ivcds.report.run_page import curves_plot, errors
from ivcds.runtime.files import write_text
from ivcds.runtime.pages import write_page
from ivcds.runtime.sheets import write_sheet
from ivcds.scoring.records import read_records
from ivcds.scoring.summary import HEADLINE

_KEY = (
    "Means over seeds, with their standard deviation. The best is bold, and those that a paired bootstrap over "
    f"dialogues does not tell from it (p of {LEVEL} or more) are italic."
)
_ROWS_PLOTTED = 9  # as many as there are colours
_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "\n": " ",
}


def write_files(folder: Path, tables: Sequence[Table], left_out: Sequence[str]) -> None:
    write_text(folder / "tables.md", "\n\n".join(f"{markdown(table)}\n\n{_note(table)}" for table in tables) + "\n")
    write_text(folder / "tables.tex", "% Needs the packages booktabs and graphicx.\n" + "\n".join(map(_latex, tables)))
    write_sheet(folder / "tables.csv", pd.DataFrame([cell for table in tables for cell in _cells(table)]))
    sections = [_section(table) for table in tables]
    write_page(
        folder / "report.html",
        "ivcds.report",
        "comparison.html",
        title="Runs compared",
        sections=sections,
        left_out=left_out,
        columns=COLUMNS,
    )


def _note(table: Table) -> str:
    return f"{_KEY} {quoted.TABLE_NOTE}" if any(line.row is None for line in table.lines) else _KEY


def _grid(table: Table, names: Sequence[str], escape: Callable[[str], str], best: str, tied: str) -> list[list[str]]:
    def cell(line: Line, name: str) -> str:
        return {"best": best, "tied": tied}.get(line.mark(name), "%s") % escape(line.cell(name))

    header = [escape(table.title), "Seeds", *(COLUMNS[name] for name in names)]
    return [header, *([escape(line.label), line.seeds, *(cell(line, name) for name in names)] for line in table.lines)]


def markdown(table: Table, names: Sequence[str] | None = None) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&$~]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))

    header, *lines = _grid(table, names or table.names, escape, "**%s**", "*%s*")
    rule = ["---", *["---:"] * len(header[1:])]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *lines))


def _latex(table: Table) -> str:
    def escape(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    header, *lines = (
        " & ".join(cells) + r" \\" for cells in _grid(table, table.names, escape, r"\textbf{%s}", r"\textit{%s}")
    )
    tabular = [
        rf"\begin{{tabular}}{{l{'r' * (len(table.names) + 1)}}}",
        r"\toprule",
        header,
        r"\midrule",
        *lines,
        r"\bottomrule",
    ]
    caption = rf"\caption{{{escape(_note(table))}}}"
    return "\n".join(
        [r"\begin{table}", caption, r"\resizebox{\linewidth}{!}{%", *tabular, r"\end{tabular}}", r"\end{table}", ""]
    )


def _cells(table: Table) -> list[dict[str, object]]:
    return [
        {"table": table.title, "row": line.label, "quoted": line.row is None, "seeds": line.seeds, "score": name}
        | {"mean": score.mean, "sd": score.spread, "p_against_best": score.p_value}
        | dict(zip(("low", "high"), score.interval or (None, None), strict=True))
        for line in table.lines
        for name, score in line.scores.items()
    ]


def _section(table: Table) -> dict[str, object]:
    rows = [line.row for line in table.lines if line.row]
    names = [name for name in table.names if name in HEADLINE]
    trained = [row for row in rows if (row.first.folder / "curves.csv").exists()][:_ROWS_PLOTTED]
    return {
        "table": table,
        "note": _note(table),
        "interval_header": ["", *(HEADLINE[name] for name in names)],
        "intervals": [[line.label, *(_interval(line, name) for name in names)] for line in table.lines if line.row],
        "curves": curves_plot({row.label: row.first.folder / "curves.csv" for row in trained}),
        "errors": [(row.label, found) for row in rows if (found := _errors(row))],
    }


def _interval(line: Line, name: str) -> str:
    if not (score := line.scores.get(name)) or not score.interval:
        return "-"
    test = "" if score.p_value is None else f"\np = {score.p_value:.3f}"
    return f"{score.interval[0]:.1f} to {score.interval[1]:.1f}{test}"


def _errors(row: Row) -> dict[str, list[list[str]]]:
    """Of the first seed. A record that was kept without its text has none."""
    paths = (row.first.folder / name for name in (f"predictions.{row.first.split}.jsonl", "predictions.jsonl"))
    path = next(filter(Path.exists, paths), None)
    records = read_records(path) if path else []
    return {task: found for task in TASKS if (found := errors(records, task))}
