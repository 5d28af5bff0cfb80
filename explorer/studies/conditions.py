"""What a study compares: nothing, values of one setting, a preset, or the conditions in a file."""

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QSizePolicy, QWidget

from engine.automata.wiring import Wiring
from engine.errors import UserError
from engine.evolution.settings import SearchSettings
from engine.projects.configuration import Values, preset, presets, read_configuration, swept
from explorer.workbench import dialogs
from widgets.common.controls import named

_PRESET, _FILE, _SWEEP = "preset", "file", "sweep"


class ConditionPicker(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.what, self.values = named(QComboBox(), "Compare"), named(QLineEdit(), "Values")
        self.what.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.what.addItem("Nothing", ("", ""))
        for name in presets():
            self.what.addItem(f"Preset: {name}", (_PRESET, name))
        self.what.addItem("Conditions in a file…", (_FILE, ""))
        self.what.insertSeparator(self.what.count())
        for kind in (SearchSettings, Wiring):
            for name in sorted(set(kind.offered()) - {"method"}):
                self.what.addItem(name, (_SWEEP, name))
        self.values.setToolTip(
            "<p>With commas between. The others are tested against the first.</p>"
        )
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow("Compare", self.what)
        form.addRow("Values", self.values)
        self.what.currentIndexChanged.connect(self._follow_choice)
        self._follow_choice()

    def chosen(self) -> dict[str, Values]:
        """Plain settings are compared with the usual ones."""
        kind, name = self.what.currentData()
        if not kind:
            return {}
        if kind == _SWEEP:
            return swept(f"{name}={self.values.text()}").conditions
        if kind == _PRESET:
            values, conditions = preset(name)
        elif path := dialogs.file_to_open(self, "Conditions to compare", {"Settings": [".toml"]}):
            name, (values, conditions) = path.stem, read_configuration(path)
        else:
            raise UserError("Choose a file of conditions, or compare something else.")
        if not conditions:
            return {"usual": {key: values[key] for key in values.keys() & {"method"}}, name: values}
        return {name: values | each for name, each in conditions.items()}

    def _follow_choice(self) -> None:
        kind, name = self.what.currentData()
        self.values.setEnabled(kind == _SWEEP)
        field = (SearchSettings.model_fields | Wiring.model_fields).get(name)
        self.values.setPlaceholderText("A, B, C" if kind == _SWEEP else "")
        self.what.setToolTip(f"<p>{field.description}</p>" if field else "")
