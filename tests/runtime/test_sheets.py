import pandas as pd
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from ivcds.runtime.errors import UserError
from ivcds.runtime.sheets import read_sheet, write_sheet


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "sheet.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("required", [(), ("poi", "miles")])
@pytest.mark.parametrize(
    "content",
    [
        "poi,miles\nCrumb,1.5\nNone,2.25\n",
        "\ufeffpoi;miles\r\nCrumb;1,5\r\nNone;2,25\r\n",
        "poi\tmiles\rCrumb\t1.5\rNone\t2.25",
        'Places,\n,\npoi,miles\n\n Crumb , "1,5"\n,\nNone,"2,25",,\n',
        "sep=;\n;poi;miles\n0;Crumb;1,5\n1;None;2,25\n",
    ],
)
def test_every_way_of_saving_gives_the_same_table(saved, content, required):
    sheet = read_sheet(saved(content), required)
    assert list(sheet.cells) == ["poi", "miles"]
    assert list(sheet.cells["poi"]) == ["Crumb", "None"]
    assert list(sheet.numbers("miles")) == [1.5, 2.25]


def test_known_columns_take_the_callers_spelling_and_others_keep_theirs(saved):
    sheet = read_sheet(saved("POI Type,Opening Hours,MILES\nbakery\n"), ["poi_type"], ["miles", "address"])
    assert sheet.cells.to_dict("records") == [{"poi_type": "bakery", "Opening Hours": "", "miles": ""}]


def test_a_single_column_keeps_other_separators_as_text(saved):
    sheet = read_sheet(saved('text\n"Left, then right"\nStop; now\nGo\n'), ["text"])
    assert list(sheet.cells["text"]) == ["Left, then right", "Stop; now", "Go"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("poi,miles\n", "no rows below"),
        ("Title\n\npoi,km\na,1\n", "row 3: the header has no column miles"),
        ("poi,miles,Miles\na,1,2\n", "miles twice"),
        ("poi,miles\na,1,5\n", "row 2: 3 cells"),
        ('Title\npoi,miles\n"two\nlines",1\n\nb,far\n', "row 5, column miles: 'far' is not a number"),
        ("poi,miles\na,inf\n", "'inf' is not a number"),
        ("poi,miles\na,\n", "row 2, column miles: the cell is empty"),
        ('poi,miles\na,"1,234"\n', "thousands separator"),
        ("poi;miles\na;1,5\nb;1.234\n", "row 3.*thousands separator"),
        ('poi,miles\n"a,1\n' + "b,2\n" * 40_000, "row 2.*closing quote"),
        ("poi,miles\nCafé,1\n".encode("cp1252"), "CSV UTF-8"),
    ],
    ids=range(12),
)
def test_a_bad_sheet_is_refused_with_the_place_and_the_cause(saved, content, message):
    with pytest.raises(UserError, match=f"sheet.csv.*{message}"):
        read_sheet(saved(content), ["poi", "miles"]).numbers("miles")


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(UserError, match="no such file"):
        read_sheet(tmp_path / "absent.csv")


def test_formulas_are_written_as_text_and_numbers_as_numbers(tmp_path):
    path = tmp_path / "out.csv"
    write_sheet(path, pd.DataFrame({"=name": ["=cmd()", "@x", "-3.5", "-1+2"], "score": [-1.5, 0.1, None, 2]}))
    assert path.read_text().splitlines() == ["'=name,score", "'=cmd(),-1.5", "'@x,0.1", "-3.5,", "'-1+2,2.0"]


@seed(0)
@settings(deadline=None, database=None)
@given(st.lists(st.text("ab1é ,;|\"'=+-@\n").map(str.strip).filter(bool), min_size=1, max_size=6))
def test_written_text_is_read_back_unchanged(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_sheet(path, pd.DataFrame({"id": range(len(texts)), "text": texts}))
    assert list(read_sheet(path, ["id", "text"]).cells["text"]) == texts
