"""Grow's population: ranked thumbnails, or in free mode a gallery of living automata."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QComboBox, QWidget

from engine.automata.patterns import Cells
from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.progress import Progress
from engine.projects.history import Checkpoint
from engine.threads import spread
from explorer.workbench.thumbnails import Thumbnails
from explorer.workbench.worker import Worker
from widgets.common.controls import Caption, column, named, row
from widgets.common.images import frame_image
from widgets.common.tiles import TileGrid

_ONE_ROW, _UNLIMITED = 96, 2**24 - 1


class PopulationPanel(QWidget):
    def __init__(self, thumbnails: Thumbnails, worker: Worker) -> None:
        super().__init__()
        self._thumbnails, self._worker = thumbnails, worker
        self.population: Checkpoint | None = None
        self._free: Problem | None = None
        self._films: dict[Genome, Cells] = {}
        self._step = 0
        self.tiles, self._caption = TileGrid("Population", self._picture), Caption("heading")
        self.order = named(QComboBox(), "Order of the population")
        self.order.addItems(["By fitness", "By species"])
        self.order.activated.connect(self._arrange)
        self._projector = QTimer(self, interval=120)
        self._projector.timeout.connect(self._next_step)
        thumbnails.arrived.connect(self.tiles.viewport().update)
        self.setLayout(column(row(self._caption, self.order), self.tiles, grows=1))

    def reset(self, problem: Problem) -> None:
        free = None if problem.is_judged else problem
        self._worker.cancel("films")
        self._free, self._films, self.population = free, {}, None
        self.tiles.is_gallery, self.tiles.is_solved = free is not None, problem.is_solved
        self.tiles.forget_pictures()
        self.tiles.show_individuals(())
        self.order.setVisible(free is None and not problem.learns)
        # A search that learns has only a row of them.
        self.setMaximumHeight(_ONE_ROW if problem.learns else _UNLIMITED)
        (self._projector.start if free else self._projector.stop)()

    def show_population(self, population: Checkpoint) -> None:
        if population is self.population:
            return
        self.population, free = population, self._free
        self.tiles.parents = (
            population.generation.chosen if population.generation.origin != "edit" else ()
        )
        self._arrange()
        number = f"Generation {population.generation.number:,}"
        self._caption.setText(f"{number} · click parents, then press Enter" if free else number)
        if free:
            genomes = [individual.genome for individual in population.individuals]

            def film(progress: Progress) -> dict[Genome, Cells]:
                from engine.automata.development import develop

                return dict(
                    zip(
                        genomes,
                        spread(lambda g: develop(g, free).frames, genomes, progress),
                        strict=True,
                    )
                )

            self._worker.submit(film, self._show_films, key="films")

    def _arrange(self) -> None:
        if self.population:
            individuals = list(self.population.individuals)
            individuals.sort(key=lambda i: (i.fitness or 0, i.merit or 0), reverse=True)
            if self.order.currentIndex():
                ranks = {
                    species: rank
                    for rank, species in enumerate(dict.fromkeys(i.species for i in individuals))
                }
                individuals.sort(key=lambda individual: ranks[individual.species])
            self.tiles.show_individuals(individuals)

    def _show_films(self, films: dict[Genome, Cells]) -> None:
        self._films, self._step = films, 4

    def _next_step(self) -> None:
        self._step += 1
        self.tiles.viewport().update()

    def _picture(self, genome: Genome) -> QImage | None:
        if self._free is None:
            return self._thumbnails(genome)
        frames = self._films.get(genome)
        return None if frames is None else frame_image(frames[self._step % len(frames)])
