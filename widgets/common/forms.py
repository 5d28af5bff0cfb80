"""A form made from a `Settings` class, so that labels, tooltips and limits are written once."""

from collections.abc import Callable
from types import NoneType
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import QEvent, QObject, QRegularExpression, Qt, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QSizePolicy,
    QWidget,
)
from superqt.utils import signals_blocked

from engine.settings import Among, Precise, Settings, Unset, in_words
from widgets.common.controls import STRETCH, column, label, row, slider, widget_of
from widgets.common.keys import is_window_shortcut

_LARGEST_SPIN, _PRECISE = 2**31, 4


class _Editor(NamedTuple):
    widget: QWidget
    read: Callable[[], Any]
    write: Callable[[Any], None]


class _TrimmedSpinBox(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "g", _PRECISE + 3)


class SettingsForm(QWidget):
    """`ends` turns a field from 0 to 1 into a slider, and names its two ends."""

    edited = Signal()

    def __init__(
        self, kind: type[Settings], *names: str, ends: dict[str, tuple[str, str]] | None = None
    ) -> None:
        super().__init__()
        self._editors: dict[str, _Editor] = {}
        self._given: dict[str, Any] = {}
        self._as_shown: dict[str, Any] = {}
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        form.setVerticalSpacing(4)
        for name in names:
            field, words = kind.model_fields[name], (ends or {}).get(name)
            title = field.title or name
            editor = self._editors[name] = (
                self._slider(title, field) if words else self._editor(field)
            )
            editor.widget.setToolTip(f"<p>{field.description}</p>")
            editor.widget.setAccessibleName(title)
            editor.widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            editor.widget.installEventFilter(self)
            if words:
                scale = row(label(words[0], "muted"), STRETCH, label(words[1], "muted"))
                group = column(label(title), editor.widget, scale)
                group.setSpacing(0)
                group.setContentsMargins(0, 2, 0, 6)
                form.addRow(group)
            elif _marker(field, Among):
                form.addRow(label(title))
                form.addRow(editor.widget)
                editor.widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            elif isinstance(editor.widget, QCheckBox):
                form.addRow(editor.widget)
            else:
                editor.widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
                if not isinstance(editor.widget, QComboBox):
                    editor.widget.setMinimumWidth(84)
                form.addRow(title, editor.widget)
            self.show_values({name: field.get_default(call_default_factory=True)})

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The wheel scrolls the panel; it never changes a setting that the pointer passes over.
        Nor does a number take the window's shortcuts for editing keys of its own."""
        if is_window_shortcut(watched, event) or event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False

    def widget(self, name: str) -> QWidget:
        return self._editors[name].widget

    def values(self) -> dict[str, Any]:
        """Those that were left alone are exact, even where the form shows them rounded."""
        return self._given | self.edits()

    def edits(self) -> dict[str, Any]:
        """What a person has changed since `show_values`."""
        now = {name: editor.read() for name, editor in self._editors.items()}
        return {name: value for name, value in now.items() if value != self._as_shown[name]}

    def show_values(self, values: Settings | dict[str, Any]) -> None:
        with signals_blocked(self):
            for name, value in dict(values).items():
                if editor := self._editors.get(name):
                    editor.write(value)
                    self._given[name], self._as_shown[name] = value, editor.read()

    def _slider(self, title: str, field: FieldInfo) -> _Editor:
        bar = slider(title, round(100 * _limit(field, "le")))
        bar.setTracking(False)
        bar.valueChanged.connect(self.edited)
        return _Editor(
            bar, lambda: bar.value() / 100, lambda value: bar.setValue(round(100 * value))
        )

    def _editor(self, field: FieldInfo) -> _Editor:
        if among := _marker(field, Among):
            return self._ticks(among.choices)
        kinds = get_args(field.annotation) or (field.annotation,)
        if get_origin(field.annotation) is Literal:
            combo = QComboBox()
            for choice in kinds:
                combo.addItem(in_words(choice), choice)
            combo.currentIndexChanged.connect(self.edited)
            return _Editor(
                combo, combo.currentData, lambda v: combo.setCurrentIndex(combo.findData(v))
            )
        if bool in kinds:
            box = QCheckBox(field.title or "")
            box.toggled.connect(self.edited)
            return _Editor(box, box.isChecked, lambda value: box.setChecked(bool(value)))
        if _limit(field, "le") > _LARGEST_SPIN:
            line = QLineEdit()
            line.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,19}"), line))
            line.textEdited.connect(self.edited)
            return _Editor(
                line, lambda: int(line.text() or 0), lambda value: line.setText(str(value))
            )
        return self._number(field, whole=int in kinds, optional=NoneType in kinds)

    def _ticks(self, choices: tuple[str, ...]) -> _Editor:
        boxes, grid = {choice: QCheckBox(choice) for choice in choices}, QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for place, box in enumerate(boxes.values()):
            grid.addWidget(box, *divmod(place, 3))
            box.toggled.connect(self.edited)

        def write(ticked: tuple[str, ...]) -> None:
            for choice, box in boxes.items():
                box.setChecked(choice in ticked)

        return _Editor(
            widget_of(grid), lambda: tuple(c for c, box in boxes.items() if box.isChecked()), write
        )

    def _number(self, field: FieldInfo, whole: bool, optional: bool) -> _Editor:
        decimals = 0 if whole else _PRECISE if _marker(field, Precise) else 1
        step = 10.0**-decimals
        least = _limit(field, "ge", _limit(field, "gt", -step) + step)
        spin = QDoubleSpinBox(decimals=decimals, singleStep=step)
        if decimals == _PRECISE:
            spin = _TrimmedSpinBox(
                decimals=decimals, singleStep=0.05 if _limit(field, "le") <= 1 else 0.1
            )
        spin.setKeyboardTracking(False)
        spin.setRange(least - step * optional, _limit(field, "le"))
        unset = _marker(field, Unset) or Unset("Automatic")
        spin.setSpecialValueText(unset.word if optional else "")
        spin.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        spin.valueChanged.connect(self.edited)

        def read() -> float | None:
            if optional and spin.value() == spin.minimum():
                return None
            return round(spin.value()) if whole else spin.value()

        return _Editor(
            spin, read, lambda value: spin.setValue(spin.minimum() if value is None else value)
        )


def _marker[Marker](field: FieldInfo, kind: type[Marker]) -> Marker | None:
    return next((rule for rule in field.metadata if isinstance(rule, kind)), None)


def _limit(field: FieldInfo, kind: str, default: Any = 0) -> Any:
    return next((getattr(rule, kind) for rule in field.metadata if hasattr(rule, kind)), default)
