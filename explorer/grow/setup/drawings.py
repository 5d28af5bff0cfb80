"""Lets a person draw a pattern or adjust a picture, and keeps it on disk until a project has it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QDialog, QWidget

from engine.automata.files.pattern_files import DRAWING, Reading, drawing_file, read_picture
from engine.automata.files.raster.choices import Choices
from engine.automata.files.raster.decoding import Picture
from engine.automata.files.raster.states import in_two_states
from engine.automata.patterns import ColourPicture, Pattern, built_in
from engine.automata.problems import PatternProblem, Problem, tasks
from engine.files import replacing
from engine.projects.autosaves import new_autosave
from explorer.workbench import places
from explorer.workbench.worker import Worker
from widgets.automata.pattern_editor import PatternEditor, Use

AS_START = "start"
_SAVE_MILLISECONDS = 300

_Drawing = Pattern | ColourPicture


class Drawings(QObject):
    """Each sitting has its own file: an ordinary pattern file, which the library lists."""

    accepted = Signal(str, object)
    """A goal or `AS_START`, and the `Pattern`, or a `ColourPicture` if the goal takes one."""
    dismissed = Signal()
    paste_wanted = Signal()

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self._owner = owner
        self.unused: _Drawing | None = None
        self._editor: PatternEditor | None = None
        self._paths: dict[str, Path] = {}
        """This sitting's files, by suffix."""
        self._saved: dict[Path, _Drawing] = {}
        self._accepted: _Drawing | None = None
        self._saver = QTimer(self, singleShot=True, interval=_SAVE_MILLISECONDS)
        self._saver.timeout.connect(self._save)

    @property
    def at_risk(self) -> bool:
        return self.unused is not None and self.unused not in self._saved.values()

    def draw(self, present: Problem, pattern: _Drawing | None, remark: str) -> None:
        """With no `pattern`, it opens on an unused drawing, or else the present problem's."""
        flat = (
            present.pattern
            if isinstance(present, PatternProblem) and present.dimensions == 2
            else None
        )
        pattern = pattern or self.unused or flat or built_in("swiss")
        picture = Picture.of(pattern) if isinstance(pattern, ColourPicture) else None
        self.preview(Reading(pattern, ()), picture, remark)

    def preview(self, reading: Reading, picture: Picture | None, remark: str = "") -> None:
        """`reading` is of a text, or of `picture` with `FIRST_CHOICES`."""
        if earlier := self._editor:
            self._editor = None
            earlier.reject()
        editor = PatternEditor(self._owner, reading, _uses(), picture is not None, remark)
        self._editor, self._paths, self._accepted = editor, {}, None
        if editor.pattern != self.unused:
            self.unused = None
        if picture:
            self._serve_readings(editor, picture)
        editor.drawn.connect(self._note)
        editor.paste_wanted.connect(self.paste_wanted)
        editor.finished.connect(self._save)
        editor.finished.connect(partial(self._finish, editor))
        editor.open()

    def release(self, pattern: _Drawing) -> None:
        """It is in a project on disk."""
        if pattern == self._accepted:
            self.unused = None
        for path, saved in list(self._saved.items()):
            if pattern in (saved, _as_target(saved)):
                path.unlink(missing_ok=True)
                del self._saved[path]

    def _serve_readings(self, editor: PatternEditor, picture: Picture) -> None:
        def read(choices: Choices) -> None:
            show = partial(editor.show_reading, choices)
            worker.submit(lambda _: read_picture(picture, choices), show, key="read")

        worker = Worker(self, "picture")
        worker.failed.connect(editor.show_trouble)
        editor.reading_wanted.connect(read)
        editor.finished.connect(worker.stop)

    def _finish(self, editor: PatternEditor, result: int) -> None:
        editor.deleteLater()
        if editor is not self._editor:
            return
        self._editor = None
        if result == QDialog.DialogCode.Accepted:
            use = editor.use.key
            self._accepted = editor.pattern if use == AS_START else _as_target(editor.pattern)
            self.accepted.emit(use, self._accepted)
        else:
            self.dismissed.emit()

    def _note(self, pattern: _Drawing) -> None:
        self.unused = pattern
        if not self._saver.isActive():
            self._saver.start()

    def _save(self) -> None:
        if self.unused is None or not self.at_risk:
            return
        suffix, content = drawing_file(self.unused)
        if suffix not in self._paths:
            with new_autosave("Drawing", suffix) as path:
                self._paths[suffix] = path
            places.note_recent(path)
        with replacing(self._paths[suffix]) as draft:
            draft.write_bytes(content)
        self._saved[self._paths[suffix]] = self.unused


def _uses() -> list[Use]:
    goals = [
        Use(goal, task.invitation, task.takes_colour)
        for goal, task in tasks().items()
        if issubclass(task, PatternProblem)
    ]
    as_start = Use(AS_START, "Start from it: toward the target if smaller, or in free mode")
    return [*sorted(goals, key=lambda use: not use.takes_colour), as_start]


def _as_target(pattern: _Drawing) -> _Drawing:
    """The digits of a file keep their numbers, but a drawing's were only a choice of colour."""
    if isinstance(pattern, Pattern) and pattern.name == DRAWING:
        return in_two_states(pattern)
    return pattern
