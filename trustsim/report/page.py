"""A report is a list of sections, each with a note, a table and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ivcds.runtime.pages import write_page
from ivcds.runtime.runs import Run
from ivcds.runtime.terminal import console, print_table, warn


@dataclass(frozen=True)
class Section:
    title: str
    note: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    figures: Mapping[str, str] = field(default_factory=dict)  # From caption to picture.
    in_terminal: Sequence[str] = ()  # The columns to print, where all would not fit.


def publish(run: Run, title: str, about: str, sections: Sequence[Section], notices: Sequence[str] = ()) -> None:
    path = run.folder / "report.html"
    write_page(path, "trustsim.report", "report.html", title=title, about=about, notices=notices, sections=sections)
    run.note(about=about, notices=list(notices))
    console.print(about)
    for section in sections:
        if section.rows:
            run.log_table(section.title, section.header, section.rows)
            console.print(f"\n{section.title}", style="bold")
            columns = [section.header.index(name) for name in section.in_terminal or section.header]
            header, *rows = ([row[column] for column in columns] for row in (section.header, *section.rows))
            print_table(header, rows)
    for notice in notices:
        warn(notice)
    console.print(f"Report: {path}")
