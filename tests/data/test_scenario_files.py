import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ivcds.data.knowledge_bases import COLUMNS, checked_rows, read_knowledge_base
from ivcds.data.scenarios import read_scenarios
from ivcds.dialogue import Goal
from ivcds.domains.weather import forecast
from ivcds.runtime.errors import UserError

CRUMB = {"poi": "Crumb", "poi_type": "bakery"}


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_columns_are_mapped_and_others_kept(file):
    path = file("places.csv", "My places\nName;Category;Distance (km);Phone\nCrumb;bakery;2,5;555\n")
    rows = read_knowledge_base(path, {"poi": "name", "poi_type": "category", "distance": "distance (km)"})
    assert rows == [CRUMB | {"distance": "2.5 km", "Phone": "555"}]


def test_json_may_hold_several_tables(file):
    path = file("all.json", json.dumps({"places": [CRUMB], "calendar": [{"Event": "chess", "time": "17:00"}]}))
    assert read_knowledge_base(path, {}) == [CRUMB, {"event": "chess", "time": "17:00"}]


def test_one_unambiguous_date_settles_the_order_of_all(file):
    rows = read_knowledge_base(file("events.csv", "event,date\nchess,03.02.2027\ndinner,15.01.2027"), {})
    assert [row["date"] for row in rows] == ["2027-02-03", "2027-01-15"]


def test_a_row_for_each_day_becomes_a_week(file):
    path = file("w.csv", "location,date,weather_attribute,low,high\nOslo,2027-01-05,snow,-8,-2\nOslo,Wed,fog,,\n")
    assert read_knowledge_base(path, {}) == [
        {"location": "Oslo", "today": "tuesday", "tuesday": "snow, low of -8, high of -2", "wednesday": "fog"}
    ]


def test_days_may_come_in_any_order_and_with_decimal_commas(file):
    rows = ["location;date;weather_attribute;low", "Oslo;2027-01-06;fog;3,5", "OSLO;5 Jan 2027;snow;-8"]
    (week,) = read_knowledge_base(file("w.csv", "\n".join(rows)), {})
    assert (week["today"], forecast(week, "wednesday").low) == ("tuesday", 3.5)


@pytest.mark.parametrize(
    "text",
    [
        "rain, -4 to 12C",
        "rain, 80% chance, low of \u22124C, high of 12C",
        "rain 15 mm, low -4, high 12, wind 20-35 km/h",
    ],
)
def test_only_degrees_count_as_a_days_temperatures(text):
    assert forecast({"monday": text}, "monday") == ("rain", -4, 12)


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("name,kind\nCrumb,bakery", {}, "row 2: has no poi, event or location"),
        ("name,kind\nCrumb,bakery", {"name": "poi"}, "name is not ours"),
        ("name,kind\nCrumb,bakery", {"poi": "title"}, "has no column title"),
        ("poi,distance\nCrumb,close", {}, "row 2, distance: 'close'"),
        ("event,date\nchess,01/02/2027", {}, "row 2, date: '01/02/2027' is unclear"),
        ("location,date,weather_attribute,low\nOslo,Monday,snow,(8.5)", {}, "row 2, low: .* is not a temperature"),
        ("location,monday\nOslo,lovely", {}, "row 2, monday"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_place(file, text, columns, message):
    with pytest.raises(UserError, match=message):
        read_knowledge_base(file("rows.csv", text), columns)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(st.sampled_from(COLUMNS), st.none() | st.floats() | st.text(max_size=12) | st.lists(st.none())))
def test_any_row_is_read_as_text_or_refused(row):
    try:
        rows = checked_rows([("row 1", row)], {}, "file")
    except UserError as error:
        assert str(error).startswith("row 1")
    else:
        assert all(isinstance(value, str) for value in rows[0].values())


def test_scenarios_take_objects_or_pairs_and_a_shared_knowledge_base(file):
    entries = [
        {"goal": {"constraints": {"poi_type": "bakery"}, "requests": ["address"]}},
        {"id": "b", "split": "train", "scenario": {"goal": {"constraints": [["poi", "Crumb"]]}, "knowledge_base": []}},
    ]
    first, second = read_scenarios(file("s.jsonl", "\n".join(map(json.dumps, entries))), [CRUMB])
    assert first[2].goal == Goal(constraints=[("poi_type", "bakery")], requests=["address"])
    assert (first[2].knowledge_base, second[2].knowledge_base, second[:2]) == ((CRUMB,), (), ("b", "train"))
    assert read_scenarios(file("s.json", json.dumps(entries)), [CRUMB]) == [first, second]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"goal": {"constraints": {"poi": "Crumb"}, "request": []}}, "line 1: goal.request: unknown key"),
        ({"goal": {"constraints": {"poi": "Crumb"}}}, "line 1: has no knowledge_base"),
        ({"goal": {"constraints": {"event": "chess"}, "requests": ["reminder"]}}, "needs a value for date and time"),
    ],
)
def test_a_bad_scenario_is_refused_with_its_line(file, entry, message):
    with pytest.raises(UserError, match=message):
        read_scenarios(file("s.jsonl", json.dumps(entry)), [])


@pytest.mark.parametrize(("rows", "cause"), [(5001, "limit of 5,000 rows"), (4_000_000, "limit of 20 MB")])
def test_a_knowledge_base_past_its_limits_is_refused(file, rows, cause):
    with pytest.raises(UserError, match=cause):
        read_knowledge_base(file("places.csv", "poi\n" + "Crumb\n" * rows), {})
