"""A run's curves: fitness, species and genome size, by generation."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel, QWidget

from engine.automata.chemicals import PART_NAMES
from engine.projects.history import Timeline
from widgets.common.controls import row
from widgets.common.focus import FocusRing
from widgets.common.keys import moved_by
from widgets.common.theme import SPECIES_COLOURS, colours, faded, species_colour

_MOST_POINTS = 600
_SPECIES_COLUMNS, _SPECIES_ROWS = 200, 200


def colour_axes(plot: pg.PlotWidget) -> None:
    c = colours()
    plot.setBackground(c.panel)
    for side in ("left", "bottom"):
        plot.getAxis(side).setPen(c.line)
        plot.getAxis(side).setTextPen(c.muted)


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Lines over generations, in the theme's colours. `lines` names each one's colour role."""

    picked = Signal(float)

    def __init__(self, title: str, lines: dict[str, str]) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName(title)
        self.setMinimumSize(90, 50)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._title, self._roles, self._span = title, lines, (0.0, 0.0)
        item = self.getPlotItem()
        item.setMouseEnabled(False, False)
        item.hideButtons()
        item.setContentsMargins(0, 20, 6, 0)
        # pyqtgraph's own title would keep the plot from ever being narrower than it.
        self._heading = QLabel(self, textFormat=Qt.TextFormat.RichText, indent=6)
        item.disableAutoRange()
        item.getAxis("left").setWidth(36)
        for side in ("left", "bottom"):
            item.getAxis(side).setStyle(maxTickLevel=0, tickLength=3)
            item.getAxis(side).setTickDensity(1.5)
        # Wider pens are twenty times slower to paint.
        self._curves = {name: pg.PlotCurveItem(antialias=True) for name in lines}
        self._levels: list[pg.InfiniteLine] = []
        self.marker = pg.InfiniteLine()
        self.marker.hide()
        for each in (*self._curves.values(), self.marker):
            item.addItem(each)
        self.scene().sigMouseClicked.connect(
            lambda click: self.picked.emit(item.vb.mapSceneToView(click.scenePos()).x())
        )
        self.setRange(xRange=(0, 10), yRange=(0, 1))
        self.restyle()

    def restyle(self) -> None:
        c = colours()
        colour_axes(self)
        key = "".join(
            f" <span style='color:{getattr(c, role)}'>{name}</span>"
            for name, role in self._roles.items()
        )
        self._heading.setText(f"{self._title}&nbsp;{key}" if self._title else key)
        self._heading.adjustSize()
        for (name, role), style in zip(self._roles.items(), _LINE_STYLES, strict=False):
            self._curves[name].setPen(pg.mkPen(getattr(c, role), style=style))
        self.marker.setPen(pg.mkPen(c.text))
        for line in self._levels:
            line.setPen(pg.mkPen(faded(c.muted, 0.7), style=Qt.PenStyle.DashLine))
            line.label.setColor(c.muted)

    def show_levels(self, levels: Mapping[str, float]) -> None:
        """Named lines across it. They may be close, so the names are staggered, the first below."""
        for line in self._levels:
            self.removeItem(line)
        self._levels = [
            pg.InfiniteLine(
                value,
                0,
                label=name,
                labelOpts={
                    "position": (place + 0.6) / len(levels),
                    "anchors": [(0.5, 0.85 if place else 0.15)] * 2,
                },
            )
            for place, (name, value) in enumerate(levels.items())
        ]
        for line in self._levels:
            self.addItem(line)
        self.restyle()

    def show_lines(
        self,
        xs: NDArray[np.float64],
        lines: dict[str, NDArray[np.float64]],
        top: float | None = None,
        bottom: float = 0.0,
    ) -> None:
        picks = np.linspace(0, len(xs) - 1, min(len(xs), _MOST_POINTS)).astype(int)
        # A single generation is drawn as a short dash.
        shown = xs[picks] if len(xs) > 1 else xs[0] + np.array([0, 0.4])
        for name, ys in lines.items():
            self._curves[name].setData(shown, np.resize(ys[picks], len(shown)))
        top = top or 10 * np.ceil(max(1, *(ys.max() for ys in lines.values())) / 10)
        if (bottom, top) != self._span:
            self._span = bottom, top
            self.getAxis("left").setTicks([[(y, f"{y:g}") for y in np.linspace(bottom, top, 3)]])
        # The axis grows in steps, so that it is seldom redrawn and does not shimmer.
        step = 10 ** np.floor(np.log10(max(10.0, xs[-1]))) / 2
        self.setRange(
            xRange=(0, max(10.0, step * np.ceil(xs[-1] / step))),
            yRange=(bottom, top + 0.08 * (top - bottom)),
            padding=0.01,
        )


_LINE_STYLES = (Qt.PenStyle.SolidLine, Qt.PenStyle.SolidLine, Qt.PenStyle.DotLine)


