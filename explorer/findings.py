"""Shows the result of a shape experiment."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from engine.studies.shape_experiments import Findings
from widgets.controls import STRETCH, column, push_button, row
from widgets.curves import Plot
from widgets.images import Picture, image_of


def show_findings(
    parent: QWidget, title: str, findings: Findings, save: Callable[[], object]
) -> None:
    window, chart = QDialog(parent), findings.chart
    window.setWindowTitle(title)
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    sheet = Picture(title)
    sheet.show_image(image_of(np.asarray(findings.sheet.convert("RGBA"))))
    curves = {name: np.asarray(values, float) for name, values in chart.curves.items()}
    groups = {name: [name] for name in curves}
    plots = row()
    for heading, names in ({chart.y_label: [*curves]} if findings.one_axis else groups).items():
        roles = dict(zip(names, ("accent", "negative"), strict=False))
        plot = Plot(f"By {chart.x_label}{f', {heading}' * findings.one_axis}:", roles)
        top = np.ceil(max(curves[name].max() for name in names))
        plot.show_lines(np.asarray(chart.xs, float), {n: curves[n] for n in names}, max(1.0, top))
        plot.setFixedHeight(170)
        plots.addWidget(plot)
    buttons = row(
        STRETCH, push_button("Close", window.close), push_button("Save…", save, primary=True)
    )
    layout = column(sheet, plots, buttons, margin=10, grows=0)
    window.setLayout(layout)
    window.resize(min(1100, parent.width()), min(460, parent.height()))
    window.show()
