"""Curves and tables as files: PNG, SVG and CSV."""

import csv
import io
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import UserError
from engine.files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BLUE, ORANGE, GREEN = "#0072b2", "#e69f00", "#009e73"
RIVAL_COLOURS = (BLUE, ORANGE, GREEN, "#d55e00", "#cc79a7", "#56b4e9", "#7a7a7a")
"""Okabe and Ito's, which stay apart for colour-blind eyes."""
AXES = ("generations", "evaluations", "seconds")
"""What a search can be said to have spent."""
_DASHES = ("-", "--", "-.", ":")


class Chart(NamedTuple):
    title: str
    x_label: str
    xs: ArrayLike
    y_label: str
    curves: Mapping[str, ArrayLike]
    colours: tuple[str, ...] = (BLUE, ORANGE, GREEN)
    remarks: Sequence[str] = ()
    """Set in small type under the title."""


class Band(NamedTuple):
    xs: ArrayLike
    middle: ArrayLike
    low: ArrayLike
    high: ArrayLike


@contextmanager
def _figure(title: str, width: float, height: float) -> Iterator[Figure]:
    from matplotlib import rc_context  # slow to import
    from matplotlib.figure import Figure

    # Names stay text: no $…$ mathematics, and real characters in the SVG and the PDF.
    plain: dict[Any, object] = {
        "text.parse_math": False,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
    }
    with rc_context(plain | {"svg.hashsalt": "cppn"}):
        figure = Figure((width, height), layout="constrained")
        figure.suptitle(_printable(title))
        yield figure


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def _label(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)


def _saved(figure: Figure, kind: str) -> bytes:
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    figure.savefig(content := io.BytesIO(), format=kind, dpi=200, metadata=undated)
    return content.getvalue()


def render(chart: Chart, kind: str) -> bytes:
    """`kind` is "png" or "svg"."""
    with _figure(chart.title, 5.6, 3.3) as figure:
        axes = figure.subplots()
        marker = "o" if np.size(chart.xs) < 20 else ""
        for (label, ys), colour in zip(chart.curves.items(), chart.colours, strict=False):
            axes.plot(
                chart.xs, ys, label=label, clip_on=False, color=colour, marker=marker, markersize=4
            )
        axes.set_title(
            textwrap.fill("; ".join(chart.remarks), 85), fontsize="small", color="#5a6270"
        )
        _label(axes, chart.x_label, chart.y_label)
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        axes.set_ylim(
            0, 1.05 * max(1.0, *(float(np.asarray(ys).max()) for ys in chart.curves.values()))
        )
        axes.legend(frameon=False)
        return _saved(figure, kind)


def render_overlay(
    title: str, x_label: str, is_logarithmic: bool, panels: Mapping[str, Mapping[str, Band]]
) -> dict[str, bytes]:
    """As SVG and PDF, by suffix. `panels` has each one's bands by name, under its y label."""
    from matplotlib import ticker

    names = list(next(iter(panels.values())))
    columns = max(1, min(len(names), 35 * len(panels) // (6 + max(map(len, names))), 5))
    height = 2.9 + 0.2 * -(-len(names) // columns)
    with _figure(title, 0.6 + 3.3 * len(panels), height) as figure:
        for axes, (y_label, bands) in zip(
            figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
        ):
            lines = []
            for band, colour, dashes in zip(bands.values(), cycle(RIVAL_COLOURS), cycle(_DASHES)):
                marker = "o" if np.size(band.xs) == 1 else ""
                lines += axes.plot(
                    *band[:2], dashes, color=colour, marker=marker, drawstyle="steps-post"
                )
                axes.fill_between(
                    band.xs, band.low, band.high, step="post", color=colour, alpha=0.15, lw=0
                )
            _label(axes, x_label, y_label)
            if is_logarithmic:
                axes.set_xscale("log")
                low, high = axes.get_xlim()
                multiples = (
                    (1,) if high > 100 * low else (1, 2, 5) if high > 5 * low else range(1, 10)
                )
                axes.xaxis.set_major_locator(ticker.LogLocator(subs=multiples))
                axes.xaxis.set_major_formatter(ticker.EngFormatter(sep="") if low > 9 else "{x:g}")
                axes.xaxis.set_minor_formatter(ticker.NullFormatter())
            else:
                axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        labels = list(map(_printable, names))
        figure.legend(lines, labels, loc="outside lower center", ncols=columns, frameon=False)
        return {kind: _saved(figure, kind) for kind in ("svg", "pdf")}


def write_chart(chart: Chart, path: Path) -> None:
    kind = path.suffix.lower()[1:]
    if kind == "csv":
        columns = [np.asarray(column).tolist() for column in (chart.xs, *chart.curves.values())]
        write_csv([chart.x_label, *chart.curves], zip(*columns, strict=True), path)
    elif kind in ("png", "svg"):
        with replacing(path) as draft:
            draft.write_bytes(render(chart, kind))
    else:
        raise UserError(f"{path.name}: curves are saved as .png, .svg or .csv.")


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]], path: Path) -> None:
    def inert(cell: object) -> object:
        """A spreadsheet would run text that starts like a formula."""
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula else cell

    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *([inert(cell) for cell in row] for row in rows)])
