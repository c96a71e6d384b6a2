"""Sections about how strategies fared."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from ivcds.runtime.pages import COLOURS, plot
from trustsim.comparison import FIXED, MEASURES, Comparison, Estimate, Outcome
from trustsim.game import ACTS, STEPS
from trustsim.report.page import Section

_STEPS = np.arange(1, STEPS + 1)
_ACT_COLOURS = ("#cccccc", *COLOURS[1:4])
_DECIMALS = {"trust": 3, "points": 1, "seconds": 1, "reward": 2}


def metrics(comparison: Comparison) -> dict[str, float]:
    flat: dict[str, float] = {}
    for name, outcome in comparison.outcomes.items():
        estimates = comparison.estimates(name)
        if set(FIXED) <= comparison.outcomes.keys():
            estimates["gain"] = comparison.estimates(name, comparison.best_fixed)["reward"]
            estimates["gain_over_adaptive"] = comparison.estimates(name, "adaptive")["reward"]
        for measure, estimate in estimates.items():
            flat |= {f"{name}/{measure}": estimate.mean, f"{name}/{measure}_margin": estimate.margin}
        flat |= {f"{name}/share/{act}": share for act, share in zip(ACTS, outcome.act_shares.mean(axis=0), strict=True)}
        flat |= {f"{name}/outside_share": outcome.distance.share, f"{name}/outside_acts": outcome.distance.acts}
    return flat


def sections(comparison: Comparison) -> list[Section]:
    return [_results(comparison), *_gains(comparison), _acts(comparison.outcomes), _distances(comparison.outcomes)]


def transfer_metrics(rivals: Mapping[str, Comparison], policies: list[str]) -> dict[str, float]:
    flat: dict[str, float] = {}
    for (models, rival), name in product(rivals.items(), policies):
        gain, key = rival.estimates(name, rival.best_fixed)["reward"], f"transfer/{models}/{name}"
        flat |= {
            f"{key}/reward": rival.outcomes[name].reward,
            f"{key}/gain": gain.mean,
            f"{key}/gain_margin": gain.margin,
        }
    return flat


def transfer(rivals: Mapping[str, Comparison], policies: list[str]) -> Section:
    rows = [
        [
            models,
            f"{rival.best_fixed}: {rival.outcomes[rival.best_fixed].reward:.2f}",
            *(_shown(rival.estimates(name, rival.best_fixed)["reward"], 2, "+") for name in policies),
        ]
        for models, rival in rivals.items()
    ]
    return Section(
        "Saved policies under other models",
        "Each policy's reward less that of the best fixed strategy, under each behaviour and trust model. A policy "
        "that wins under only one has learned that model. These intervals cover only the chance of simulation.",
        ["behavior+trust", "best fixed reward", *policies],
        rows,
    )


def learning_curve(curve: list[tuple[int, float]]) -> Section:
    def draw(axes: Any) -> None:
        axes.plot(*zip(*curve, strict=True), marker="o", markersize=3)
        axes.set(xlabel="steps of training", ylabel="reward per game")

    caption = "Reward on the validation users. The best of these policies was saved, and then tested on other users."
    return Section("Training", figures={caption: plot(draw, size=(8, 2.6))})


def _results(comparison: Comparison) -> Section:
    def draw(axes: Any) -> None:
        for name, outcome in comparison.outcomes.items():
            style = "-" if name in FIXED else "--"
            axes.plot(_STEPS, outcome.trust_by_step, style, drawstyle="steps-mid", label=name)
        low, high = axes.get_ylim()
        # Half a rating point at least, so that a hair's difference does not look like a gulf.
        spare = max(0.5 - (high - low), 0) / 2
        axes.set(xlabel="step", ylabel="mean trust (1 to 5)", xticks=_STEPS, ylim=(low - spare, high + spare))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

    rows = [
        [name, *(_shown(estimate, _DECIMALS[measure]) for measure, estimate in comparison.estimates(name).items())]
        for name in comparison.outcomes
    ]
    covers = (
        f"include the uncertainty of the fit, from {len(comparison.refits)} refits on resampled users"
        if comparison.refits
        else "cover only the chance of simulation, not the uncertainty of the fit"
    )
    note = f"Mean trust, and totals of the rest. The 95 % intervals {covers}."
    caption = "Mean trust at each step. Strategies that leave trust alike lie on top of one another."
    return Section("Per game", note, ["strategy", *MEASURES], rows, {caption: plot(draw)})


def _gains(comparison: Comparison) -> list[Section]:
    if not set(FIXED) <= comparison.outcomes.keys():
        return []
    rivals = [*FIXED, "adaptive"]
    rows = [
        [name, *("-" if name == r else _shown(comparison.estimates(name, r)["reward"], 2, "+") for r in rivals)]
        for name in comparison.outcomes
    ]
    note = "The row's reward less the column's, for the same users with the same luck, with 95 % intervals as above."
    closest = ["strategy", comparison.best_fixed, "adaptive"]
    return [Section("Differences in reward", note, ["strategy", *rivals], rows, in_terminal=closest)]


def _acts(outcomes: Mapping[str, Outcome]) -> Section:
    columns = min(len(outcomes), 4)
    lines = -(-len(outcomes) // columns)

    def draw(grid: Any) -> None:
        for axes, (name, outcome) in zip(grid.flat, outcomes.items(), strict=False):
            bottoms = outcome.act_shares.cumsum(axis=1) - outcome.act_shares
            for act, shares, bottom, colour in zip(ACTS, outcome.act_shares.T, bottoms.T, _ACT_COLOURS, strict=True):
                axes.bar(_STEPS, shares, bottom=bottom, color=colour, label=act)
            axes.set(title=name, xticks=_STEPS[2::3], ylim=(0, 100))
        for axes in grid.flat[len(outcomes) :]:
            axes.set_visible(False)
        first = grid.flat[0]
        first.figure.legend(*first.get_legend_handles_labels(), loc="outside lower center", ncols=len(ACTS))

    picture = plot(draw, size=(8, 0.6 + 1.6 * lines), nrows=lines, ncols=columns, sharey=True, squeeze=False)
    rows = [
        [name, *(f"{share:.1f}" for share in outcome.act_shares.mean(axis=0))] for name, outcome in outcomes.items()
    ]
    note = "In percent, as played: an act beyond the budget counts as None."
    return Section(
        "Shares of acts", note, ["strategy", *ACTS], rows, {"Percent of users given each act, by step.": picture}
    )


def _distances(outcomes: Mapping[str, Outcome]) -> Section:
    rows = [
        [name, f"{o.distance.share:.0f}", f"{o.distance.acts:.1f}", o.distance.where] for name, o in outcomes.items()
    ]
    return Section(
        "How far outside what was observed",
        "A game lies outside when it has more or fewer of some act than any real user met. What is simulated there is "
        "an extrapolation, and no interval covers that.",
        ["strategy", "% of games outside", "acts beyond, per game", "furthest in those games"],
        rows,
    )


def _shown(estimate: Estimate, decimals: int, sign: str = "") -> str:
    return f"{estimate.mean:{sign}z.{decimals}f} ± {estimate.margin:.{decimals}f}"
