import csv
import re

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from ivcds.runtime.errors import UserError
from trustsim.corpus import read_games, read_script, write_games
from trustsim.study import Study


def same(games, other):
    return all(np.array_equal(a, b) for a, b in zip(vars(games).values(), vars(other).values(), strict=True))


@pytest.fixture
def rows(study_file):
    return list(csv.reader(study_file.read_text().splitlines()))


def save(path, rows):
    path.write_text("\n".join(map(",".join, rows)))
    return path


@seed(0)
@settings(max_examples=4)
@given(st.integers(1, 9), st.integers(0, 1000))
def test_written_games_are_read_back_unchanged(random_games, tmp_path_factory, users, games_seed):
    games, path = random_games(users, games_seed), tmp_path_factory.getbasetemp() / "games.csv"
    write_games(path, games)
    assert same(read_games(path), games)


def test_a_spreadsheets_copy_gives_the_same_games(rows, study, tmp_path):
    lines = [";".join(cell.upper().replace(".", ",") for cell in row) for row in rows]
    path = tmp_path / "copy.csv"
    path.write_text("\r\n".join(["Our study;;", "", lines[0], ";;;", *lines[1:], ""]), encoding="utf-8-sig")
    assert same(Study.read(path).games, study.games)


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("TrustTask4", "7", "'7' is not a whole rating from 1 to 5"),
        ("difficultyTask1", "2.5", "'2.5' is not a whole rating"),
        ("ProactiveTask12", "Nudge", "'Nudge' is not one of None, Notification, Suggestion, Intervention"),
        ("ProactiveTask2", "", "the cell is empty"),
        ("Gender", "x", "'x' is not one of male, female, other"),
        ("PreTrust", "0", "'0' is not from 1 to 5"),
        ("TimeDurationTask3", "-4", "'-4' is not from 0"),
        ("HelpTask3", "2", "'2' is not 0 or 1"),
    ],
)
def test_a_bad_cell_is_named_by_row_and_column(rows, tmp_path, column, value, cause):
    rows[5][rows[0].index(column)] = value
    with pytest.raises(UserError, match=re.escape(f"bad.csv, row 7, column {column}: {cause}")):
        read_games(save(tmp_path / "bad.csv", [["A title"], *rows]))


def test_a_missing_reaction_column_stops_a_fit_but_not_a_replay(rows, study, tmp_path):
    rows[0][rows[0].index("pointsTask7")] = "notes"
    path = save(tmp_path / "less.csv", rows)
    with pytest.raises(UserError, match="row 1: the header has no column pointsTask7"):
        read_games(path)
    assert np.array_equal(read_script(path)[1], study.games.acts)


def test_too_few_users_are_refused(rows, tmp_path):
    with pytest.raises(UserError, match="at least 10 users, and there are 3"):
        Study.read(save(tmp_path / "few.csv", rows[:4]))
