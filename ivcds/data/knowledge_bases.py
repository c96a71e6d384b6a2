"""A user's knowledge base: places, events or forecasts, as a CSV sheet or as JSON."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

from ivcds.domains import DOMAINS, NAVIGATE, SCHEDULE, WEATHER, rows_of
from ivcds.domains.base import cell
from ivcds.domains.measures import CONDITIONS, DAYS, conditions_in, date_parts, miles
from ivcds.domains.weather import forecast
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_json, require_file
from ivcds.values import canonical, squash
lazy from ivcds.runtime.sheets import read_sheet

MAX_ROWS = 5000
MAX_MEGABYTES = 20
MAX_CELL_CHARACTERS = 200
_ONE_DAY = ("weather_attribute", "low", "high")  # with location and date: a forecast with a row for each day
COLUMNS = tuple(dict.fromkeys([*(key for domain in DOMAINS.values() for key in domain.columns), *_ONE_DAY]))


def read_knowledge_base(path: Path, columns: Mapping[str, str]) -> list[dict[str, Any]]:
    """`columns` gives the file's name for each of ours that differs. Other columns are kept for the assistant."""
    if unknown := columns.keys() - {*COLUMNS}:
        raise UserError(f"columns: {min(unknown)} is not ours; write OURS:YOURS, with ours from {', '.join(COLUMNS)}")
    require_file(path, MAX_MEGABYTES)
    rows = _json_rows(path) if path.suffix.lower() == ".json" else _sheet_rows(path, columns)
    placed = list(islice(rows, MAX_ROWS + 1))
    found = {_key(name) for _, row in placed for name in row}
    if absent := [theirs for theirs in columns.values() if _key(theirs) not in found]:
        raise UserError(f"{path}: has no column {absent[0]}")
    return checked_rows(placed, columns, str(path))


def checked_rows(
    placed: list[tuple[str, dict[str, Any]]], columns: Mapping[str, str], source: str
) -> list[dict[str, Any]]:
    """Rows under our column names. Each comes with its place in the file, for messages."""
    if len(placed) > MAX_ROWS:
        raise UserError(f"{source}: more than the limit of {MAX_ROWS:,} rows")
    ours = {_key(name): name for name in COLUMNS if name not in columns}
    ours |= {_key(theirs): name for name, theirs in columns.items()}
    dates = _numeric_dates(
        [str(value) for _, row in placed for name, value in row.items() if ours.get(_key(name)) == "date"]
    )
    rows: list[dict[str, Any]] = []
    days: defaultdict[str, list[tuple[str, dict[str, Any]]]] = defaultdict(list)
    for place, given in placed:
        row = {ours[_key(name)]: _text(name, value, place) for name, value in given.items() if _key(name) in ours}
        row |= {name: value for name, value in given.items() if _key(name) not in ours and name not in row}
        if not any(rows_of(domain, [row]) for domain in DOMAINS.values()):
            raise UserError(
                f"{place}: has no poi, event or location. Its columns are {', '.join(given)[:200]}; "
                "map them to ours, as in columns={poi:name,poi_type:category}"
            )
        if not any(canonical(cell(row, domain.subject)) for domain in DOMAINS.values()):
            raise UserError(f"{place}: its poi, event or location is not a name")
        if cell(row, "date"):
            row["date"] = dates.get(row["date"]) or _spelt_date(row["date"])
        if rows_of(NAVIGATE, [row]) and cell(row, "distance"):
            row["distance"] = _distance(row["distance"], columns.get("distance", ""), place)
        if rows_of(SCHEDULE, [row]):
            _check_event(row, place)
        if rows_of(WEATHER, [row]) and cell(row, "date"):
            days[squash(row["location"])].append((place, row))
            continue
        if rows_of(WEATHER, [row]):
            _check_week(row, place)
        rows.append(row)
    return rows + [_week(placed) for placed in days.values()]


def _sheet_rows(path: Path, columns: Mapping[str, str]) -> Iterator[tuple[str, dict[str, Any]]]:
    sheet = read_sheet(path, optional=[*columns.values(), *COLUMNS])
    for number, *row in sheet.cells.itertuples(name=None):
        yield f"{path}, row {number}", dict(zip(sheet.cells.columns, row, strict=True))


