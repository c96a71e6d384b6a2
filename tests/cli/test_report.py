import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest

NAME = "a_b&c <script>=%#{1}"


@pytest.fixture(scope="module")
def runs(ivcds, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    job = ["train", "model=lexicon", "data=sample", "evaluations=[]", "logger=none"]
    assert ivcds(*job, "-m", "seed=0,1", f"hydra.sweep.dir={folder}/plain") == 0
    assert ivcds(*job, "ablation=no_profile", f"+model.name='{NAME}'", f"hydra.run.dir={folder}/named") == 0
    return folder


def report(ivcds, runs):
    assert ivcds("report", f"runs={runs}", "logger=none", "hydra.run.dir=report") == 0
    cells = csv.DictReader(Path("report/tables.csv").read_text().splitlines())
    return {(cell["row"], cell["score"]): cell for cell in cells}


def test_seeds_share_a_row_and_a_real_difference_is_found(ivcds, runs):
    cells, ablated = report(ivcds, runs), f"{NAME}, trained without profile"
    metrics = json.loads((runs / "plain/0/metrics.json").read_text())
    best = cells["lexicon", "pol/f1"]
    assert (best["seeds"], best["p_against_best"]) == ("2", "")
    assert [float(best[key]) for key in ("mean", "low", "high")] == pytest.approx(
        [metrics[f"test/pol/f1{ending}"] for ending in ("", "_low", "_high")]
    )
    assert float(cells[ablated, "pol/f1"]["p_against_best"]) < 0.01
    assert {cells[row, "nlu/f1"]["p_against_best"] for row in ("lexicon", ablated)} == {"", "1.0"}
    assert "<script>" not in Path("report/report.html").read_text() + Path("report/tables.md").read_text()


def test_runs_that_did_not_finish_or_were_cut_short_are_told(ivcds, runs, capsys):
    shutil.copytree(runs, "runs")
    for run, change in (("plain/1", {"status": "interrupted"}), ("named", {"cut_short": True})):
        path = Path("runs", run, "run.json")
        path.write_text(json.dumps(json.loads(path.read_text()) | change))
    cells = report(ivcds, "runs")
    assert cells["lexicon", "pol/f1"]["seeds"] == "1"
    assert any(row.endswith("(cut short)") for row, _ in cells)
    assert "plain/1: its status is interrupted" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(ivcds, runs):
    report(ivcds, runs)
    packages = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    Path("paper.tex").write_text(packages + r"\begin{document}\input{report/tables.tex}\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"], check=True)
