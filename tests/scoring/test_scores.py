import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.bleu_score import corpus_bleu
from nltk.translate.gleu_score import corpus_gleu

from ivcds.runtime.errors import UserError
from ivcds.scoring import overlap
from ivcds.scoring.records import Answered, read_records
from ivcds.scoring.summary import count_dialogues, scores, summarise
from ivcds.scoring.wordnet import find_wordnet

NAMES = [f"{task}/{name}" for task in ("nlu", "pol") for name in ("precision", "recall", "f1")]
NAMES += ["nlg/bleu", "nlg/rouge_l", "nlg/meteor", "nlg/gleu"]
# Table 3 of Ji et al., with ROUGE-L from rouge-score.
PAPER = {
    "full": [92.87, 91.71, 92.29, 87.23, 86.98, 87.10, 28.19, 48.90, 47.88, 27.80],
    "inferred-without-history": [88.94, 91.36, 90.13, 73.47, 79.30, 76.27, 27.82, 48.29, 48.43, 27.41],
    "trained-with-neither": [78.23, 88.09, 82.87, 18.34, 24.00, 20.79, 1.43, 9.65, 11.67, 2.63],
}


def record(task, prediction, reference, id="a", **more):
    return Answered(id=id, turn=0, task=task, prediction=prediction, reference=reference, **more)


def measure(records, credit=True):
    return summarise(records, count_dialogues(records), credit)


def totals(records):
    return count_dialogues(records).select_dtypes("number").sum().to_dict()


@pytest.mark.parametrize("row", PAPER)
def test_the_released_outputs_give_the_papers_figures(row, data_dir):
    folder = data_dir.parent / "paper-predictions" / row
    if not folder.is_dir() or not find_wordnet():
        pytest.skip("needs the authors' released outputs beside the data folder, and WordNet")
    found = scores(totals(read_records(folder)), empty_turn_credit=True)
    assert [round(found[name], 2) for name in NAMES] == PAPER[row]


def test_actions_match_as_multisets_whatever_the_case_and_punctuation():
    found = measure(
        [record("pol", [("poi", "P.F. Chang's"), ("poi", "x"), ("poi", "x")], [("poi", "p f chang s"), ("poi", "X")])]
    )
    assert (round(found["pol/precision"], 2), found["pol/recall"], found["pol/exact_match"]) == (66.67, 100, 0)
    assert found["key/poi/pol/f1"] == 80


def test_empty_turns_earn_credit_only_under_the_papers_rule():
    records = [record("nlu", [], []), record("nlu", [("a", "b")], [("a", "c")], id="b")]
    assert (measure(records)["nlu/f1"], measure(records)["nlu/f1_strict"], measure(records, False)["nlu/f1"]) == (
        50,
        0,
        0,
    )


def test_a_task_with_no_prompts_has_no_score():
    assert not [name for name in measure([record("nlg", "a b", "a b")]) if name.startswith(("nlu", "pol"))]


sentences = st.lists(st.sampled_from("abc"), min_size=1, max_size=9)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=6))
def test_summed_counts_give_nltks_corpus_scores(pairs):
    records = [record("nlg", " ".join(said), " ".join(meant), id=str(n)) for n, (said, meant) in enumerate(pairs)]
    found = scores(totals(records), True)
    hypotheses, references = [said for said, _ in pairs], [[meant] for _, meant in pairs]
    assert found["nlg/bleu"] == pytest.approx(100 * corpus_bleu(references, hypotheses), abs=1e-6)
    assert found["nlg/gleu"] == pytest.approx(100 * corpus_gleu(references, hypotheses))


def test_pairs_with_an_empty_side_are_dropped_and_counted():
    found = measure([record("nlg", "?", "hello"), record("nlg", "где кафе", "Где кафе?", id="b")])
    assert (found["nlg/dropped"], found["nlg/rouge_l"]) == (1, 100)


def test_meteor_is_left_out_without_wordnet(monkeypatch):
    monkeypatch.setattr(overlap, "find_wordnet", lambda: None)
    found = measure([record("nlg", "a b", "a b")])
    assert "nlg/bleu" in found
    assert "nlg/meteor" not in found


@pytest.mark.parametrize(("said", "faithful"), [("Is it dry in Oslo?", 100), ("Is it dry?", 50), ("Oslo or Lima?", 50)])
def test_a_faithful_wording_has_all_its_values_and_no_others(said, faithful):
    records = [
        record("nlg", said, "And Oslo?", driver_actions=[("location", "oslo"), ("greeting", "thank")]),
        record("nlg", "Lima", "Lima", id="b", driver_actions=[("location", "Lima")]),
    ]
    assert measure(records)["nlg/faithful"] == faithful


def test_intervals_resample_dialogues_and_domains_are_scored_apart():
    answers = [("x", "good")] * 50 + [("y", "bad")] * 50
    found = measure([record("nlu", [("k", v)], [("k", "x")], id=str(n), domain=d) for n, (v, d) in enumerate(answers)])
    assert (found["nlu/f1_low"], found["nlu/f1_high"]) == pytest.approx((40, 60), abs=1.5)
    assert (found["domain/good/nlu/f1"], found["domain/bad/nlu/f1"]) == (100, 0)


def test_a_prediction_of_the_wrong_shape_is_refused_by_line(tmp_path):
    path = tmp_path / "predictions.jsonl"
    path.write_text("\n" + json.dumps({"id": "a", "turn": 0, "task": "nlu", "prediction": "x", "reference": []}))
    with pytest.raises(UserError, match=r"line 2: for nlu, .* pairs"):
        read_records(path)
