"""The window for studies: many seeds of many problems, with curves that fill in as they finish."""

from collections import deque
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QProgressBar,
    QSpinBox,
    QWidget,
)

from engine.automata.problems import COMPUTING_PROBLEMS, PAPER_PROBLEMS, Problem, problem_named
from engine.charts import Band
from engine.errors import UserError
from engine.evolution.settings import SearchSettings
from engine.progress import Progress
from engine.projects.limits import Limits
from engine.projects.recipes import GrowRecipe
from engine.studies.comparison import axes_of, overlay
from engine.studies.folder import holds_other_files
from engine.studies.plan import Plan, Result
from engine.studies.runner import run_study
from engine.studies.summary import Group, grouped
from engine.threads import core_count
from explorer.studies.conditions import ConditionPicker
from explorer.workbench import dialogs
from explorer.workbench.worker import Worker
from widgets.common.controls import (
    Banner,
    Caption,
    Fold,
    column,
    label,
    named,
    panel,
    push_button,
    row,
    scrolling,
    widget_of,
)
from widgets.common.curves import Plot
from widgets.common.forms import SettingsForm
from widgets.common.rivals import RivalCurves

_SEARCHES = {"Fast": ("fast",), "Paper": ("paper",), "Both": ("fast", "paper")}
_TICKS = (Qt.CheckState.Unchecked, Qt.CheckState.Checked)


