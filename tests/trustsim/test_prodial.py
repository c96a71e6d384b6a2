"""What the docs claim of the real corpus."""

import pandas as pd
import pytest

from ivcds.runtime.downloads import fetch
from trustsim.behavior import CellSettings
from trustsim.corpus import PRODIAL
from trustsim.fit import Recipe
from trustsim.measures import descriptives
from trustsim.realism import held_out
from trustsim.study import Study
from trustsim.table2 import METHODS, table2


def test_the_shipped_fit_is_the_default_fit_of_the_corpus(prodial, shipped):
    fit = Recipe().fit(prodial)
    assert (fit.source, fit.recipe) == (shipped.source, shipped.recipe)
    assert fit.trust.weights == pytest.approx(shipped.trust.weights, abs=1e-3)
    fresh, stored = (each.behavior.probabilities(each.game, prodial.games) for each in (fit, shipped))
    assert abs(fresh - stored).mean() < 2e-3


def test_the_corpus_saved_by_a_spreadsheet_gives_the_same_fit(prodial, tmp_path):
    table = pd.read_csv(fetch(PRODIAL), keep_default_na=False)
    text = table.to_csv(sep=";", decimal=",", float_format="%.15g", index=False, lineterminator="\n\n")
    (tmp_path / "copy.csv").write_text(f"ProDial\n{text.lower()}", encoding="utf-8-sig")
    fits = [Recipe().fit(study) for study in (prodial, Study.read(tmp_path / "copy.csv"))]
    assert fits[0].model_dump(exclude={"source"}) == fits[1].model_dump(exclude={"source"})


def test_table_2_is_reproduced(prodial):
    overall = table2(prodial.games, [CellSettings(kind=kind) for kind in METHODS], repeats=3, seed=0)["overall"]
    assert overall.means[:, 0] == pytest.approx([0.178, 0.172], abs=0.015)
    assert overall.p_values.min() > 0.05


def test_the_default_passes_for_real_on_unseen_users(prodial):
    measured = {name: each.mean() for name, each in held_out(Recipe(), prodial, 5, 1, 0).by_split.items()}
    assert measured["nll"] <= 6.05
    assert measured["auc"] <= 0.62
    assert measured["trust/kappa"] >= 0.30
    for name, real in descriptives(prodial.games).items():
        assert measured[name] == pytest.approx(real, abs=3 if "share" in name else 0.06), name
