"""Sections about a fit, and about how real it looks."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ivcds.runtime.pages import plot
from trustsim.fit import Fit
from trustsim.game import DIFFICULTY, POINTS, SECONDS, Games
from trustsim.measures import descriptives
from trustsim.report.page import Section
from trustsim.table2 import METHODS, QUOTED, STATISTICS, Row
from trustsim.trust import Ordinal

_LABELS = {
    "nll": "NLL per step",
    "auc": "AUC of real against simulated",
    "trust/kappa": "quadratic kappa of trust",
    "trust/block_correlation": "correlation of consecutive ratings",
}
_PREFIXES = {"nll/": "NLL of ", "icc/": "intraclass correlation of ", "trust/share_": "% of ratings that are "}


def effects(fit: Fit) -> list[Section]:
    if not isinstance(fit.trust, Ordinal):
        return []
    rows = [
        [act, f"{effect.estimate:+.3f}", f"{effect.low:+.3f} to {effect.high:+.3f}", "yes" if effect.found else "no"]
        for act, effect in fit.trust.effects.items()
    ]
    note = "What one act adds to the trust of its block, against no act, in rating points before rounding."
    if fit.trust.settings.act_effects == "found":
        note += " An effect whose interval includes zero is simulated as zero."
    return [Section("Effects of acts on trust", note, ["act", "effect", "95 % interval", "found"], rows)]


def likeness(real: Games, simulated: Games) -> Section:
    actual, made = descriptives(real), descriptives(simulated)
    return Section(
        "The study and its simulation",
        "The study's own users and acts, simulated by the fit. The realism command tests on users that it never saw.",
        ["measure", "real", "simulated"],
        [[_label(name), f"{actual[name]:.2f}", f"{made[name]:.2f}"] for name in actual],
        _distributions(real, simulated),
    )


def held_out(by_split: Mapping[str, np.ndarray], real: Games, simulated: Games) -> Section:
    actual = {name: f"{value:.3f}" for name, value in descriptives(real).items()}
    rows = [
        [_label(name), actual.get(name, "-"), f"{values.mean():.3f}", f"{values.min():.3f} to {values.max():.3f}"]
        for name, values in by_split.items()
    ]
    return Section(
        "On users that the fit never saw",
        "Folds are by user, and the simulation is given only their traits and the acts that they met. An AUC of .5 "
        "means that gradient boosting cannot tell the games apart. Kappa uses none of the user's own ratings.",
        ["measure", "real", "simulated", "range over splits"],
        rows,
        _distributions(real, simulated),
    )


def table2(rows: Mapping[str, Row], is_corpus: bool) -> list[Section]:
    """The paper's figures stand beside ours only where the data are the paper's."""
    header = [name for method in METHODS for name in [method, f"{method}, quoted"][: 1 + is_corpus]]
    note = (
        "Mean (deviation) over the steps for the paper's two methods, and a t-test between them. Quoted figures are "
        "the paper's. Paired raw values are compared, so this does not measure realism: a constant scores better."
    )

    def line(name: str, row: Row, statistic: int) -> list[str]:
        measured = zip(row.means[:, statistic], row.deviations[:, statistic], strict=True)
        pairs = zip(measured, (method[statistic] for method in QUOTED[name]), strict=True)
        cells = [_spread(*figures) for pair in pairs for figures in pair[: 1 + is_corpus]]
        return [name.replace("_", " "), *cells, f"{row.p_values[statistic]:.2f}"]

    return [
        Section(
            f"Table 2 of Kraus et al.: {title.upper()}",
            note,
            ["measure", *header, "p"],
            [line(name, row, statistic) for name, row in rows.items()],
        )
        for statistic, title in enumerate(STATISTICS)
    ]


def _spread(mean: float, deviation: float) -> str:
    decimals = 0 if mean >= 100 else 1 if mean >= 10 else 3
    return f"{mean:.{decimals}f} ({deviation:.{decimals}f})"


def _label(name: str) -> str:
    for prefix, words in _PREFIXES.items():
        name = name.replace(prefix, words)
    return _LABELS.get(name, name.replace("_", " "))


def _distributions(real: Games, simulated: Games) -> dict[str, str]:
    def per_game(games: Games) -> dict[str, np.ndarray]:
        return {
            "median seconds per step": np.median(games.reactions[:, SECONDS], axis=0),
            "points": games.reactions[:, POINTS].sum(axis=0),
            "deviation of difficulty": games.reactions[:, DIFFICULTY].std(axis=0),
            "mean trust": games.trust.mean(axis=0),
        }

    def draw(row: Any) -> None:
        made = per_game(simulated)
        for axes, (name, actual) in zip(row, per_game(real).items(), strict=True):
            for label, values in (("real", actual), ("simulated", made[name])):
                axes.ecdf(*np.unique(values, return_counts=True), label=label)
            axes.set_xlabel(name)
        row[0].set_ylabel("share of users at or below")
        row[0].legend(loc="lower right")

    return {"How whole games differ from user to user.": plot(draw, size=(10, 2.8), ncols=4, sharey=True)}
