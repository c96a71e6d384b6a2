"""The shell of every `report.html`: one file, with its styles and figures inside, that loads nothing.

A package keeps its templates in its own `templates/` folder. Each extends `page.html`, fills its `body` block and may
import `table`, `figure` and `tiles` from `parts.html`.
"""

import base64
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
lazy import matplotlib
lazy from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart, and two greys.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#555555", "#b8a800", "#aaaaaa")

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "legend.frameon": False,
    "svg.hashsalt": "ivcds",  # The same figure gives the same bytes.
    "text.parse_math": False,  # A label may hold a user's dollar signs.
}


def write_page(path: Path, package: str, template: str, *, title: str, **context: Any) -> None:
    """Renders `templates/TEMPLATE` of `package`, escaping every value."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("ivcds.runtime")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    path.write_text(environment.get_template(template).render(title=title, **context), encoding="utf-8")


def plot(draw: Callable[[Any], object], *, size: tuple[float, float] = (8, 3.2), **subplots: Any) -> str:
    """Calls `draw(axes)` on a new figure, and returns it as an address for `figure` or an `<img>`.

    `size` is in inches. Other keywords go to `Figure.subplots`: with `ncols=2`, `draw` gets an array of axes.
    """
    picture = io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=size, layout="constrained")
        draw(figure.subplots(**subplots))
        figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
