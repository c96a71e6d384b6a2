"""Reads CSV sheets as people and spreadsheets save them, and writes sheets in which text stays text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from ivcds.runtime.errors import UserError
from ivcds.runtime.files import require_file

MAX_MEGABYTES = 200
SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. A signed number is harmless.
_FORMULA = r"'*(?![+-][\d.,]+\Z)[=+\-@\t\r]"
_GROUPED_THOUSANDS = r"[+-]?[1-9]\d{0,2},\d{3}"


@dataclass(frozen=True)
class Sheet:
    """A table of trimmed text. `cells` is indexed by the row numbers that a spreadsheet shows, and "" is empty."""

    path: Path
    cells: pd.DataFrame
    separator: str

    def error(self, row: int, column: str, cause: str) -> UserError:
        return UserError(f"{self.path}, row {row}, column {column}: {cause}")

    def reject(self, column: str, wrong: pd.Series | np.ndarray, cause: str) -> None:
        """Stops at the first cell of `column` where `wrong` is true, saying "'VALUE' CAUSE"."""
        rows = self.cells.index[wrong]
        if len(rows):
            value = self.cells.at[rows[0], column]
            raise self.error(rows[0], column, f"{value[:40]!r} {cause}" if value else "the cell is empty")

    def numbers(self, column: str) -> np.ndarray:
        """A column of finite numbers, written with decimal points or decimal commas."""
        texts = self.cells[column]
        if "," in "".join(texts.to_numpy()):
            two_readings = "may have a decimal mark or a thousands separator: write it with no thousands separator"
            if self.separator == ",":
                grouped = texts.str.fullmatch(_GROUPED_THOUSANDS)
                if grouped[texts.str.contains(",")].all():
                    self.reject(column, grouped, two_readings)
            self.reject(column, texts.str.fullmatch(_GROUPED_THOUSANDS.replace(",\\d", r"\.\d")), two_readings)
            texts = texts.str.replace(",", ".")
        codes, distinct = pd.factorize(texts)
        values = np.array([_number(text) for text in distinct], dtype=float)[codes]
        self.reject(column, ~np.isfinite(values), "is not a number")
        return values


def read_sheet(
    path: Path,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    other_names: Mapping[str, Sequence[str]] | None = None,
) -> Sheet:
    """Reads a UTF-8 CSV file with any of `SEPARATORS`, skipping empty rows, unnamed columns and any title.

    Columns in `required` and `optional` match whatever their case, spaces and underscores, and come back under the
    name given here, as do their `other_names`. The others keep the name that they have in the file.
    """
    text = _read_text(path)
    known = {_key(name): name for name in (*required, *optional)}
    known |= {_key(other): name for name, others in (other_names or {}).items() for other in others}
    separator = max(SEPARATORS, key=lambda candidate: _plausibility(text, candidate, known))
    rows = dict(_rows(path, text, separator))
    if not rows:
        raise UserError(f"{path}: the file is empty")
    header_row = _header_row(dict(islice(rows.items(), HEADER_WITHIN_ROWS)), known)
    header = [known.get(_key(name), _clean(name)) for name in rows[header_row]]
    _check_header(f"{path}, row {header_row}", header, required)

    body = {number: row for number, row in rows.items() if number > header_row}
    if not body:
        raise UserError(f"{path}: there are no rows below the header")
    for number, row in body.items():
        if "".join(row[len(header) :]).strip():
            raise UserError(
                f"{path}, row {number}: {len(row)} cells, but the header has {len(header)}. "
                f"Put quotes around any cell that holds {separator!r}"
            )
        row[len(header) :] = [""] * (len(header) - len(row))
    columns = zip(header, zip(*body.values(), strict=True), strict=True)
    cells = {name: _clean_column(column) for name, column in columns if name}
    return Sheet(path, pd.DataFrame(cells, index=list(body), dtype=str), separator)


def write_sheet(path: Path, table: pd.DataFrame) -> None:
    """Writes a CSV file in which no text can run as a formula. `read_sheet` gives the original text back."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_as_text, table.columns))
        writer.writerows(zip(*(_written(column) for _, column in table.items()), strict=True))


def _written(column: pd.Series) -> np.ndarray:
    # Each distinct value is formatted once. A missing value has the code -1, and so takes the last entry.
    codes, distinct = pd.factorize(column)
    return np.array([*map(_as_text, distinct), ""], dtype=object)[codes]


def _as_text(value: object) -> str:
    return f"'{value}" if isinstance(value, str) and re.match(_FORMULA, value) else str(value)


def _read_text(path: Path) -> str:
    require_file(path, MAX_MEGABYTES)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f'{path}: this is not UTF-8 text. Save it as "CSV UTF-8"') from error


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, with their numbers."""
    number = 0
    try:
        for number, row in enumerate(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1):
            if "".join(row).strip():
                yield number, row
    except csv.Error as error:
        raise UserError(f"{path}, row {number + 1}: {error}. Is a closing quote missing?") from error


def _plausibility(text: str, separator: str, known: dict[str, str]) -> tuple[int, int, int]:
    """Ranks a separator: by the known names that it uncovers, then by how many rows it splits alike."""
    start = io.StringIO(text[: csv.field_size_limit()])
    rows = list(islice(filter(any, csv.reader(start, delimiter=separator, skipinitialspace=True)), HEADER_WITHIN_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, alike = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
    if 2 * alike < len(rows):
        width, alike = 1, 0
    return max((_known_names(row, known) for row in rows), default=0), alike, width


def _header_row(rows: dict[int, list[str]], known: dict[str, str]) -> int:
    """The row with most of the known names, or else the first that is too full to be a title."""
    best = max(rows, key=lambda number: _known_names(rows[number], known))
    if _known_names(rows[best], known):
        return best
    filled = {number: sum(bool(cell.strip()) for cell in row) for number, row in rows.items()}
    return next(number for number, count in filled.items() if 2 * count > max(filled.values()))


def _check_header(place: str, header: list[str], required: Sequence[str]) -> None:
    if missing := [name for name in required if name not in header]:
        more = f" (and {len(missing) - 1} more)" if len(missing) > 1 else ""
        raise UserError(f"{place}: the header has no column {missing[0]}{more}")
    counts = Counter(_key(name) for name in header if name)
    if repeated := [name for name in header if name and counts[_key(name)] > 1]:
        raise UserError(f"{place}: the header has the column {repeated[0]} twice")


def _known_names(row: list[str], known: dict[str, str]) -> int:
    return len(known.keys() & map(_key, row))


def _key(name: str) -> str:
    return re.sub(r"[\s_]+", "", name).casefold()


def _clean(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and re.match(_FORMULA, cell) else cell


def _clean_column(column: Sequence[str]) -> list[str]:
    cleaned = {cell: _clean(cell) for cell in set(column)}
    return [cleaned[cell] for cell in column]


def _number(text: str) -> float:
    try:
        return float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return np.nan
