"""Films of solutions, which play without a kernel. `scripts/make_resources.py` makes them."""

from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from engine.automata.patterns import Cells, Palette
from engine.automata.problems import Problem
from engine.files import file_safe
from resources import FOLDER
from widgets.common.images import frame_image


def _file_of(problem: Problem) -> Path:
    return FOLDER / "films" / f"{file_safe(problem.name)}.png"


def has_film(problem: Problem) -> bool:
    return not problem.own_patterns and _file_of(problem).exists()


class Film(QObject):
    """It moves only while `screen` is on show."""

    moved = Signal(QImage)

    def __init__(self, screen: QWidget) -> None:
        super().__init__(screen)
        self._screen, self._step = screen, 0
        self._frames: Cells = np.zeros((1, 1, 1), np.uint8)
        self._palette: Palette = ()
        self._timer = QTimer(self, interval=90)
        self._timer.timeout.connect(self._next)

    def play(self, problem: Problem, first: int = 0) -> QImage:
        with Image.open(_file_of(problem)) as sheet:  # square frames, one below another
            self._frames = np.asarray(sheet).reshape(-1, sheet.width, sheet.width)
        self._palette, self._step = problem.palette, first
        self._timer.start()
        return self._image()

    def stop(self) -> None:
        self._timer.stop()

    def _image(self) -> QImage:
        return frame_image(self._frames[self._step % len(self._frames)], self._palette)

    def _next(self) -> None:
        if self._screen.isVisible():
            self._step += 1
            self.moved.emit(self._image())
