"""What a command shows while it works and when it ends."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

# Markup is off, so that `[poi]` and users' text are printed as they are.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
error_console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> None:
    """Names on the left, figures to two decimals on the right."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(header):
        table.add_column(name, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(
            *("-" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        )
    console.print(table)


def printable(text: str) -> str:
    """Control codes in someone else's text must not reach the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)


def warn(message: str) -> None:
    error_console.print(message, style="yellow")
