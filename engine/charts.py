"""Curves and tables as files: PNG, SVG and CSV."""

import csv
import io
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.errors import UserError
from engine.files import replacing

BLUE, ORANGE, GREEN = "#0072b2", "#e69f00", "#009e73"


class Chart(NamedTuple):
    title: str
    x_label: str
    xs: ArrayLike
    y_label: str
    curves: Mapping[str, ArrayLike]
    colours: tuple[str, ...] = (BLUE, ORANGE, GREEN)
    remarks: Sequence[str] = ()
    """Set in small type under the title."""


def render(chart: Chart, kind: str) -> bytes:
    """`kind` is "png" or "svg"."""
    from matplotlib import rc_context  # slow to import
    from matplotlib.figure import Figure

    # Names stay text: no $…$ mathematics, and real characters in the SVG.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "cppn"}):
        figure = Figure((5.6, 3.3), layout="constrained")
        axes = figure.subplots()
        marker = "o" if np.size(chart.xs) < 20 else ""
        for (label, ys), colour in zip(chart.curves.items(), chart.colours, strict=False):
            axes.plot(
                chart.xs, ys, label=label, clip_on=False, color=colour, marker=marker, markersize=4
            )
        title = "".join(filter(str.isprintable, chart.title))
        figure.suptitle(title)
        axes.set_title(
            textwrap.fill("; ".join(chart.remarks), 85), fontsize="small", color="#5a6270"
        )
        axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        axes.set_ylim(
            0, 1.05 * max(1.0, *(float(np.asarray(ys).max()) for ys in chart.curves.values()))
        )
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(frameon=False)
        figure.savefig(
            content := io.BytesIO(),
            format=kind,
            dpi=200,
            metadata={"Date": None} if kind == "svg" else None,
        )
    return content.getvalue()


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
