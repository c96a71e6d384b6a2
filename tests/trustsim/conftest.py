import pytest

from ivcds.runtime.downloads import data_folder
from trustsim.agents.scripted import Random
from trustsim.corpus import PRODIAL, write_games
from trustsim.fit import Fit
from trustsim.play import simulate
from trustsim.study import Study
from trustsim.task import Task


@pytest.fixture(scope="session")
def shipped():
    return Fit.load()


@pytest.fixture(scope="session")
def random_games(shipped):
    """Plays synthetic games with random acts, under any task."""

    def play(users, seed=0, **options):
        task = Task(**options)
        return simulate(shipped, task, Random().build(task), users, seed).games

    return play


@pytest.fixture(scope="session")
def study_file(random_games, tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "study.csv"
    write_games(path, random_games(60, budget="corpus"))
    return path


@pytest.fixture(scope="session")
def study(study_file):
    return Study.read(study_file)


@pytest.fixture(scope="session")
def prodial():
    if not (data_folder() / PRODIAL.name).exists():
        pytest.skip("needs the ProDial corpus in IVCDS_DATA_DIR")
    return Study.read(None)
