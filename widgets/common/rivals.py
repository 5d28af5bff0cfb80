"""Several runs' or conditions' curves on one plot, against a measure that a person picks."""

import html
from collections.abc import Callable, Mapping
from itertools import cycle

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QComboBox, QWidget

from engine.charts import AXES, RIVAL_COLOURS, Band
from widgets.common.controls import STRETCH, column, label, named, row
from widgets.common.curves import colour_axes
from widgets.common.theme import colours, faded

Bands = Callable[[str], Mapping[str, Band]]
"""By name, against one of `AXES`."""


class RivalCurves(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._bands: Bands = lambda axis: {}
        self.axis = named(QComboBox(), "Against")
        self.axis.addItems(AXES)
        self.axis.currentIndexChanged.connect(self._draw)
        self.plot = named(pg.PlotWidget(enableMenu=False), "The curves")
        self.plot.setMinimumSize(90, 50)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self._legend = self.plot.addLegend(offset=(-10, -10), verSpacing=-6)
        self.setLayout(column(row(label(title), self.axis, STRETCH), self.plot, grows=1))

    def show_bands(self, bands: Bands) -> None:
        self._bands = bands
        self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._draw()

    def _draw(self) -> None:
        self.plot.clear()
        colour_axes(self.plot)
        self._legend.setLabelTextColor(colours().text)
        bands = self._bands(self.axis.currentText())
        for (name, band), colour in zip(bands.items(), cycle(RIVAL_COLOURS)):
            if band.low is not band.high:
                edges = (pg.PlotCurveItem(band.xs, edge) for edge in (band.low, band.high))
                self.plot.addItem(pg.FillBetweenItem(*edges, brush=faded(colour, 0.2)))
            # A run of a few generations would hardly show as a line.
            dots = {"symbol": "o", "symbolSize": 6, "symbolBrush": colour, "symbolPen": None}
            self.plot.plot(
                band.xs, band.middle, pen=colour, name=html.escape(name), antialias=True,
                **(dots if np.size(band.xs) < 20 else {}),
            )  # fmt: skip
