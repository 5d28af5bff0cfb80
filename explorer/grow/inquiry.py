"""Asks more of the selected rule than its development shows: its exam, and why it works."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject

from engine.automata.exams import Exam
from engine.automata.rings.problem import RingProblem
from engine.progress import Progress
from explorer.grow.phenotype import GrowPhenotype
from explorer.workbench.worker import Worker
from widgets.automata.rule_table import RuleTable
from widgets.common.curves import RunCurves

if TYPE_CHECKING:
    from engine.automata.insight.usage import Usage

_Curve = tuple[NDArray[np.float64], NDArray[np.float64]]


class Inquiry(QObject):
    def __init__(self, phenotype: GrowPhenotype, curves: RunCurves) -> None:
        super().__init__(phenotype)
        self._phenotype, self._curves = phenotype, curves
        self.worker, self.table = Worker(self, "inquiry"), RuleTable()
        self._examined: object = None
        phenotype.shown.connect(self._examine)
        phenotype.shown.connect(self._explain)
        self.table.shown.connect(self._explain)
        self.table.grid.pointed.connect(self._go_to_pointed)
        phenotype.view.step_changed.connect(self._light)

    def reset(self) -> None:
        for key in ("exam", "why"):
            self.worker.cancel(key)
        self._examined = None
        self.table.show_rule(None, [])

    def _examine(self) -> None:
        if (grown := self._phenotype.grown) is None:
            return
        genome, problem = grown.genome, grown.development.problem
        if problem.needs_consent or not problem.scores_whole_runs or self._examined == genome:
            return
        self._examined = genome
        self._phenotype.view.starts.verdict.setEnabled(False)  # it is of the rule before

        def examine(progress: Progress) -> tuple[Exam | None, _Curve | None]:
            from engine.automata.rings.course import accuracy_by_density

            exam = problem.examine(genome, progress)
            if isinstance(problem, RingProblem):
                return exam, accuracy_by_density(genome, problem.ring, progress)
            return exam, None

        def arrive(found: tuple[Exam | None, _Curve | None]) -> None:
            self._phenotype.view.starts.show_exam(found[0])
            if found[1]:
                self._curves.show_accuracy(*found[1])

        self.worker.submit(examine, arrive, key="exam", interrupt=False)

    def _explain(self) -> None:
        """Only while someone is looking."""
        grown, known = self._phenotype.grown, self.table.grid.usage
        if grown is None or not self.table.isVisible() or grown.development.problem.learns:
            return
        if known and known.development is grown.development:
            return

        def explain(progress: Progress) -> tuple[Usage, list[str]]:
            from engine.automata.insight.properties import properties_of
            from engine.automata.insight.usage import usage_of

            usage = usage_of(grown.development, progress)
            return usage, properties_of(grown.genome, usage, progress)

        self.worker.submit(explain, lambda found: self.table.show_rule(*found), key="why")

    def _go_to_pointed(self) -> None:
        """To its busiest step, if no cell of a grid has it at the step on show."""
        view, usage, row = self._phenotype.view, self.table.grid.usage, self.table.grid.row
        is_on_grid = usage and usage.development is view.development and view.cells.isVisible()
        if usage and row is not None and is_on_grid and not usage.cells_of(row, view.step).any():
            view.go_to(int(usage.busiest_steps[row]))
        self._light()

    def _light(self) -> None:
        view, usage, row = self._phenotype.view, self.table.grid.usage, self.table.grid.row
        if usage is None or row is None or usage.development is not view.development:
            view.cells.light(None)
            view.diagram.light(None)
        elif usage.development.problem.dimensions == 1:
            view.diagram.light(usage.cells_in_diagram(row))
        else:
            view.cells.light(usage.cells_of(row, view.step))
