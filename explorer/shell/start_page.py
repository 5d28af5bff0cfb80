"""The first page: everything that can be started with one click, and the library."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QLayout, QWidget

from engine.automata.patterns import SPRITES
from engine.automata.problems import COMPUTING_PROBLEMS, PAPER_PROBLEMS, Problem, problem_named
from engine.projects.examples import bred_example, catalogue, solved_example, solved_recipe
from engine.projects.recipes import BreedRecipe
from engine.shapes.settings import STARTERS
from explorer.library.panel import Library
from widgets.common.cards import Card, LivingCard, card_grid, starter_picture
from widgets.common.controls import (
    Banner,
    Caption,
    column,
    label,
    panel,
    push_button,
    row,
    scrolling,
    splitter,
)
from widgets.common.keys import is_enter

if TYPE_CHECKING:
    from explorer.workbench.workbench import Workbench


class StartPage(QWidget):
    grow_wanted = Signal(object)
    """What to do with that workbench."""
    breed_wanted = Signal(object, object)
    """The same, and the recipe that it will begin with."""
    file_wanted = Signal(str)
    """One of `opening.file_kinds`."""

    def __init__(self, banner: Banner, workbenches: Callable[[], list[Workbench]]) -> None:
        super().__init__()
        self.cards: dict[str, Card] = {}
        starts = column(self._picture_panel(), self._model_panel(), self._research_panel())
        for index, share in enumerate((5, 5, 4)):
            starts.setStretch(index, share)
        self.library = Library(self._examples(), banner, workbenches)
        self.setLayout(
            column(splitter("start", True, (scrolling(starts), 750), (self.library, 510)))
        )

    def _picture_panel(self) -> QWidget:
        living = []
        for place, name in enumerate(SPRITES):
            slot = partial(self._grow, problem := problem_named(f"{name}-regeneration"))
            living.append(LivingCard(problem, name.title(), 64, slot, 32 + 22 * place))
            self.cards[problem.name] = living[-1]
        return _section(
            "Grow a picture that heals",
            "It grows from one cell, and mends itself when you cut it. Drop or paste any picture.",
            card_grid(living, 4),
            self._asking_for("Open a picture…", "Pictures and patterns", primary=True),
            push_button("Draw one…", lambda: self.grow_wanted.emit(lambda grow: grow.draw())),
        )

    def _model_panel(self) -> QWidget:
        for name in STARTERS:
            slot, hint = partial(self._breed, name), f"Breed the {name}"
            self.cards[name] = Card(name.title(), starter_picture(name), 64, slot, hint)
        return _section(
            "Breed a model to print",
            "Pick the variations that you like, steer its parts, and print it. Drop any 3D model.",
            card_grid([self.cards[name] for name in STARTERS], len(STARTERS)),
            self._asking_for("Open a model…", "3D models", primary=True),
            push_button("From nothing", partial(self._breed, None)),
        )

    def _research_panel(self) -> QWidget:
        for name in (*PAPER_PROBLEMS, *COMPUTING_PROBLEMS):
            problem = problem_named(name)
            text = problem.title.split()[0] if name in PAPER_PROBLEMS else problem.title
            slot = partial(self._grow, problem)
            self.cards[name] = Card(text, problem.emblem, 28, slot, problem.title)
        of_the_paper = row(
            self._group("Grow a flag from one cell", PAPER_PROBLEMS[:4]),
            self._group("Copy a flag three times", PAPER_PROBLEMS[4:]),
        )
        free = push_button(
            "Breed automata by taste", lambda: self.grow_wanted.emit(lambda grow: grow.start_free())
        )
        own = column(
            label("Ask your own question", "heading"),
            self._asking_for("Open a task…", "Tasks"),
            free,
            None,
        )
        beyond = row(self._group("Compute", COMPUTING_PROBLEMS), own)
        beyond.setStretch(0, 5)
        beyond.setStretch(1, 2)
        return panel(of_the_paper, beyond)

    def _examples(self) -> QWidget:
        for name in PAPER_PROBLEMS:
            problem, slot = problem_named(name), partial(self._show_solved, name)
            self.cards[f"solved {name}"] = LivingCard(problem, problem.title.split()[0], 40, slot)
        for name in catalogue()["lineages"]:
            slot, hint = partial(self._show_bred, name), f"A lineage from the {name}"
            picture = starter_picture(f"{name}-bred")
            self.cards[f"bred {name}"] = Card(name.title(), picture, 48, slot, hint)
        return scrolling(
            column(
                self._group(
                    "Bred, with the whole lineage", [f"bred {n}" for n in catalogue()["lineages"]]
                ),
                self._group("Rules that grow a flag", [f"solved {n}" for n in PAPER_PROBLEMS[:4]]),
                self._group("Rules that copy one", [f"solved {n}" for n in PAPER_PROBLEMS[4:]]),
            )
        )

    def _group(self, heading: str, names: Sequence[str]) -> QLayout:
        cards = card_grid([self.cards[name] for name in names], len(names))
        return column(label(heading, "heading"), cards, grows=1)

    def _asking_for(self, text: str, kind: str, primary: bool = False) -> QWidget:
        return push_button(text, partial(self.file_wanted.emit, kind), primary)

    def _grow(self, problem: Problem) -> None:
        self.grow_wanted.emit(lambda grow: grow.start(grow.setup.usual_recipe(problem)))

    def _show_solved(self, name: str) -> None:
        start = solved_recipe(name), partial(solved_example, name), "Loading the example"
        self.grow_wanted.emit(lambda grow: grow.begin(*start, grow.steering.inspect_newest))

    def _breed(self, starter: str | None) -> None:
        recipe = BreedRecipe.before_loading(starter)
        self.breed_wanted.emit(lambda breed: breed.seeding.start_from(starter), recipe)

    def _show_bred(self, name: str) -> None:
        make, recipe = partial(bred_example, name), BreedRecipe.before_loading(name)
        self.breed_wanted.emit(
            lambda breed: breed.begin(recipe, make, "Breeding the example"), recipe
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event) and isinstance(button := self.focusWidget(), QAbstractButton):
            button.click()
        else:
            event.ignore()


def _section(title: str, lead: str, cards: QLayout, *buttons: QWidget) -> QWidget:
    heading = Caption("title")
    heading.setText(title)
    return panel(row(heading, *buttons), label(lead, "muted", True), cards, grows=2)
