"""Develops the selected genome off the GUI thread, and explains its steps, cells and nodes."""

import importlib
import random
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from engine.automata.patterns import Cells
from engine.automata.problems import Problem
from engine.compiling.ahead import compile_ahead
from engine.cppn.genome import Genome
from engine.progress import Progress
from engine.projects.portraits import rule_portraits
from explorer.grow.organism import Organism
from explorer.workbench.thumbnails import Painter
from explorer.workbench.worker import Worker
from widgets.automata.automaton import AutomatonView
from widgets.common.images import heat_image
from widgets.common.opengl import opengl
from widgets.common.theme import state_palette
from widgets.network.gene_editor import GeneEditor

if TYPE_CHECKING:
    from engine.automata.development import Development, StepView
    from engine.automata.insight.reasons import Reasons


def automaton_painter(problem: Problem) -> Painter:
    palette = state_palette()

    def paint(genomes: Sequence[Genome], progress: Progress) -> list[NDArray[np.uint8]]:
        compile_ahead([f"{problem.goal} inspected"], progress)  # the first picture did not wait
        return rule_portraits(problem, palette, genomes, progress)

    return paint


class _Grown(NamedTuple):
    genome: Genome
    development: Development
    parent: Development | None
    best: StepView

    def reasons(self, step: int) -> Reasons:
        from engine.automata.insight.reasons import Reasons

        return Reasons(self.genome, self.development, step)


class GrowPhenotype(QObject):
    shown = Signal()

    def __init__(self, parent: QObject, developer: Worker, editor: GeneEditor) -> None:
        super().__init__(parent)
        self._developer, self._editor = developer, editor
        self.stepper = Worker(self, "steps")
        """So that stepping never waits for a long development."""
        self.view = AutomatonView()
        self.grown: _Grown | None = None
        self._start: Cells | None = None
        """One that a person has picked or drawn."""
        self._asked: tuple[Genome, Problem, Genome | None] | None = None
        self._plays_next = False
        self.organism = Organism(self, self.stepper, self.view)
        self.view.cells.pointed.connect(self._explain)
        self.view.diagram.pointed.connect(self._explain)
        self.view.diagram.start_edited.connect(self._start_from)
        self.view.starts.picked.connect(self._start_from)
        self.view.starts.redraw_wanted.connect(self._redraw)
        self.view.step_changed.connect(self._follow_step)
        self.view.solid_changed.connect(self._draw_solid)

    def use(self, problem: Problem) -> None:
        for key in ("develop", "redraw"):
            self._developer.cancel(key)
        self.grown = self._start = self._asked = None
        self._plays_next = False
        self.view.show_problem(problem)
        self.view.starts.offer(problem.can_redraw)
        self.organism.use(problem)
        if problem.dimensions == 3 and self.view.viewer is None and opengl():
            self._developer.submit(
                lambda _: importlib.import_module("widgets.shapes.viewer"),
                lambda module: self.view.add_viewer(module.Viewer()),
                key="viewer",
                label="Loading the 3D view",
            )

    def show(self, genome: Genome, problem: Problem, parent: Genome | None, fresh: bool) -> None:
        """With `parent`, the cells that differ from its are outlined."""
        if problem.learns:
            self.organism.follow(genome)
            parent = None
        self._asked, start = (genome, problem, parent), self._start

        def grow(progress: Progress) -> _Grown:
            from engine.automata.development import develop

            development = develop(genome, problem, progress, start)
            other = develop(parent, problem, progress, start) if parent else None
            _ = development.boxes  # slow for a large one, and cached
            return _Grown(
                genome, development, other, development.view(development.best_step, other)
            )

        def arrive(grown: _Grown) -> None:
            self.grown = grown
            self.view.show_development(grown.development, fresh)
            self.shown.emit()
            if self._plays_next:
                self.play_once()

        self._developer.submit(grow, arrive, key="develop", interrupt=False, label="Developing")

    def play_once(self) -> None:
        """The genome that was last asked for, as soon as it has developed."""
        self._plays_next = not (self.grown and self._asked and self.grown.genome == self._asked[0])
        if not self._plays_next:
            self.view.play_to_the_best()

    def _start_from(self, start: Cells) -> None:
        self._start = start
        if self._asked:
            self.show(*self._asked, fresh=True)

    def _redraw(self) -> None:
        if self._asked:
            problem = self._asked[1]
            self._developer.submit(
                lambda _: random.choice(problem.starts(np.random.default_rng())),
                self._start_from,
                key="redraw",
            )

    def clear(self) -> None:
        self.grown = None
        self.view.show_development(None)
        self.shown.emit()

    def show_node(self, node: int) -> None:
        life = self.organism.life

        def values(grown: _Grown, step: int) -> NDArray[np.floating]:
            if life:
                return life.habitat.flat_view(life.node_map(node))
            if grown.development.problem.dimensions == 1:
                steps = range(len(grown.development.portrait))
                return np.array([grown.reasons(each).node_values(node) for each in steps])
            found = grown.reasons(step).node_values(node)[grown.development.box_up_to(step)]
            return found[len(found) // 2] if found.ndim == 3 else found

        def arrive(layer: NDArray[np.floating]) -> None:
            words = f"Orange {layer.min():.2g} to blue {layer.max():.2g}, at each cell"
            self._editor.show_picture(heat_image(layer), words)

        source = life or self.grown
        if source and (node < 0 or node in {each.id for each in source.genome.nodes}):
            self._ask("node", values, arrive)

    def _ask(
        self, key: str, work: Callable[[_Grown, int], Any], show: Callable[[Any], None]
    ) -> None:
        """About the step on show. An answer about an earlier development is dropped."""
        grown, step = self.grown, self.view.step
        if grown:
            self.stepper.submit(
                lambda _: work(grown, step),
                lambda answer: show(answer) if self.grown is grown else None,
                key=key,
                interrupt=False,
            )

    def _follow_step(self) -> None:
        if self.grown and self.grown.development.problem.learns:
            return
        if self.grown and self.view.step == self.grown.best.step:
            self.stepper.cancel("step")
            self.view.show_step(self.grown.best)
        else:
            self._ask(
                "step",
                lambda grown, step: grown.development.view(step, grown.parent),
                self.view.show_step,
            )
        self._explain()

    def _explain(self) -> None:
        show = self.view.decision.show_decision
        development = self.grown and self.grown.development
        if (
            (pointed := self.view.pointed_at)
            and development
            and not development.problem.learns
            and development.problem.dimensions < 3
        ):
            step, cell = pointed
            is_inside = all(np.less((step, *cell), development.frames.shape))
            self._ask(
                "cell",
                lambda grown, _: grown.reasons(step).decision(cell) if is_inside else None,
                show,
            )
        else:
            self.stepper.cancel("cell")
            show(None)

    def _draw_solid(self, frame: Cells, target: Cells, cut: int) -> None:
        from widgets.shapes.cubes import cubes_in

        assert self.view.viewer
        self.stepper.submit(
            lambda _: cubes_in(frame, target, cut),
            self.view.viewer.show_cubes,
            key="cubes",
            interrupt=False,
        )