class StudyWindow(QDialog):
    run_picked = Signal(object)
    """A `Result`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Study")
        self.worker = Worker(self, "study")
        self.results: list[Result] = []
        self._arrivals: deque[Result] = deque()
        self._groups: list[Group] = []
        self._problems: list[Problem] = []
        self._search, self._folder = SearchSettings(), Path()
        self._plan: Plan | None = None
        self._offered: Problem | None = None

        self.problems = named(QListWidget(), "Problems")
        self.problems.setWordWrap(True)
        for name in PAPER_PROBLEMS:
            self._add_problem(problem_named(name))
        for name in COMPUTING_PROBLEMS:
            self._add_problem(problem_named(name), is_ticked=False)
        self.conditions = ConditionPicker()
        self.overlay = RivalCurves("Mean best fitness, with its 95% band, by")
        self.overlay.hide()
        self.search = named(QComboBox(), "Search")
        self.search.addItems(list(_SEARCHES))
        self.from_grow = QCheckBox("With Grow's search settings")
        self._grow_settings = label(role="muted", wrap=True)
        self._show_search()
        self.plan = SettingsForm(Plan, "runs", "seed")
        self.limits = SettingsForm(Limits, "generations", "seconds")
        self.jobs = named(QSpinBox(minimum=1, maximum=256, value=core_count()), "Jobs")
        self.scheduler = named(QLineEdit(placeholderText="none: run here"), "Dask scheduler")
        where = QFormLayout()
        where.addRow("Jobs", self.jobs)
        where.addRow("Scheduler", self.scheduler)
        self.start = push_button("Start…", self._start, primary=True)
        self.cancel = push_button("Cancel", self._cancel)
        self.report = push_button("Open the report", self._open_report)
        self.groups, self.runs = (named(QListWidget(), "Results"), named(QListWidget(), "Runs"))
        self.plot = Plot(
            "Best fitness",
            {"mean of best": "accent", "median of best": "negative", "share solved": "chosen"},
        )
        self.banner = Banner()
        self._bar = named(QProgressBar(textVisible=False), "Progress")
        self._count = Caption()

        searching = row(label("Search"), self.search)
        searching.setStretch(1, 1)
        settings = column(
            label("Problems", "heading"),
            self.problems,
            searching,
            self.from_grow,
            self._grow_settings,
            self.conditions,
            self.plan,
            self.limits,
            Fold("Where to run", where),
            grows=1,
        )
        side = panel(scrolling(settings), row(self.start, self.cancel), grows=0)
        side.setFixedWidth(300)
        for title in side.findChildren(QLabel):
            title.setMinimumWidth(title.fontMetrics().horizontalAdvance("Generations "))
        lists = widget_of(row(self.groups, self.runs))
        lists.setMaximumHeight(170)
        results = panel(
            row(self.plot, self.overlay), lists, row(self._count, self.report), self._bar, grows=0
        )
        self.setLayout(column(self.banner, row(side, results), margin=8, grows=1))
        self.resize(min(1000, parent.width()), min(560, parent.height()))

        self.groups.currentRowChanged.connect(self._show_group)
        self.runs.itemActivated.connect(
            lambda: self.run_picked.emit(
                self._groups[self.groups.currentRow()].results[self.runs.currentRow()]
            )
        )
        self.worker.failed.connect(lambda trouble: self._end(trouble, True))
        self._timer = QTimer(self, interval=300)
        self._timer.timeout.connect(self._take_arrivals)
        self._end("")
        self.report.setEnabled(False)

    def offer(self, recipe: GrowRecipe) -> None:
        """Grow's problem joins the list if it is the user's own. Its settings can be ticked."""
        if recipe.search.differences() != self._search.differences():
            self._search = recipe.search
            self._show_search()
        problem, is_known = recipe.problem, recipe.problem in self._problems
        if problem.needs_consent or (is_known and problem.name in PAPER_PROBLEMS):
            return
        if not is_known:
            self._add_problem(problem, f" ({'; '.join(['from Grow', *problem.differences()])})")
        if not is_known or problem != self._offered:
            for index, each in enumerate(self._problems):
                self.problems.item(index).setCheckState(_TICKS[each == problem])
            self.problems.scrollToItem(self.problems.item(self._problems.index(problem)))
        self._offered = problem

    def _show_search(self) -> None:
        differences = self._search.differences()
        self.from_grow.setChecked(False)
        self._grow_settings.setText("\n".join(differences))
        for widget in (self.from_grow, self._grow_settings):
            widget.setHidden(not differences)

    def _add_problem(self, problem: Problem, remark: str = "", is_ticked: bool = True) -> None:
        self._problems.append(problem)
        QListWidgetItem(problem.title + remark, self.problems).setCheckState(_TICKS[is_ticked])

    def _start(self) -> None:
        problems = [
            p
            for i, p in enumerate(self._problems)
            if self.problems.item(i).checkState() == Qt.CheckState.Checked
        ]
        try:
            if not problems:
                raise UserError("Tick at least one problem.")
            methods, limits = _SEARCHES[self.search.currentText()], Limits(**self.limits.values())
            search = self._search if self.from_grow.isChecked() else SearchSettings()
            plan = Plan(
                problems=problems,
                methods=methods,
                search=search.changed(method="fast"),
                conditions=self.conditions.chosen(),
                limits=limits,
                **self.plan.values(),
            )
        except UserError as error:
            self.banner.say(str(error), trouble=True)
            return
        folder = dialogs.folder_to_use(self, "Where to put the study, or an interrupted study")
        if folder is None:
            return
        if holds_other_files(folder):
            is_again = self._plan and self._plan.changed(runs=plan.runs) == plan
            new = folder / f"study {datetime.now():%Y-%m-%d %H.%M.%S}"
            folder = self._folder if is_again and self._folder.parent == folder else new
        jobs, scheduler = self.jobs.value(), self.scheduler.text().strip() or None
        arrivals = self._arrivals = deque[Result]()

        def study(progress: Progress) -> str:
            results = run_study(plan, folder, jobs, scheduler, progress, arrivals.append)
            from engine.studies.report import write_report

            write_report(plan, results, folder, progress)
            return plan.remark_on(results)

        self._plan, self._folder, self.results, self._groups = plan, folder, [], []
        self.groups.clear()
        self.runs.clear()
        self._bar.setRange(0, len(plan.trials_of(plan.seed)) * plan.runs)
        self._bar.setValue(0)
        self._count.setText("Starting the workers…")
        self.banner.hide()
        for button in (self.start, self.cancel, self.report):
            button.setEnabled(button is self.cancel)
        self._timer.start()
        self.worker.submit(study, self._finish, key="study")

    def _cancel(self) -> None:
        self.worker.cancel("study")
        self._end(f"Cancelled. Starting again in {self._folder} goes on from here.")

    def _finish(self, remark: str) -> None:
        self._end(f"Finished. The tables, figures and genomes are in {self._folder}. {remark}")
        self.report.setEnabled(True)

    def _end(self, text: str, trouble: bool = False) -> None:
        self._timer.stop()
        self._take_arrivals()
        self.start.setEnabled(True)
        self.cancel.setEnabled(False)
        if text:
            self.banner.say(text, trouble)

    def _take_arrivals(self) -> None:
        if not self._arrivals:
            return
        while self._arrivals:
            self.results.append(self._arrivals.popleft())
        self.results.sort(key=lambda result: result.trial.recipe.seed)
        self._groups, current = grouped(self.results), max(0, self.groups.currentRow())
        planned = [trial.group for trial in self._plan.trials_of(0)] if self._plan else []
        self._groups.sort(key=lambda group: planned.index(group.results[0].trial.group))
        for index, group in enumerate(self._groups):
            item = self.groups.item(index) or QListWidgetItem(self.groups)
            item.setText(f"{group.title}: {group.outcome}")
            item.setToolTip("; ".join(group.differences))
        self._bar.setMaximum(max(self._bar.maximum(), len(self.results)))
        self._bar.setValue(len(self.results))
        self._count.setText(
            f"{len(self.results):,} of {self._bar.maximum():,} runs · "
            "double-click one to open it in Grow"
        )
        self.groups.setCurrentRow(current)
        self._show_group()

    def _show_group(self) -> None:
        if not 0 <= self.groups.currentRow() < len(self._groups):
            return
        group = self._groups[self.groups.currentRow()]
        curves = group.curves()
        self.plot.show_lines(np.arange(1.0, len(curves["share solved"]) + 1), curves, 1)
        rivals = [each for each in self._groups if each.problem.name == group.problem.name]
        self.overlay.setVisible(len(rivals) > 1)
        self.overlay.show_bands(partial(_fitness_bands, rivals))
        self.plot.setVisible(len(rivals) == 1)
        while self.runs.count() > len(group.results):
            self.runs.takeItem(self.runs.count() - 1)
        for index, result in enumerate(group.results):
            outcome = (
                f"solved in generation {result.solved_at}"
                if result.solved_at
                else f"fitness {result.fitness:.3f}"
            )
            (self.runs.item(index) or QListWidgetItem(self.runs)).setText(
                f"Seed {result.trial.recipe.seed}: {outcome}"
            )

    def _open_report(self) -> None:
        from engine.studies.report import REPORT_FILE

        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._folder / REPORT_FILE)))


def _fitness_bands(rivals: Sequence[Group], axis: str) -> dict[str, Band]:
    can_compare = len(rivals) > 1 and axis in axes_of(rivals)
    return next(iter(overlay(rivals, axis).values())) if can_compare else {}