def _json_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """A list of rows, or an object that holds such lists."""
    content = read_json(path)
    tables = content if isinstance(content, dict) else {"": content}
    lists = {name: table for name, table in tables.items() if isinstance(table, list)}
    lists = {name: table for name, table in lists.items() if any(isinstance(row, dict) for row in table)}
    if not lists:
        raise UserError(f"{path}: expected a list of objects, one for each place, event or city")
    for name, table in lists.items():
        for number, row in enumerate(table, start=1):
            place = f"{path}, {name} item {number}".replace(",  ", ", ")
            if not isinstance(row, dict):
                raise UserError(f"{place}: expected an object")
            yield place, row


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _text(column: str, value: Any, place: str) -> str:
    text = "" if value is None else " ".join(str(value).split())
    if isinstance(value, dict | list) or len(text) > MAX_CELL_CHARACTERS:
        raise UserError(f"{place}, {column}: expected a text of at most {MAX_CELL_CHARACTERS} characters")
    return "" if text.lower() in ("n/a", "null", "nan", "#n/a") else text


def _with_points(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d)", ".", text)


def _distance(text: str, column: str, place: str) -> str:
    if re.search(r"\d,\d{3}\b", text):
        raise UserError(f"{place}, distance: {text!r} has two readings; write it with no comma")
    text = _with_points(text)
    if miles(text) is None:
        raise UserError(f"{place}, distance: {text!r} is not a distance, such as 2.5 km")
    unit = next((unit for unit in ("km", "mile", "meter") if unit in canonical(column).split()), None)
    return f"{text} {unit}{'' if unit == 'km' else 's'}" if unit and re.fullmatch(r"[\d.]+", text) else text


def _degrees(row: dict[str, Any], end: str, place: str) -> str:
    text = _with_points(row[end]).replace("\u2212", "-")
    if not re.fullmatch(
        r"[-+]?[0-9]{1,3}(?:\.[0-9]+)? ?(?:[°º]|deg(?:rees)?)? ?(?:[CF]|celsius|fahrenheit)?", text, re.I
    ):
        raise UserError(f"{place}, {end}: {row[end]!r} is not a temperature, such as -2.5 or 55F")
    return text


def _spelt_date(text: str) -> str:
    """A date such as 15 Jan 2027 in ISO form, which gives its weekday. Any other stays as it is."""
    parts, year = date_parts(text), re.search(r"\b20\d\d\b", text)
    if year and {"month", "day"} <= parts.keys():
        with suppress(ValueError):
            return str(date.strptime(f"{year[0]} {parts['month']} {parts['day']}", "%Y %b %d"))
    return text


def _numeric_dates(cells: list[str]) -> dict[str, str]:
    """Dates such as 15/01/2027 in ISO form, if only one order of day and month fits them all."""
    numeric = {text.strip() for text in cells if re.fullmatch(r"\d\d?[/.-]\d\d?[/.-]\d{4}", text.strip())}
    readings = []
    for order in ("%d/%m/%Y", "%m/%d/%Y"):
        with suppress(ValueError):
            readings.append({text: str(date.strptime(re.sub(r"[.-]", "/", text), order)) for text in numeric})
    return readings[0] if readings and readings[0] == readings[-1] else {}


def _check_event(row: dict[str, Any], place: str) -> None:
    day, time = cell(row, "date"), cell(row, "time")
    if day and not date_parts(day):
        raise UserError(f"{place}, date: {day!r} is unclear; write it as 2027-01-31, January 31 or Friday")
    if time and not re.match(r"\d\d?(?::\d\d|[ap]m)", canonical(time)):
        raise UserError(f"{place}, time: {time!r} is unclear; write it as 5pm or 17:00")


def _check_week(row: dict[str, Any], place: str) -> None:
    days = [day for day in DAYS if cell(row, day)]
    if not days:
        raise UserError(f"{place}: a forecast needs columns from monday to sunday, or date and weather_attribute")
    for day in days:
        if not conditions_in(forecast(row, day).condition):
            raise UserError(f"{place}, {day}: {row[day]!r} must start with weather such as {', '.join(CONDITIONS)}")


def _week(placed: list[tuple[str, dict[str, Any]]]) -> dict[str, Any]:
    """One row from a city's row for each day. Today is the earliest date, or else the weekday that comes first."""
    week = {"location": placed[0][1]["location"]}
    for place, row in sorted(placed, key=lambda each: re.findall(r"^\d{4}-\d\d-\d\d", each[1]["date"]) or ["last"]):
        day = date_parts(row["date"]).get("weekday")
        if day is None or day in week:
            raise UserError(f"{place}, date: {row['date']!r} must be a weekday or like 2027-01-31, one week a city")
        temperatures = [f"{end} of {_degrees(row, end, place)}" for end in ("low", "high") if cell(row, end)]
        week.setdefault("today", day)
        week[day] = ", ".join([cell(row, "weather_attribute"), *temperatures])
        _check_week({day: week[day] or "?"}, place)
    return week
