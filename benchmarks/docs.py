"""Writes generated tables into the docs, between a pair of comments."""

from collections.abc import Iterable, Sequence
from pathlib import Path

_ROOT = Path(__file__).parents[1]
RESULTS = _ROOT / "outputs" / "results"


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        texts = ("" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
        return f"| {' | '.join(texts)} |"

    return "\n".join([line(header), "|---|" + "---:|" * (len(header) - 1), *map(line, rows)])


def put(page: str, name: str, table: str) -> None:
    path, opening, closing = _ROOT / "docs" / page, f"<!-- {name} -->\n", f"<!-- /{name} -->"
    before, rest = path.read_text().split(opening)
    path.write_text(f"{before}{opening}{table}\n{rest[rest.index(closing) :]}")
