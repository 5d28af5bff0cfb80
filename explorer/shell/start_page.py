"""The first page: everything that can be started with one click."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QLayout, QListWidget, QWidget

from engine.automata.patterns import SPRITES
from engine.automata.problems import COMPUTING_PROBLEMS, PAPER_PROBLEMS, Problem, problem_named
from engine.projects.examples import bred_example, catalogue, solved_example, solved_recipe
from engine.projects.recipes import BreedRecipe
from engine.shapes.settings import STARTERS, Source
from explorer.workbench.places import recent_projects
from widgets.common.cards import Card, LivingCard, card_grid, starter_picture
from widgets.common.controls import (
    STRETCH,
    Item,
    column,
    label,
    named,
    panel,
    push_button,
    row,
    scrolling,
)
from widgets.common.keys import is_enter


class StartPage(QWidget):
    grow_wanted = Signal(object)
    """What to do with that workbench."""
    breed_wanted = Signal(object)
    file_wanted = Signal()
    file_picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.cards: dict[str, Card] = {}
        self._recent: list[Path] = []
        self.recent = named(QListWidget(), "Recent projects")
        self.recent.setFrameShape(QListWidget.Shape.NoFrame)
        self.recent.setFlow(QListWidget.Flow.LeftToRight)
        self.recent.setObjectName("recent")
        self.recent.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setSpacing(3)
        self.recent.setFixedHeight(self.fontMetrics().height() + 24)
        self.recent.itemActivated.connect(self._open_recent)
        self.recent.itemClicked.connect(self._open_recent)
        self._recent_panel = panel(row(label("Earlier work", "heading"), self.recent))
        sections = row(self._grow_panel(), self._breed_panel())
        self.setLayout(column(scrolling(sections), self._recent_panel, grows=0))

    def _grow_panel(self) -> QWidget:
        starts, solved = [], []
        for name in PAPER_PROBLEMS:
            problem = problem_named(name)
            title, emblem = problem.title.split()[0], problem.emblem
            starts.append(Card(title, emblem, 44, partial(self._grow, problem), problem.title))
            hint = f"A solution to {problem.title}"
            solved.append(Card("", emblem, 30, partial(self._show_solved, name), hint))
            self.cards |= {name: starts[-1], f"solved {name}": solved[-1]}
        for place, name in enumerate(SPRITES):
            slot = partial(self._grow, problem := problem_named(f"{name}-regeneration"))
            self.cards[problem.name] = LivingCard(problem, name.title(), 54, slot, 32 + 22 * place)
        living = [self.cards[f"{name}-regeneration"] for name in SPRITES]
        for name in COMPUTING_PROBLEMS:
            problem = problem_named(name)
            slot = partial(self._grow, problem)
            self.cards[name] = Card(problem.title, problem.emblem, 36, slot)
        with_grow = self.grow_wanted.emit
        return _section(
            "Grow",
            "Evolve the rule of a cellular automaton. Drop or paste any picture, or pick one.",
            label("Regeneration: grow it, keep it alive and heal it", "heading"),
            (card_grid(living, 4), 3),
            label("Morphogenesis: grow it from one cell", "heading"),
            (card_grid(starts[:4], 4), 2),
            label("Replication: make three copies", "heading"),
            (card_grid(starts[4:], 4), 2),
            label("Computation: decide, synchronise or calculate", "heading"),
            (card_grid([self.cards[name] for name in COMPUTING_PROBLEMS], 4), 2),
            row(
                push_button("Draw your own…", lambda: with_grow(lambda grow: grow.draw())),
                push_button(
                    "Breed automata by taste", lambda: with_grow(lambda grow: grow.start_free())
                ),
                push_button("Open a task…", self.file_wanted.emit),
                STRETCH,
            ),
            label("Solved examples", "heading"),
            (card_grid(solved, 8), 1),
        )

    def _breed_panel(self) -> QWidget:
        for name in STARTERS:
            slot, hint = partial(self._breed, name), f"Breed the {name}"
            self.cards[name] = Card(name.title(), starter_picture(name), 56, slot, hint)
        for name in catalogue()["lineages"]:
            slot, hint = partial(self._show_bred, name), f"A lineage from the {name}"
            self.cards[f"bred {name}"] = Card("", starter_picture(f"{name}-bred"), 42, slot, hint)
        bred = [card for key, card in self.cards.items() if key.startswith("bred ")]
        return _section(
            "Breed",
            "Breed variations of a 3D object by picking the ones you like, then print "
            "the result. Drop a model here, or pick one.",
            (card_grid([self.cards[name] for name in STARTERS], 3), 4),
            row(
                push_button("Open a model…", self.file_wanted.emit),
                push_button("Start from nothing", partial(self._breed, None)),
                STRETCH,
            ),
            label("Bred examples", "heading"),
            (card_grid(bred, len(bred)), 1),
        )

    def _grow(self, problem: Problem) -> None:
        self.grow_wanted.emit(lambda grow: grow.start(grow.setup.usual_recipe(problem)))

    def _show_solved(self, name: str) -> None:
        make = partial(solved_example, name)
        self.grow_wanted.emit(
            lambda grow: grow.begin(
                solved_recipe(name), make, "Loading the example", grow.steering.inspect_newest
            )
        )

    def _breed(self, starter: str | None) -> None:
        self.breed_wanted.emit(lambda breed: breed.seeding.start_from(starter))

    def _show_bred(self, name: str) -> None:
        make, recipe = partial(bred_example, name), BreedRecipe(source=Source(name=name.title()))
        self.breed_wanted.emit(lambda breed: breed.begin(recipe, make, "Breeding the example"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event) and isinstance(button := self.focusWidget(), QAbstractButton):
            button.click()
        else:
            event.ignore()

    def showEvent(self, event: QShowEvent) -> None:
        self._recent = recent_projects()
        self.recent.clear()
        self.recent.addItems([path.stem for path in self._recent])
        self._recent_panel.setVisible(bool(self._recent))

    def _open_recent(self) -> None:
        self.file_picked.emit(self._recent[self.recent.currentRow()])


def _section(title: str, lead: str, *items: Item | tuple[QLayout, int]) -> QWidget:
    """An item that comes with a number takes that share of the spare height."""
    layout = column(*(item[0] if isinstance(item, tuple) else item for item in items))
    for index, item in enumerate(items):
        layout.setStretch(index, item[1] if isinstance(item, tuple) else 0)
    return panel(label(title, "title"), label(lead, "muted", True), layout, grows=2)