class RunCurves(QWidget):
    picked = Signal(object)
    """A `Generation`."""

    def __init__(self) -> None:
        super().__init__()
        self.fitness = Plot("Fitness", {"best": "chosen", "mean": "accent", "median": "negative"})
        self.species = Plot("Species", {})
        self.genome_size = Plot("Size", {"links": "accent", "nodes": "negative"})
        self.parts = Plot("", dict(zip(PART_NAMES, ("chosen", "accent", "negative"), strict=True)))
        self.parts.setAccessibleName("Growth, persistence and healing")
        self.node_count = Plot("Size", {"nodes": "negative"})
        self.accuracy = Plot("Accuracy by density (%)", {"": "chosen"})
        self.accuracy.setAccessibleName("Accuracy against density")
        self.accuracy.setToolTip(
            "<p>The share of starts that the selected rule gets right, against the percentage of "
            "their cells that are 1.</p>"
        )
        self._published: Mapping[str, float] = {}
        self.plots = (self.parts, self.fitness, self.species, self.genome_size, self.node_count)
        self.setAccessibleName("Curves")
        FocusRing(self)
        self._timeline = Timeline()
        self._marked: int | None = None
        self._stack = pg.ImageItem(axisOrder="row-major")
        self.species.addItem(self._stack)
        self._stack.setZValue(-1)
        self.hand_marks = pg.ScatterPlotItem(symbol="t", size=10, pen=None)
        self.fitness.addItem(self.hand_marks)
        for plot in self.plots:
            plot.picked.connect(self._pick)
            plot.setToolTip(
                "<p>Click a generation to go back to it. A triangle marks where a person "
                "stepped in. Size is the mean of links and of hidden nodes.</p>"
            )
        layout = row(*self.plots, self.accuracy, margin=4)
        for index, share in enumerate((7, 5, 3, 3, 3, 3)):
            layout.setStretch(index, share)
        self.setLayout(layout)
        self.offer(False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            for plot in (*self.plots, self.accuracy):
                plot.restyle()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and right go by one generation, up and down by ten."""
        last = self._timeline[-1].number if len(self._timeline) else 0
        index = moved_by(event, (self._marked or last) - 1, 10, last)
        if index is None:
            event.ignore()
        else:
            self._pick(index + 1)

    def mark(self, number: int | None) -> None:
        self._marked = number
        for plot in self.plots:
            plot.marker.setVisible(number is not None)
            plot.marker.setValue(number or 0)

    def show_fitness(self, timeline: Timeline) -> None:
        self._timeline = timeline
        lines, top, bottom = {n: timeline.curve(n) for n in ("best", "mean", "median")}, 1.0, 0.0
        if self._published:  # close up, or they would be one line
            values = [*self._published.values(), lines["best"].max()]
            top, bottom = np.ceil(10 * max(values)) / 10, np.floor(10 * min(values)) / 10
        self.fitness.show_lines(timeline.curve("number"), lines, top, bottom)
        marks = [generation.number for generation in timeline.interventions]
        if marks != self.hand_marks.getData()[0].tolist():
            self.hand_marks.setData(marks, [top] * len(marks), brush=faded(colours().wrong, 0.9))

    def offer(
        self, parts: bool, accuracy: bool = False, published: Mapping[str, float] | None = None
    ) -> None:
        """`parts` is for a search that learns, which has no species, and links by the thousand.
        `accuracy` takes the place of the species and the sizes."""
        self.parts.setVisible(parts)
        self.node_count.setVisible(parts)
        self.species.setVisible(not (parts or accuracy))
        self.genome_size.setVisible(not (parts or accuracy))
        self.accuracy.setVisible(accuracy)
        self._published = published or {}
        self.fitness.show_levels(self._published)

    def show_accuracy(self, densities: NDArray[np.float64], shares: NDArray[np.float64]) -> None:
        self.accuracy.show_lines(100 * densities, {"": shares}, 1)

    def show_parts(self, rows: Sequence[Sequence[float]]) -> None:
        numbers, *parts = np.transpose(rows)
        self.parts.show_lines(numbers, dict(zip(PART_NAMES, parts, strict=True)), 1)

    def show_sizes(self, timeline: Timeline) -> None:
        lines = {"nodes": timeline.curve("hidden")}
        if self.genome_size.isHidden():
            self.node_count.show_lines(timeline.curve("number"), lines)
        else:
            self.genome_size.show_lines(
                timeline.curve("number"), {"links": timeline.curve("links"), **lines}
            )

    def show_species(self, timeline: Timeline) -> None:
        picks = np.linspace(0, len(timeline) - 1, min(len(timeline), _SPECIES_COLUMNS)).astype(int)
        records = [timeline[index].species for index in picks.tolist()]
        species, sizes = np.frombuffer(b"".join(records), "<u4").reshape(-1, 2).T
        # Each generation fills its column, as one that was stopped early may have fewer in it.
        totals = np.add.reduceat(sizes, np.cumsum([0, *map(len, records[:-1])]) // 8, dtype=int)
        rows = np.linspace(0, totals - 1, _SPECIES_ROWS).astype(int) + np.cumsum(totals) - totals
        stacked, population = np.repeat(species, sizes)[rows], int(totals.max())
        self._stack.setImage(
            _SPECIES_PALETTE[stacked % len(_SPECIES_PALETTE)], levels=None, autoLevels=False
        )
        numbers = timeline.curve("number")
        self._stack.setRect(QRectF(0, 0, max(1.0, numbers[-1]), population))
        self.species.show_lines(numbers, {}, population)

    def _pick(self, number: float) -> None:
        if len(self._timeline):
            self.picked.emit(self._timeline.nearest(number))


_SPECIES_PALETTE = np.array(
    [species_colour(species).getRgb() for species in range(SPECIES_COLOURS)], np.uint8
)
