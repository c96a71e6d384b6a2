"""Whatever happens to a file that users bring, it is read, or refused with a message that names it."""

import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ivcds.data.convlab import read_convlab
from ivcds.data.jsonl import read_jsonl
from ivcds.data.knowledge_bases import read_knowledge_base
from ivcds.data.sample import sample_dialogues
from ivcds.data.scenarios import read_scenarios
from ivcds.data.sheet import read_csv
from ivcds.runtime.errors import UserError
from ivcds.scoring.records import read_records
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
    "rows.csv": (lambda path: read_knowledge_base(path, {}), sheet(ROWS)),
    "rows.json": (lambda path: read_knowledge_base(path, {}), json.dumps(ROWS)),
    "predictions.jsonl": (read_records, json.dumps(ANSWER)),
    "study.csv": (read_games, sheet([STUDY])),
}
AWKWARD = [b"null", b'"', b"\n", b"\r", b"\0", b";", b",", b"[]", b"{}", b"1e999", b"\\ud800", b"[" * 5000, b"9" * 5000]
damage = st.binary(max_size=4) | st.text(max_size=4).map(str.encode) | st.sampled_from(AWKWARD)


@pytest.mark.parametrize("name", FILES)
@given(edits=st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 12), damage), max_size=3))
def test_a_damaged_file_is_read_or_refused_by_name(name, edits, tmp_path_factory):
    reader, whole = FILES[name]
    content = whole if isinstance(whole, bytes) else whole.encode()
    for place, removed, added in edits:
        start = place % (len(content) + 1)
        content = content[:start] + added + content[start + removed :]
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content)
    try:
        reader(path)
    except UserError as error:
        assert edits and str(error).startswith(str(path)) and len(str(error)) < 1000
