"""Grow's side panel: the problems by their pictures, and the settings of the next run."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.automata.problems import (
    COMPUTING_PROBLEMS,
    PAPER_PROBLEMS,
    Problem,
    Rewards,
    examples_of,
    tasks,
)
from engine.automata.tasks.free import Free
from engine.automata.wiring import Wiring
from engine.evolution.settings import SearchSettings
from engine.projects.recipes import GrowRecipe, fresh_seed
from engine.settings import Settings
from explorer.grow.setup.free_controls import LIVE_SETTINGS, FreeControls
from widgets.common.cards import Card, card_grid
from widgets.common.controls import STRETCH, Fold, column, label, panel, push_button, scrolling
from widgets.common.forms import SettingsForm


class GrowSetup(QWidget):
    problem_picked = Signal(object)
    free_wanted = Signal()
    drawing_wanted = Signal()
    restart_wanted = Signal()
    all_settings_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        judged = [task for task in tasks().values() if task.is_judged]
        problems = [problem for task in judged for problem in examples_of(task)]
        self.cards = {problem.name: self._card(problem) for problem in problems}
        living = [problem.name for problem in problems if problem.learns]
        names = dict.fromkeys([*living, *PAPER_PROBLEMS, *COMPUTING_PROBLEMS, *self.cards])
        cards = [self.cards[name] for name in names]
        cards += [
            Card("", "pencil-outline", 30, self.drawing_wanted.emit, "Draw your own pattern"),
            Card(
                "",
                "creation-outline",
                30,
                self.free_wanted.emit,
                "Free mode: no target, bred by taste",
            ),
        ]
        self.basics = SettingsForm(SearchSettings, "method")
        self.seed = SettingsForm(GrowRecipe, "seed")
        self.fresh_seed = QCheckBox("New seed for each run")
        self.fresh_seed.setChecked(True)
        self.search = SettingsForm(SearchSettings, "population", "novelty")
        self.everything = push_button("All search settings…", self.all_settings_wanted.emit)
        self.free = FreeControls()
        self.free.hide()
        self.steps = SettingsForm(Problem, "steps")
        self.wiring = SettingsForm(Wiring, *Wiring.offered())
        self.rewards = SettingsForm(Rewards, *Rewards.model_fields)
        self.own = {
            goal: SettingsForm(task, *_own_settings(task)) for goal, task in tasks().items()
        }
        self.apply = push_button("Apply and restart", self.restart_wanted.emit, primary=True)
        self.apply.hide()
        self.fold = Fold(
            "Advanced",
            self.search,
            self.everything,
            self.steps,
            *self.own.values(),
            self.wiring,
            self.rewards,
        )
        for form in (self.basics, self.seed, *self.fold.findChildren(SettingsForm)):
            form.edited.connect(self.apply.show)
        self.seed.edited.connect(lambda: self.fresh_seed.setChecked(False))
        content = column(
            label("Regeneration", "heading"), card_grid(cards[:4], 4),
            label("Morphogenesis", "heading"), card_grid(cards[4:8], 4),
            label("Replication", "heading"), card_grid(cards[8:12], 4),
            label("Computation", "heading"), card_grid(cards[12:16], 4),
            label("3D, your own, or free", "heading"), card_grid(cards[16:], 4),
            self.free, self.basics, self.seed, self.fresh_seed, self.fold, STRETCH,
        )  # fmt: skip
        self.setLayout(column(panel(scrolling(content), self.apply, grows=0)))
        self.setMinimumWidth(212)

    def _card(self, problem: Problem) -> Card:
        slot = partial(self.problem_picked.emit, problem)
        card = Card("", problem.emblem, 36, slot, problem.title, problem.palette)
        card.setCheckable(True)
        return card

    def show_recipe(self, recipe: GrowRecipe) -> None:
        problem, search = recipe.problem, recipe.search
        self.seed.show_values(recipe)
        shown: dict[SettingsForm, Settings] = {self.own[problem.goal]: problem}
        is_searched = problem.is_judged and not problem.learns
        if not problem.learns and problem.dimensions > 1:
            shown[self.wiring] = problem.wiring
        if is_searched:
            shown |= {self.basics: search, self.search: search, self.steps: problem}
        if is_searched and not problem.scores_whole_runs:
            shown[self.rewards] = problem.rewards
        self.everything.setVisible(is_searched)
        self.free.setVisible(isinstance(problem, Free))
        if isinstance(problem, Free):
            self.free.show_problem(problem)
        for form in (self.basics, *self.fold.findChildren(SettingsForm)):
            form.setVisible(form in shown and bool(form.values()))
            form.show_values(shown.get(form, form.values()))
        for name, card in self.cards.items():
            card.setChecked(name == problem.name and not problem.with_defaults().own_patterns)
        count = len(recipe.differences())
        self.fold.toggle.setText(f"Advanced ({count} changed)" if count else "Advanced")
        self.apply.hide()

    def usual_recipe(self, problem: Problem) -> GrowRecipe:
        """Of the last run, only the choice of search carries over: it is in plain view."""
        search = SearchSettings(**{} if problem.learns else self.basics.values())
        return GrowRecipe(seed=self._next_seed(), problem=problem, search=search)

    def with_edits(self, recipe: GrowRecipe) -> GrowRecipe:
        """With the next seed, and what has been changed here since the last run began."""
        problem, search = recipe.problem, recipe.search
        edits = self.own[problem.goal].edits()
        if not problem.learns and problem.dimensions > 1:
            edits["wiring"] = problem.wiring.changed(**self.wiring.edits())
        if problem.is_judged and not problem.learns:
            rewards = dict(problem.rewards) | (
                {} if problem.scores_whole_runs else self.rewards.edits()
            )
            rewards["stable"] &= problem.wraps
            edits |= self.steps.edits() | {"rewards": Rewards(**rewards)}
            search = search.changed(**self.basics.edits(), **self.search.edits())
        return GrowRecipe(seed=self._next_seed(), problem=problem.changed(**edits), search=search)

    def _next_seed(self) -> int:
        return fresh_seed() if self.fresh_seed.isChecked() else int(self.seed.values()["seed"])


def _own_settings(task: type[Problem]) -> list[str]:
    return [name for name in task.offered() if name not in (*Problem.model_fields, *LIVE_SETTINGS)]
