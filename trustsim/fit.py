"""A fitted simulator: its users, their behaviour and their trust, saved as one JSON file."""

from pathlib import Path
from typing import Literal, Self

from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_stored, write_text
from trustsim.behavior import Behavior, BehaviorSettings, HabitSettings
from trustsim.game import Game, Games
from trustsim.records import Record
from trustsim.study import Observed, Source, Study
from trustsim.trust import OrdinalSettings, Trust, TrustSettings
from trustsim.users import Population

FORMAT_VERSION = 1
FILE_NAME = "fit.json"
SHIPPED = Path(__file__).with_name("shipped")


class Recipe(Record):
    """Which models to fit."""

    behavior: BehaviorSettings = HabitSettings()
    trust: TrustSettings = OrdinalSettings()
    population: Literal["matched", "paper"] = "matched"

    def fit(self, study: Study) -> Fit:
        return self.fit_part(study.games, Game.of(study.games), study.source)

    def fit_part(self, games: Games, game: Game, source: Source) -> Fit:
        """Fits on some of a study's users. The game, and so the reward, stays that of the whole study."""
        return Fit(
            source=source,
            game=game,
            observed=Observed.of(games),
            population=Population.fit(games.traits, self.population),
            behavior=self.behavior.fit(games, game),
            trust=self.trust.fit(games, game),
        )

    def __str__(self) -> str:
        return f"behavior={self.behavior.kind} trust={self.trust.kind} population={self.population}"


class Fit(Record):
    format_version: int = FORMAT_VERSION
    source: Source
    game: Game
    observed: Observed
    population: Population
    behavior: Behavior
    trust: Trust

    @classmethod
    def load(cls, run: Path = SHIPPED) -> Self:
        """The fit in a run's folder, or the one that comes with the package."""
        path = run / FILE_NAME
        if not path.is_file():
            raise UserError(f"{run}: there is no {FILE_NAME} here. Give the folder of a `trustsim fit` or `train` run")
        return read_stored(path, FORMAT_VERSION, cls)

    def save(self, run: Path) -> None:
        write_text(run / FILE_NAME, self.model_dump_json() + "\n")

    @property
    def recipe(self) -> Recipe:
        return Recipe(behavior=self.behavior.settings, trust=self.trust.settings, population=self.population.kind)

    def study(self, moved_to: Path | None = None) -> Study:
        """Reads again the games that this was fitted on."""
        path = moved_to or self.source.path
        if path and not path.is_file():
            raise UserError(f"{path}: the fit's study is not here. Say where it is with data.path=")
        study = Study.read(path)
        if study.source.sha256 != self.source.sha256:
            raise UserError(
                f"{path or 'the corpus'}: this is not the file that the fit was made from, or it has changed"
            )
        return study

    def __str__(self) -> str:
        return f"{self.recipe}, fitted on {self.source}"


def obtain_fit(recipe: Recipe, run: Path | None, data: Path | None) -> Fit:
    """A run's fit if one is named, the shipped one if that is what the recipe asks for, and otherwise a new one."""
    if run:
        fit = Fit.load(run)
        if recipe not in (Recipe(), fit.recipe):
            raise UserError(f"{run} holds a fit with {fit.recipe}. To use other models, leave out run=")
        return fit
    return Fit.load() if recipe == Recipe() and not data else recipe.fit(Study.read(data))
