import base64
import re
import subprocess
import sys

from ivcds.runtime.pages import plot, write_page

HOSTILE = '"><script>alert(1)</script> $\\nonsense$'
TEMPLATE = """{% extends "page.html" %}{% from "parts.html" import table, figure, tiles %}
{% block body %}{{ tiles({text: 1}) }}{{ table([text], [[text]], text) }}{{ figure(picture, text) }}{% endblock %}"""


def test_a_packages_page_is_self_contained_and_keeps_text_as_text(tmp_path, monkeypatch):
    templates = tmp_path / "some_reports" / "templates"
    templates.mkdir(parents=True)
    (templates.parent / "__init__.py").touch()
    (templates / "mine.html").write_text(TEMPLATE)
    monkeypatch.syspath_prepend(tmp_path)

    picture = plot(lambda axes: axes.set_title(HOSTILE))
    write_page(tmp_path / "report.html", "some_reports", "mine.html", title=HOSTILE, text=HOSTILE, picture=picture)

    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page
    assert page.count("&lt;script&gt;") == 8
    assert re.findall(r'(?:src|href)="([^"]*)"', page) == [picture]
    assert b"<svg" in base64.b64decode(picture.partition(",")[2])


def test_matplotlib_loads_only_when_something_is_plotted():
    code = "import sys, ivcds.runtime.pages; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
