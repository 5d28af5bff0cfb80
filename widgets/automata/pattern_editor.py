"""Drawing cells: a palette, the grid's size, and the dialog for a target or a starting pattern."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QButtonGroup, QComboBox, QDialog, QSpinBox, QWidget

from engine.automata.files.pattern_files import Reading
from engine.automata.files.raster.choices import Choices
from engine.automata.patterns import LONGEST_SIDE, MOST_STATES, Palette
from engine.automata.pictures import palette_with
from widgets.automata.cells import CellView
from widgets.automata.picture_controls import FIRST_CHOICES, PictureControls
from widgets.automata.sheet import Sheet
from widgets.common.cards import Card
from widgets.common.controls import STRETCH, Banner, action, column, label, named, push_button, row

PAINTING_HINT = "Drag to paint; the right button erases. Keys: digits, Shift+arrows, Shift+Space."
_PICKING_HINT = "Click the colour that is the background, or press Escape."


class StatePalette(QWidget):
    def __init__(self, states: int, own: Palette = ()) -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        self._swatches = np.zeros((states, 1, 1, 4), np.uint8)
        """The cards draw these as they are at the time."""
        for state, pixel in enumerate(self._swatches):
            swatch = Card("", pixel, 20, lambda: None, f"State {state}")
            swatch.setCheckable(True)
            swatch.setChecked(state == 1)
            swatch.setShortcut(str(state))
            swatch.setMinimumWidth(28)
            self._group.addButton(swatch, state)
        self.setLayout(row(*self._group.buttons()))
        self.show_palette(own)

    @property
    def state(self) -> int:
        return self._group.checkedId()

    def show_palette(self, own: Palette) -> None:
        self._swatches[:, 0, 0, :3] = palette_with(own)[: len(self._swatches)]
        self._swatches[..., 3] = 255
        if not any(own[:1]):
            self._swatches[0] = 0  # so that it follows the theme
        self.update()


class GridSize(QWidget):
    changed = Signal()

    def __init__(self, shape: Sequence[int], least: Sequence[int], most: int) -> None:
        super().__init__()
        self.rows, self.columns = (
            named(QSpinBox(minimum=minimum, maximum=most, value=value), name)
            for name, minimum, value in zip(("Rows", "Columns"), least, shape, strict=True)
        )
        for side in (self.rows, self.columns):
            side.valueChanged.connect(self.changed)
        self.setLayout(row(label("Grid", "muted"), self.columns, label("×"), self.rows))

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.value(), self.columns.value()

    def set_shape(self, rows: int, columns: int) -> None:
        self.rows.setValue(rows)
        self.columns.setValue(columns)


class Use(NamedTuple):
    key: str
    invitation: str
    takes_colour: bool = False


class _View(NamedTuple):
    """What Undo goes back to."""

    sheet: Sheet
    notes: tuple[str, ...]
    choices: Choices
    read_with: Choices
    """The choices as the goal narrowed them."""


class PatternEditor(QDialog):
    """After it is accepted, `pattern` and `use` hold the answer. The first use is the default."""

    drawn = Signal(object)
    """After each change by hand, the pattern with all that is painted, even beyond the grid."""
    reading_wanted = Signal(object)
    """The `Choices` for a picture. The answer is a call of `show_reading` or `show_trouble`."""
    paste_wanted = Signal()

    def __init__(
        self, parent: QWidget, reading: Reading, uses: Sequence[Use], is_picture: bool, remark: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Picture: {reading.pattern.name}" if is_picture else "Draw a pattern")
        self.pattern, self._uses, self._is_picture = reading.pattern, uses, is_picture
        self._view = _View(Sheet.of(self.pattern), reading.notes, FIRST_CHOICES, FIRST_CHOICES)
        self._earlier: list[_View] = []
        self._awaited: Choices | None = None
        self._starts_when_read = self._click_has_picked = False
        self.cells, self.controls = CellView("Pattern"), PictureControls()
        self._palette, self._banner = StatePalette(MOST_STATES), Banner()
        self.notes, self._hint = label("", wrap=True), label(PAINTING_HINT, "muted", True)
        self.grid = GridSize(self.pattern.shape, (1, 1), LONGEST_SIDE)
        self.double = push_button("Double", self._double)
        self.double.setToolTip("Makes each cell 2×2")
        self.goal = named(QComboBox(), "Use")
        self.goal.addItems([use.invitation for use in uses])
        self.start = push_button("Start", self.accept, primary=True)
        self.start.setDefault(True)
        self._connect()
        self._lay_out()
        self.resize(640, min(600 if is_picture else 480, parent.window().height()))
        self.cells.setFocus()
        if remark:
            self._banner.say(remark)
        self._refresh()

    def _connect(self) -> None:
        self.grid.changed.connect(self._resize_grid)
        self.cells.painted.connect(self._paint)
        self.cells.installEventFilter(self)
        self.controls.changed.connect(self._read_again)
        self.controls.picking_changed.connect(self._follow_picking)
        self.goal.currentIndexChanged.connect(self._read_again)
        self.addAction(action(self, "Undo", self._undo, "Ctrl+Z"))
        QShortcut(QKeySequence.StandardKey.Paste, self).activated.connect(self.paste_wanted)

    def _lay_out(self) -> None:
        clear = push_button("Clear", lambda: self._change(self._view.sheet.cleared()))
        top = row(self._palette, STRETCH, self.grid, self.double, clear)
        bottom = row(self.goal, STRETCH, push_button("Cancel", self.reject), self.start)
        parts = self._banner, self.controls, top, self.cells, self.notes, self._hint, bottom
        self.setLayout(column(*parts, margin=10, grows=parts.index(self.cells)))
        self.grid.setVisible(not self._is_picture)
        self.controls.setVisible(self._is_picture)
        self.notes.setVisible(self._is_picture or bool(self._view.notes))
        # Room for two lines, so that the picture holds still as the notes change.
        self.notes.setMinimumHeight(2 * self.fontMetrics().lineSpacing())

    @property
    def use(self) -> Use:
        return self._uses[self.goal.currentIndex()]

    @property
    def is_reading(self) -> bool:
        return self._awaited is not None

    def show_reading(self, choices: Choices, reading: Reading) -> None:
        if choices != self._awaited:
            return
        self._awaited = None
        if self.controls.choices != self._view.choices:
            self._earlier.append(self._view)
        sheet = self._view.sheet.moved_to(reading.pattern)
        self._banner.hide()
        self._show(_View(sheet, reading.notes, self.controls.choices, choices))
        if self._starts_when_read:
            self.accept()

    def show_trouble(self, text: str) -> None:
        self._awaited, self._starts_when_read = None, False
        self._banner.complain(text[:1].upper() + text[1:])
        self._refresh()

    def accept(self) -> None:
        self._read_again()
        self._starts_when_read = self.is_reading
        if self.is_reading:
            return
        if pattern := self._view.sheet.pattern():
            self.pattern = pattern
            super().accept()
        else:
            self._banner.complain("Paint at least one cell first.")

    def reject(self) -> None:
        self._awaited = None
        super().reject()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.controls.is_picking:
            self.controls.stop_picking()
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonRelease:
            self._click_has_picked = False
        return False

    def _read_again(self) -> None:
        chosen = self.controls.choices
        self.controls.offer_full_colour(self.use.takes_colour)
        wanted = replace(chosen, in_colour=chosen.in_colour and self.use.takes_colour)
        if not self._is_picture or wanted == self._awaited:
            return
        self._awaited = None if wanted == self._view.read_with else wanted
        if self._awaited:
            self.reading_wanted.emit(wanted)

    def _show(self, view: _View) -> None:
        self._view = view
        self._refresh()
        if (view.sheet.strokes or not self._is_picture) and (all_of_it := view.sheet.everything()):
            self.drawn.emit(all_of_it)

    def _refresh(self) -> None:
        sheet = self._view.sheet
        self.cells.own_palette = sheet.palette
        self.cells.show_frame(sheet.shown)
        self._palette.show_palette(sheet.palette)
        self.notes.setText(" ".join(self._view.notes) or "Each pixel is one cell.")
        self.double.setEnabled(2 * max(sheet.shape) <= LONGEST_SIDE)
        with QSignalBlocker(self.grid):
            self.grid.set_shape(*sheet.shape)
        if not self.is_reading:
            self.controls.show_choices(self._view.choices, max(sheet.shape))

    def _change(self, sheet: Sheet) -> None:
        if sheet is not self._view.sheet:
            self._earlier.append(self._view)
            self._show(self._view._replace(sheet=sheet))

    def _resize_grid(self) -> None:
        self._show(self._view._replace(sheet=replace(self._view.sheet, shape=self.grid.shape)))

    def _paint(self, row: int, column: int, erase: bool) -> None:
        if self.controls.is_picking:
            # The hand may move before it lets go, which must not paint.
            self._click_has_picked = QApplication.mouseButtons() != Qt.MouseButton.NoButton
            self.controls.pick(self._view.sheet.colour_at(row, column))
        elif not self._click_has_picked:
            self._change(self._view.sheet.painted(row, column, 0 if erase else self._palette.state))

    def _follow_picking(self) -> None:
        picking = self.controls.is_picking
        self._hint.setText(_PICKING_HINT if picking else PAINTING_HINT)
        self.cells.setCursor(Qt.CursorShape.CrossCursor if picking else Qt.CursorShape.ArrowCursor)

    def _double(self) -> None:
        self._earlier.append(view := self._view)
        side = 2 * max(view.sheet.shape)
        choices, read_with = replace(view.choices, side=side), replace(view.read_with, side=side)
        self._show(_View(view.sheet.doubled(), ("Doubled each cell.",), choices, read_with))

    def _undo(self) -> None:
        if self.is_reading and self.controls.choices != self._view.choices:
            self._awaited = None
            self._refresh()
        elif self._earlier:
            self._awaited = None
            self._show(self._earlier.pop())
        self._read_again()
