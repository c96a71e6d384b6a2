"""Games as a CSV file in the columns of the ProDial corpus: a row per user, and a group of columns per step."""

from pathlib import Path

import numpy as np
import pandas as pd

from ivcds.runtime.downloads import RemoteFile
from ivcds.runtime.sheets import Sheet, read_sheet, write_sheet
from trustsim.game import ACTS, DIFFICULTY, HELP, POINTS, SECONDS, STEPS, SUGGESTION, Games
from trustsim.users import GENDER, GENDERS, LIMITS, TRAITS

PRODIAL = RemoteFile(
    name="prodial/dataSummary.csv",
    url="https://raw.githubusercontent.com/MattKraus90/ProactiveTraining/c5cc9613ce526e4be752952f91ae144162d5c38b/"
    "Version_stepNumber_dependent/dataSummary.csv",
    sha256="fcd7f4fb6c227a49289ac0dfbc1623251a04d36286c2f3bffe28763656ec2ea1",
)

TRAIT_COLUMNS = {
    "age": "Age",
    "gender": "Gender",
    "technical_affinity": "Technical Affinity",
    "trust_propensity": "PreTrust",
    "expertise": "ExperienceManagement",
    "neuroticism": "Neuroticism",
    "extraversion": "Extraversion",
    "openness": "Openness",
    "agreeableness": "Agreeableness",
    "conscientiousness": "Conscientiousness",
}
REACTION_COLUMNS = {
    SECONDS: "TimeDuration",
    DIFFICULTY: "difficulty",
    POINTS: "points",
    HELP: "Help",
    SUGGESTION: "Sugg",
}
MOST_SECONDS = 86_400
MOST_POINTS = 1_000_000


def per_step(stem: str) -> list[str]:
    return [f"{stem}Task{step}" for step in range(1, STEPS + 1)]


_SCRIPT_COLUMNS = [*TRAIT_COLUMNS.values(), *per_step("Proactive")]
_ANSWER_COLUMNS = [column for stem in (*REACTION_COLUMNS.values(), "Trust") for column in per_step(stem)]


def read_games(path: Path) -> Games:
    """Durations are rounded to whole seconds. Any column that the models don't use is ignored."""
    sheet = read_sheet(path, _SCRIPT_COLUMNS + _ANSWER_COLUMNS)
    games = Games.unplayed(_traits(sheet))
    games.acts[:] = _acts(sheet)
    readers = {
        SECONDS: lambda column: _within(sheet, column, 0, MOST_SECONDS).round(),
        DIFFICULTY: lambda column: _rating(sheet, column),
        POINTS: lambda column: _within(sheet, column, 0, MOST_POINTS),
        HELP: lambda column: _flag(sheet, column),
        SUGGESTION: lambda column: _flag(sheet, column),
    }
    for reaction, stem in REACTION_COLUMNS.items():
        games.reactions[:, reaction] = [readers[reaction](column) for column in per_step(stem)]
    games.trust[:] = [_rating(sheet, column) for column in per_step("Trust")]
    return games


def read_script(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Only the users' traits and the acts that they met. Their reactions are never read, and may be absent."""
    sheet = read_sheet(path, _SCRIPT_COLUMNS)
    return _traits(sheet), _acts(sheet)


def write_games(path: Path, games: Games) -> None:
    columns: dict[str, object] = {"": 0}  # The corpus starts with such a column, which many readers take as an index.
    columns |= {name: _plain(games.traits[TRAITS.index(t)]) for t, name in TRAIT_COLUMNS.items()}
    columns["Gender"] = pd.Categorical.from_codes(games.traits[GENDER].astype(int), GENDERS)
    for step in range(STEPS):
        columns[per_step("Proactive")[step]] = pd.Categorical.from_codes(games.acts[step], ACTS)
        for reaction, stem in REACTION_COLUMNS.items():
            columns[per_step(stem)[step]] = _plain(games.reactions[step, reaction])
        columns[per_step("Trust")[step]] = games.trust[step]
    write_sheet(path, pd.DataFrame(columns))


def _plain(values: np.ndarray) -> np.ndarray:
    whole = values.astype(int)
    return whole if (whole == values).all() else values


def _traits(sheet: Sheet) -> np.ndarray:
    measured = [_within(sheet, TRAIT_COLUMNS[trait], *limits) for trait, limits in LIMITS.items()]
    return np.array([*measured, _choice(sheet, "Gender", GENDERS)])


def _acts(sheet: Sheet) -> np.ndarray:
    return np.array([_choice(sheet, column, ACTS) for column in per_step("Proactive")])


def _choice(sheet: Sheet, column: str, names: tuple[str, ...]) -> np.ndarray:
    codes = pd.Index([name.casefold() for name in names]).get_indexer(sheet.cells[column].str.casefold())
    sheet.reject(column, codes < 0, f"is not one of {', '.join(names)}")
    return codes


def _within(sheet: Sheet, column: str, lowest: float, highest: float) -> np.ndarray:
    values = sheet.numbers(column)
    sheet.reject(column, (values < lowest) | (values > highest), f"is not from {lowest} to {highest}")
    return values


def _rating(sheet: Sheet, column: str) -> np.ndarray:
    values = sheet.numbers(column)
    sheet.reject(column, ~np.isin(values, range(1, 6)), "is not a whole rating from 1 to 5")
    return values


def _flag(sheet: Sheet, column: str) -> np.ndarray:
    text = sheet.cells[column].str.casefold()
    yes, no = text.isin(["1", "1.0", "1,0", "true", "yes"]), text.isin(["0", "0.0", "0,0", "false", "no"])
    sheet.reject(column, ~(yes | no), "is not 0 or 1")
    return yes.to_numpy(float)
