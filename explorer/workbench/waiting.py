"""What a workbench shows while its kernels compile: the target, and a stored example."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QImage
from PySide6.QtWidgets import QLabel, QWidget

from engine.automata.problems import Problem, examples_of
from engine.projects.examples import catalogue
from engine.projects.recipes import GrowRecipe, Recipe
from engine.shapes.settings import STARTERS
from widgets.common.cards import starter_picture
from widgets.common.controls import column, label, panel, row, widget_of
from widgets.common.films import Film, has_film
from widgets.common.images import Picture, frame_image, painted_image

_WHY = "Compiling for this computer. It takes ten or twenty seconds, and only this once."


class Waiting(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = _centred("title")
        self.target, self.example = Picture("The target"), Picture("A stored example")
        self._captions = _centred("heading"), _centred("heading")
        self._sides = [
            widget_of(column(picture, caption, margin=24, grows=0))
            for picture, caption in zip((self.target, self.example), self._captions, strict=True)
        ]
        self._film = Film(self.example)
        self._film.moved.connect(self.example.show_image)
        why = _centred("muted")
        why.setText(_WHY)
        self.setLayout(column(panel(self.title, why, row(*self._sides), grows=2)))
        self.hide()

    def show_recipe(self, recipe: Recipe) -> None:
        self.title.setText(recipe.title)
        self._film.stop()
        if isinstance(recipe, GrowRecipe):
            self._show_problem(recipe.problem)
        else:
            name = recipe.title.lower()
            bred = name if name in catalogue()["lineages"] else "fox"
            self._fill(0, starter_picture(name) if name in STARTERS else None, "The original")
            self._fill(1, starter_picture(f"{bred}-bred"), f"A stored example: a bred {bred}")

    def hideEvent(self, event: QHideEvent) -> None:
        if self.isHidden():  # and not just on a page that has been left
            self._film.stop()

    def _show_problem(self, problem: Problem) -> None:
        if problem.target:
            self._fill(0, painted_image(problem.target[1], problem), problem.target[0])
        else:
            self._fill(0, frame_image(problem.emblem), "The task")
        example = next(filter(has_film, [problem, *examples_of(type(problem))]), None)
        if example:
            self._fill(1, self._film.play(example), f"A stored example: {example.title}")
        else:
            self._fill(1, None, "")

    def _fill(self, side: int, image: QImage | None, caption: str) -> None:
        self._sides[side].setVisible(image is not None)
        self._captions[side].setText(caption)
        if image:
            (self.target, self.example)[side].show_image(image)


def _centred(role: str) -> QLabel:
    result = label(role=role, wrap=True)
    result.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return result
