"""A problem's conditions on one plot, as their runs come in."""

import html
from collections.abc import Sequence
from itertools import cycle

import pyqtgraph as pg
from PySide6.QtWidgets import QComboBox, QWidget

from engine.charts import RIVAL_COLOURS
from engine.studies.comparison import AXES, axes_of, overlay
from engine.studies.summary import Group
from widgets.common.controls import STRETCH, column, label, named, row
from widgets.common.theme import colours, faded


class Overlay(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._rivals: Sequence[Group] = ()
        self.axis = named(QComboBox(), "Against")
        self.axis.addItems(AXES)
        self.axis.currentIndexChanged.connect(lambda: self.show_rivals(self._rivals))
        self.plot = named(pg.PlotWidget(enableMenu=False), "The conditions' curves")
        self.plot.setMinimumSize(90, 50)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self._legend = self.plot.addLegend(offset=(-10, -10), verSpacing=-6)
        heading = row(label("Mean best fitness, with its 95% band, by"), self.axis, STRETCH)
        self.setLayout(column(heading, self.plot, grows=1))
        self.hide()

    def show_rivals(self, rivals: Sequence[Group]) -> None:
        self._rivals, c = rivals, colours()
        self.setVisible(len(rivals) > 1)
        self.plot.clear()
        if len(rivals) < 2 or self.axis.currentText() not in axes_of(rivals):
            return
        self.plot.setBackground(c.panel)
        self._legend.setLabelTextColor(c.text)
        for side in ("left", "bottom"):
            self.plot.getAxis(side).setPen(c.line)
            self.plot.getAxis(side).setTextPen(c.muted)
        bands = next(iter(overlay(rivals, self.axis.currentText()).values()))
        for (name, band), colour in zip(bands.items(), cycle(RIVAL_COLOURS)):
            edges = (pg.PlotCurveItem(band.xs, edge) for edge in (band.low, band.high))
            self.plot.addItem(pg.FillBetweenItem(*edges, brush=faded(colour, 0.2)))
            self.plot.plot(band.xs, band.middle, pen=colour, name=html.escape(name), antialias=True)
