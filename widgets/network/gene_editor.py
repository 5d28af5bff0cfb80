"""Controls for the selected node or link, beside a picture of what the node computes."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QWidget
from superqt.utils import signals_blocked

from engine.cppn.genome import ACTIVATIONS, Genome, Link, Node
from widgets.common.controls import Caption, column, label, named, row, slider
from widgets.common.images import Picture
from widgets.common.keys import is_window_shortcut
from widgets.network.graph import Gene

_NOTCHES = 1000


class NumberDial(QWidget):
    """A slider whose range suits the value, and a box for typing it."""

    moved = Signal(float)
    settled = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self._reach = 1.0
        self.slider = slider(name, _NOTCHES)
        self.slider.setRange(-_NOTCHES, _NOTCHES)
        self.slider.setSingleStep(10)
        self.box = named(QDoubleSpinBox(decimals=3, singleStep=0.05), name)
        self.box.setKeyboardTracking(False)
        self.box.setRange(-1e9, 1e9)
        self.box.setFixedWidth(72)
        self.box.installEventFilter(self)
        self.slider.setMinimumWidth(44)
        self.slider.valueChanged.connect(lambda notch: self._move(notch / _NOTCHES * self._reach))
        self.slider.sliderReleased.connect(self.settled)
        self.box.valueChanged.connect(self._move)
        title = label(name, "muted")
        title.setMinimumWidth(title.fontMetrics().horizontalAdvance("Response"))
        self.setLayout(row(title, self.slider, self.box))

    def show_value(self, value: float) -> None:
        with signals_blocked(self.slider, self.box):
            self.box.setValue(value)
            if not self.slider.isSliderDown():
                self._reach = 2.0
                while self._reach < 1.25 * abs(value) < 1e9:
                    self._reach *= 2
                self.slider.setValue(round(max(-1, min(1, value / self._reach)) * _NOTCHES))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if is_shortcut := is_window_shortcut(watched, event):
            self.box.interpretText()  # what was typed is what is exported
            event.ignore()
        return is_shortcut

    def _move(self, value: float) -> None:
        self.moved.emit(value)
        if not self.slider.isSliderDown():
            self.settled.emit()


class GeneEditor(QWidget):
    edited = Signal(object)
    """The `Genome` as it now is; many times during a drag."""
    settled = Signal()
    """One edit is complete."""

    def __init__(self) -> None:
        super().__init__()
        self._genome: Genome | None = None
        self._gene: Node | Link | None = None
        self._caption, self.picture = Caption("heading"), Picture("What this node computes")
        self._explanation = Caption()
        self.function = named(QComboBox(), "Function")
        self.function.addItems(ACTIVATIONS)
        self.enabled = QCheckBox("Enabled")
        self.bias, self.response, self.weight = map(self._dial, ("bias", "response", "weight"))
        self.function.textActivated.connect(lambda name: self._edit(activation=name))
        self.enabled.clicked.connect(lambda enabled: self._edit(enabled=enabled))
        for signal in (self.function.textActivated, self.enabled.clicked):
            signal.connect(self.settled)
        controls = column(
            row(self._caption, self.function, self.enabled),
            self.bias,
            self.response,
            self.weight,
            self._explanation,
            None,
        )
        controls.setSpacing(2)
        layout = row(self.picture, controls)
        layout.setStretch(0, 1)
        layout.setStretch(1, 2)
        self.picture.setMinimumSize(36, 36)
        self.picture.setMaximumSize(192, 96)
        self.setLayout(layout)
        self.hide()

    def _dial(self, field: str) -> NumberDial:
        dial = NumberDial(field.capitalize())
        dial.moved.connect(lambda value: self._edit(**{field: value}))
        dial.settled.connect(self.settled)
        return dial

    def show_gene(self, genome: Genome | None, gene: Gene | None) -> None:
        self.setVisible(genome is not None and gene is not None)
        if genome is None or gene is None:
            return
        node = next((node for node in genome.nodes if node.id == gene), None)
        link = next((link for link in genome.links if link[:2] == gene), None)
        self._genome, self._gene = genome, node or link
        self._caption.setText(
            " → ".join(map(genome.name_of, gene if isinstance(gene, tuple) else [gene]))
        )
        self.picture.setVisible(link is None)
        self._explanation.setVisible(link is None)
        for of_node in (self.function, self.bias, self.response):
            of_node.setVisible(node is not None)
        for of_link in (self.enabled, self.weight):
            of_link.setVisible(link is not None)
        if node:
            self.function.setCurrentText(node.activation)
            self.bias.show_value(node.bias)
            self.response.show_value(node.response)
        if link:
            self.enabled.setChecked(link.enabled)
            self.weight.show_value(link.weight)

    def show_picture(self, image: QImage, explanation: str) -> None:
        self.picture.show_image(image)
        self._explanation.setText(explanation)

    def _edit(self, **values: object) -> None:
        if self._genome and self._gene:
            gene = self._gene._replace(**values)  # type: ignore[arg-type]
            self.edited.emit(
                self._genome.with_genes([gene])
                if isinstance(gene, Node)
                else self._genome.with_genes(links=[gene])
            )
