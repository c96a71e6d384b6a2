"""Whatever happens to a file that users bring, it is read, or refused with a message that names it."""

import io
import json
import zipfile
from itertools import islice

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ivcds.data.convlab import read_convlab
from ivcds.data.jsonl import read_jsonl
from ivcds.data.knowledge_bases import read_knowledge_base
from ivcds.data.sample import sample_dialogues
from ivcds.data.scenarios import read_scenarios
from ivcds.data.sheet import read_csv
from ivcds.domains import domain_of
from ivcds.runtime.errors import UserError
from ivcds.scoring.records import read_records
from ivcds.simulation.scenarios import from_knowledge_base
from trustsim.corpus import REACTION_COLUMNS, TRAIT_COLUMNS, per_step, read_games

ROWS = [
    {"poi": "Crumb", "poi_type": "bakery", "distance": "2,5 km"},
    {"event": "yoga", "date": "15/01/2027", "time": "5pm"},
    {"location": "Oslo", "date": "Monday", "weather_attribute": "rain", "low": 3},
    {"location": "Rome", "monday": "rain, low of 40F, high of 55F"},
]
SCENARIO = {"id": 1, "goal": {"constraints": {"poi_type": "bakery"}, "requests": ["address"]}, "knowledge_base": ROWS}
ACTS = {"binary": [{"intent": "inform", "domain": "hotel", "slot": "area", "value": "north"}]}
TURN = {"speaker": "user", "utterance": "North", "dialogue_acts": ACTS}
UNIFIED = json.dumps([{"dialogue_id": "a", "data_split": "dev", "goal": {"inform": {"x": {"y": 1}}}, "turns": [TURN]}])
ANSWER = {"id": "a", "turn": 0, "task": "nlu", "prediction": [["poi", "Crumb"]], "reference": []}
STUDY = dict.fromkeys(TRAIT_COLUMNS.values(), "3") | {"Age": "30", "Gender": "other"}
STUDY |= {column: "1" for stem in (*REACTION_COLUMNS.values(), "Trust") for column in per_step(stem)}
STUDY |= dict.fromkeys(per_step("Proactive"), "None")


def answer_from(path):
    """Rows that were accepted must also be fit to draw goals from, and to answer them."""
    rows = read_knowledge_base(path, {})
    for case in islice(from_knowledge_base(rows, "test", 0, 0.25), 8):
        domain, goal = domain_of(case.scenario.goal), case.scenario.goal
        assert domain.answer(case.scenario.knowledge_base, goal).text


def zipped(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("data/dialogues.json"), text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def sheet(rows):
    names = dict.fromkeys(name for row in rows for name in row)
    return "\n".join(";".join(str(row.get(name, "")) for name in names) for row in [{n: n for n in names}, *rows])


FILES = {
    "dialogues.jsonl": (read_jsonl, sample_dialogues(1, 0)[0].model_dump_json()),
    "dialogues.csv": (
        read_csv,
        'id,turn,split,role,text,acts\na,1,dev,user,"Hi, 寿司",a=b; bye\n,2,,system,Yes,',
    ),
    "dialogues.json": (read_convlab, UNIFIED),
    "data.zip": (read_convlab, zipped(UNIFIED)),
    "scenarios.jsonl": (lambda path: read_scenarios(path, ()), json.dumps(SCENARIO)),
    "scenarios.json": (lambda path: read_scenarios(path, ()), json.dumps([SCENARIO])),
    "rows.csv": (answer_from, sheet(ROWS)),
    "rows.json": (answer_from, json.dumps(ROWS)),
    "predictions.jsonl": (read_records, json.dumps(ANSWER)),
    "study.csv": (read_games, sheet([STUDY])),
}
AWKWARD = [b"null", b'"', b"\n", b"\r", b"\0", b";", b",", b"[]", b"{}", b"1e999", b"\\ud800", b"[" * 5000, b"9" * 5000]
damage = st.binary(max_size=4) | st.text(max_size=4).map(str.encode) | st.sampled_from(AWKWARD)


def is_read(reader, path, content):
    path.write_bytes(content)
    try:
        reader(path)
    except UserError as error:
        assert str(error).startswith(str(path)) and len(str(error)) < 1000
        return False
    return True


@pytest.mark.parametrize("name", FILES)
@given(edits=st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 12), damage), max_size=3))
@example(edits=[(2, 0, b"[" * 5000)])  # a very long key
def test_a_damaged_file_is_read_or_refused_by_name(name, edits, tmp_path_factory):
    reader, whole = FILES[name]
    content = whole if isinstance(whole, bytes) else whole.encode()
    for place, removed, added in edits:
        start = place % (len(content) + 1)
        content = content[:start] + added + content[start + removed :]
    assert is_read(reader, tmp_path_factory.getbasetemp() / name, content) or edits


def places_in(value):
    """Every (container, key) of some JSON."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6)
scalars |= st.sampled_from(["", "-", "0", "Oslo", "request", "31/02/2027", "0000-01-01", "25:61", "rain", "test", "²"])
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner))


@pytest.mark.parametrize("name", [name for name in FILES if ".json" in name])
@given(edits=st.lists(st.tuples(st.integers(0, 9999), st.booleans(), values), min_size=1, max_size=3))
def test_sound_json_of_the_wrong_shape_is_read_or_refused_by_name(name, edits, tmp_path_factory):
    reader, whole = FILES[name]
    content = json.loads(whole)
    for place, removed, value in edits:
        if places := list(places_in(content)):
            container, key = places[place % len(places)]
            container[key] = value
            if removed:
                del container[key]
    is_read(reader, tmp_path_factory.getbasetemp() / name, json.dumps(content).encode())
