"""The first page: everything that can be started with one click."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QWidget

from engine.automata.problems import PAPER_PROBLEMS, problem_named
from engine.projects.examples import catalogue
from engine.shapes.settings import STARTERS
from explorer.places import recent_projects
from widgets.cards import Card, card_grid, emblem_of, starter_picture
from widgets.controls import STRETCH, column, label, named, panel, push_button, row, scrolling


class StartPage(QWidget):
    problem_picked = Signal(object)
    solution_picked = Signal(str)
    drawing_wanted = Signal()
    free_wanted = Signal()
    origin_picked = Signal(object)
    lineage_picked = Signal(str)
    file_wanted = Signal()
    project_picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.cards: dict[str, Card] = {}
        self._recent: list[Path] = []
        self.recent = named(QListWidget(), "Recent projects")
        self.recent.setFrameShape(QListWidget.Shape.NoFrame)
        self.recent.setMinimumHeight(44)
        self.recent.itemActivated.connect(self._open_recent)
        self.recent.itemClicked.connect(self._open_recent)
        self._recent_panel = panel(label("Go on with earlier work", "heading"), self.recent)
        self._recent_panel.setMaximumHeight(130)
        self.setLayout(
            column(
                scrolling(
                    column(
                        row(self._grow_panel(), self._breed_panel()), self._recent_panel, grows=0
                    )
                )
            )
        )

    def _card(
        self, key: str, text: str, picture: object, side: int, slot: Callable[[], object], hint: str
    ) -> Card:
        self.cards[key] = Card(text, picture, side, slot, hint)  # type: ignore[arg-type]
        return self.cards[key]

    def _grow_panel(self) -> QWidget:
        problems = {name: problem_named(name) for name in PAPER_PROBLEMS}
        starts = [
            self._card(
                name,
                p.pattern.name.title(),
                emblem_of(p),
                44,
                partial(self.problem_picked.emit, p),
                p.title,
            )
            for name, p in problems.items()
        ]
        solved = [
            self._card(
                f"solved {name}",
                "",
                emblem_of(p),
                30,
                partial(self.solution_picked.emit, name),
                f"A solution to {p.title}",
            )
            for name, p in problems.items()
        ]
        both_goals = column(
            label("Morphogenesis: grow it from one cell", "heading"),
            card_grid(starts[:4], 4),
            label("Replication: make three copies", "heading"),
            card_grid(starts[4:], 4),
        )
        for grid in (1, 3):
            both_goals.setStretch(grid, 1)
        return panel(
            label("Grow", "title"),
            label(
                "Evolve the rule of a cellular automaton. Pick a problem to start.",
                "muted",
                True,
            ),
            both_goals,
            row(
                push_button("Draw your own…", self.drawing_wanted.emit),
                push_button("Breed automata by taste", self.free_wanted.emit),
                STRETCH,
            ),
            label("Solved examples", "heading"),
            card_grid(solved, 8),
            grows=2,
        )

    def _breed_panel(self) -> QWidget:
        starts = [
            self._card(
                name,
                name.title(),
                starter_picture(name),
                56,
                partial(self.origin_picked.emit, name),
                f"Breed the {name}",
            )
            for name in STARTERS
        ]
        bred = [
            self._card(
                f"bred {name}",
                "",
                starter_picture(f"{name}-bred"),
                42,
                partial(self.lineage_picked.emit, name),
                f"A lineage from the {name}",
            )
            for name in catalogue()["lineages"]
        ]
        return panel(
            label("Breed", "title"),
            label(
                "Breed variations of a 3D object by picking the ones you like, then print "
                "the result. Drop a model here, or pick one.",
                "muted",
                True,
            ),
            card_grid(starts, 3),
            row(
                push_button("Open a model…", self.file_wanted.emit),
                push_button("Start from nothing", lambda: self.origin_picked.emit(None)),
                STRETCH,
            ),
            label("Bred examples", "heading"),
            card_grid(bred, 8),
            grows=2,
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._recent = recent_projects()
        self.recent.clear()
        self.recent.addItems([path.stem for path in self._recent])
        self._recent_panel.setVisible(bool(self._recent))

    def _open_recent(self) -> None:
        self.project_picked.emit(self._recent[self.recent.currentRow()])
