"""The Grow workbench: watch CA-NEAT evolve, pause it, look inside, and step in."""

from collections.abc import Callable
from typing import cast

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent

from engine.automata.chemicals import senses_of
from engine.automata.patterns import Pattern
from engine.automata.problems import Problem, problem_named
from engine.automata.rings.problem import RingProblem
from engine.automata.tasks.free import Free
from engine.cppn.genome import Genome
from engine.evolution.population import PARTS
from engine.progress import Progress
from engine.projects.history import Checkpoint, Generation
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from engine.projects.snapshot import Snapshot
from explorer.grow.captions import QUICK_GENERATIONS, facts_of, news_of_solving, title_of
from explorer.grow.controls import RunControls
from explorer.grow.exports import grow_exports
from explorer.grow.inquiry import Inquiry
from explorer.grow.layout import GrowLayout
from explorer.grow.phenotype import GrowPhenotype, automaton_painter
from explorer.grow.playground import PlaygroundWindow
from explorer.grow.population import PopulationPanel
from explorer.grow.setup.drawings import AS_START, Drawings
from explorer.grow.setup.panel import GrowSetup
from explorer.grow.setup.search_dialog import SearchDialog
from explorer.grow.setup.task_files import TaskFiles
from explorer.workbench import dialogs
from explorer.workbench.compiler import Compiler
from explorer.workbench.thumbnails import Painter
from explorer.workbench.workbench import Workbench
from widgets.common.controls import Banner, Caption, action, tool_button
from widgets.common.curves import RunCurves

_PANEL_MILLISECONDS = 55
_FIRST_PROBLEM = "border-morphogenesis"


class GrowWorkbench(Workbench):
    setup: GrowSetup

    def __init__(self, banner: Banner, compiler: Compiler) -> None:
        super().__init__(banner, compiler)
        self.setup, self.curves = GrowSetup(), RunCurves()
        self.phenotype = GrowPhenotype(self, self.views, self.network.editor)
        self.population = PopulationPanel(self.thumbnails, self.background)
        self._title, self.drawings = Caption("heading"), Drawings(self)
        self.inquiry = Inquiry(self.phenotype, self.curves)
        self.task_files = TaskFiles(self, self.session, self.background, banner)
        for worker in (self.phenotype.stepper, self.inquiry.worker):
            self.workers.append(worker)
            worker.failed.connect(banner.complain)
        for failed in (self.session.failed, *(worker.failed for worker in self.workers[1:])):
            failed.connect(self.task_files.offer_remedy)
        self.controls = RunControls(self, self.session)
        self._make_actions()
        self._lay_out()
        # While it runs the panels take turns, so that no one moment holds the window up.
        self._panels: list[Callable[[Snapshot], object]] = [
            self._show_champion,
            lambda snapshot: self.curves.show_fitness(snapshot.timeline),
            lambda now: None if self.desk.visited else self.population.show_population(now.head),
            self._show_species_or_parts,
            lambda snapshot: self.curves.show_sizes(snapshot.timeline),
        ]
        self._turn = 0
        self._ticker = QTimer(self, interval=_PANEL_MILLISECONDS)
        self._ticker.timeout.connect(self._show_next_panel)

        self.session.running_changed.connect(self._follow_running)
        self.session.solved.connect(self._announce)
        self.setup.problem_picked.connect(self.start_problem)
        self.setup.free_wanted.connect(self.start_free)
        self.setup.drawing_wanted.connect(self.draw)
        self.setup.restart_wanted.connect(self.restart)
        self.setup.all_settings_wanted.connect(self._edit_search)
        self.setup.free.seeded.connect(self.start_problem)
        self.setup.free.form.edited.connect(self._adjust_free)
        self.task_files.opened.connect(self.start_problem)
        self.task_files.runnable.connect(self._show_problem_again)
        self.drawings.accepted.connect(self._use_drawing)
        self.drawings.dismissed.connect(self.start_if_empty)
        self.drawings.dismissed.connect(self.offer_drawing)
        self.curves.picked.connect(self.visit)
        self.population.tiles.inspected.connect(self.steering.inspect)
        self.population.tiles.toggled.connect(self.steering.toggle)
        self.phenotype.view.step_changed.connect(self.refresh_node)
        self.phenotype.organism.moved.connect(self.refresh_node)
        self.phenotype.organism.chemicals.picked.connect(self._silence_chemical)
        self.phenotype.shown.connect(self._show_title)

    def _make_actions(self) -> None:
        view, controls, steering = self.phenotype.view, self.controls, self.steering
        self.restart_action = action(self, "Restart", self.restart, "Ctrl+Shift+R", "restart")
        self.follow_action = action(
            self, "Follow the champion\tEsc", self.show_present, icon="trophy-outline"
        )
        self.follow_action.setIconText("Follow")
        self.resume_action = action(
            self, "Go on from this generation", self._resume_there, icon="source-branch"
        )
        self.resume_action.setIconText("Go on from here")
        self.playground_action = action(
            self, "Playground…", self._open_playground, "Ctrl+G", "brush"
        )
        self.search_action = action(self, "All search settings…", self._edit_search)
        files = self.task_files
        self.evolve_actions = [
            *(controls.run, controls.step, self.restart_action, controls.faster, controls.slower),
            None,
            *(
                steering.breed_action,
                steering.more_action,
                steering.back_action,
                steering.forward_action,
            ),
            *(self.follow_action, self.resume_action),
            None,
            action(self, "Draw a pattern…", self.draw),
            action(self, "Free mode", self.start_free),
            *(files.open_action, files.review_action, files.reload_action),
            None,
            self.search_action,
            self.reset_action,
        ]
        self.view_actions += [
            None,
            view.play_action,
            action(self, "Next step\tRight", lambda: view.go_to(view.step + 1)),
            action(self, "Previous step\tLeft", lambda: view.go_to(view.step - 1)),
            view.starts.redraw,
            action(
                self, "Why does this rule work?", lambda: self._layout.switch_rule_tab(), "Ctrl+I"
            ),
            self.phenotype.organism.wound_action,
            self.playground_action,
        ]
        self.tools = [
            *(controls.run, controls.step, self.restart_action, controls.pacing),
            None,
            *(steering.breed_action, steering.undo_action, steering.redo_action, self.setup_action),
        ]
        self.export_actions[:0] = grow_exports(
            self, self.exporter, steering, lambda: self.recipe.problem
        )

    def _lay_out(self) -> None:
        self._follow, self._resume = (
            tool_button(each, True) for each in (self.follow_action, self.resume_action)
        )
        self._layout = layout = GrowLayout(
            self.setup,
            [self._title, self._resume, self._follow],
            [self.steering.favourite_action, self.playground_action],
            self.phenotype,
            self.population,
            (self.network, self.inquiry.table),
            (self.curves, self.family),
        )
        self.tabs, self.rule_tabs = layout.history_tabs, layout.rule_tabs
        self.lay_out(layout.whole)

    @property
    def recipe(self) -> GrowRecipe:
        """The open run's, or before there is one, the one that it would start with."""
        if snapshot := self.session.snapshot:
            return cast(GrowRecipe, snapshot.recipe)
        return self.setup.usual_recipe(problem_named(_FIRST_PROBLEM))

    def start_default(self) -> None:
        self.start(self.setup.usual_recipe(problem_named(_FIRST_PROBLEM)), run=False)

    def start(self, recipe: GrowRecipe, run: bool = True) -> None:
        own = recipe.problem.own_patterns

        def started() -> None:
            snapshot = self.session.snapshot
            for pattern in own if snapshot and snapshot.path else ():
                self.drawings.release(pattern)
            if not run:
                self.offer_drawing()
            elif snapshot and snapshot.solved:
                self._announce()
            elif recipe.problem.is_judged:
                self.session.play()

        is_work = bool(own or recipe.differences()) or not self.setup.fresh_seed.isChecked()
        self.begin(
            recipe,
            lambda progress: Run.start(recipe, progress=progress),
            "Preparing",
            started,
            is_work,
        )

    def start_problem(self, problem: Problem) -> None:
        self.start(self.setup.with_edits(self.setup.usual_recipe(problem)))

    def start_free(self, start: Pattern | None = None) -> None:
        self.start_problem(Free.around(start))

    def restart(self) -> None:
        self.start(self.setup.with_edits(self.recipe))

    def reset_settings(self) -> None:
        self.start(self.setup.usual_recipe(self.recipe.problem.with_defaults()))

    def draw(self, pattern: Pattern | None = None, remark: str = "") -> None:
        """Let a person draw or check a pattern, and say what to do with it."""
        self.drawings.draw(self.recipe.problem, pattern, remark)

    def offer_drawing(self) -> None:
        if self.drawings.at_risk:
            self.banner.say("Your drawing could not be saved.", True, ("Reopen", self.draw))
        elif self.drawings.unused:
            kept = "Your drawing is kept in the library."
            self.banner.say(kept, offer=("Reopen", self.draw))

    def may_quit(self) -> bool:
        question = "Your drawing could not be saved."
        may_lose = not self.drawings.at_risk or dialogs.agrees(self, question, "Discard it")
        return may_lose and super().may_quit()

    def show_cancelled(self) -> None:
        genome, grown = self.desk.genome, self.phenotype.grown
        if genome and (grown and grown.genome) != genome and not self.views.has("develop"):
            self.phenotype.clear()
            self.banner.say("Cancelled.", offer=("Develop it", self.network.show_again))
        self.offer_drawing()

    def painter(self) -> Painter:
        return automaton_painter(self.recipe.problem)

    def show_recipe(self, snapshot: Snapshot) -> None:
        problem = self.recipe.problem
        self.setup.show_recipe(self.recipe)
        self._use_problem()
        self.task_files.follow_run()
        self.search_action.setEnabled(problem.is_judged and not problem.learns)
        self.family.favourites.is_solved = problem.is_solved
        self.curves.mark(None)
        self.curves.offer(problem.learns, isinstance(problem, RingProblem), problem.published)
        self._layout.suit(problem)
        self.controls.offer(problem.is_judged)
        self.playground_action.setEnabled(problem.dimensions == 2)

    def show_run(self, snapshot: Snapshot) -> None:
        self.status.facts.setText(facts_of(snapshot, self.recipe.problem))
        if not self.session.running:
            for show in self._panels:
                show(snapshot)

    def show_phenotype(self, genome: Genome, compared_with: Genome | None) -> None:
        self.phenotype.show(
            genome, self.recipe.problem, compared_with, fresh=not self.desk.is_edited
        )

    def show_node(self, genome: Genome, node: int) -> None:
        self.phenotype.show_node(node)

    def show_marks(self) -> None:
        desk = self.desk
        self.population.tiles.show_marks(desk.selected and desk.selected.id, desk.parents)
        self._follow.setVisible(not desk.is_following and self.recipe.problem.is_judged)
        self._resume.setVisible(desk.visited is not None)
        self.resume_action.setEnabled(desk.visited is not None)
        self._show_title()

    def show_present(self) -> None:
        self.desk.is_following, self.desk.visited = True, None
        self.curves.mark(None)
        if self.session.snapshot:
            for show in self._panels:
                show(self.session.snapshot)

    def visit(self, generation: Generation) -> None:
        snapshot = self.session.snapshot
        if snapshot is None or generation.id == snapshot.head.generation.id:
            self.show_present()
            return
        self.desk.visited = generation
        self.curves.mark(generation.number)
        self.steering.inspect(snapshot.family[generation.champion])

        def arrive(population: Checkpoint) -> None:
            if self.desk.visited is generation:
                self.population.show_population(population)

        replay = f"Replaying generation {generation.number:,}"
        self.session.command(
            lambda run, progress: run.checkpoint(generation.id, progress),
            arrive,
            key="visit",
            label=replay,
        )

    def release(self) -> None:
        super().release()
        if self.phenotype.view.viewer:
            self.phenotype.view.viewer.release()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        view, keys = self.phenotype.view, Qt.Key
        steps = {
            keys.Key_Left: view.step - 1,
            keys.Key_Right: view.step + 1,
            keys.Key_Home: 0,
            keys.Key_End: view.slider.maximum(),
        }
        if keys(event.key()) in steps:
            view.go_to(steps[keys(event.key())])
        elif event.key() == keys.Key_Escape:
            self.show_present()
        else:
            super().keyPressEvent(event)

    def _use_drawing(self, use: str, pattern: Pattern) -> None:
        problem = self.recipe.problem
        has_room = problem.dimensions == 2 and pattern.shape != problem.shape
        if use != AS_START:
            self.start_problem(Problem(goal=use, pattern=pattern))
        elif (
            problem.is_judged
            and "start" in dict(problem)
            and has_room
            and all(np.less_equal(pattern.shape, problem.shape))
        ):
            self.start(
                self.setup.with_edits(self.recipe.changed(problem=problem.changed(start=pattern)))
            )
        else:
            self.start_free(pattern)

    def _use_problem(self) -> None:
        self.phenotype.use(self.recipe.problem)
        self.population.reset(self.recipe.problem)
        self.inquiry.reset()

    def _show_problem_again(self) -> None:
        """It has changed in the middle of a run."""
        self.banner.hide()
        self._use_problem()
        self.thumbnails.use(self.painter())
        self.show_present()
        self.network.show_again()

    def _adjust_free(self) -> None:
        values, before = self.setup.free.form.values(), self.recipe.problem

        def adjust(run: Run, progress: Progress) -> None:
            problem = cast(GrowRecipe, run.recipe).problem
            run.adjust(run.recipe.changed(problem=problem.changed(**values)))

        def show(_: None) -> None:
            if self.recipe.problem.can_redraw != before.can_redraw:
                self._show_problem_again()

        self.session.command(adjust, show)

    def _edit_search(self) -> None:
        dialog = SearchDialog(self, self.setup.with_edits(self.recipe))
        dialog.chosen.connect(self.start)
        dialog.open()

    def _show_champion(self, snapshot: Snapshot) -> None:
        desk = self.desk
        self.steering.select(
            desk.selected if desk.selected and not desk.is_following else snapshot.head.champion
        )

    def _show_species_or_parts(self, snapshot: Snapshot) -> None:
        if rows := snapshot.head.memory.get(PARTS):
            self.curves.show_parts(rows)
        else:
            self.curves.show_species(snapshot.timeline)

    def _silence_chemical(self, chemical: int) -> None:
        if self.desk.genome:
            self.network.toggle_silence(senses_of(self.desk.genome, chemical))

    def _show_next_panel(self) -> None:
        if self.session.snapshot and self.isVisible():
            self._turn += 1
            self._panels[self._turn % len(self._panels)](self.session.snapshot)

    def _show_title(self) -> None:
        if self.desk.selected:
            development = self.phenotype.view.development
            fitness = development.fitness if development else None
            self._title.setText(title_of(self.desk, self.recipe.problem, fitness))

    def _follow_running(self) -> None:
        running = self.session.running
        (self._ticker.start if running else self._ticker.stop)()
        if running:
            self.banner.hide()

    def _resume_there(self) -> None:
        if generation := self.desk.visited:
            self.steering.go_to(generation.id)

    def _announce(self) -> None:
        if snapshot := self.session.snapshot:
            self.banner.say(news_of_solving(snapshot, self.recipe))
            self._show_champion(snapshot)
            is_quick = snapshot.head.generation.number <= QUICK_GENERATIONS
            if is_quick and not self.recipe.problem.learns:
                self.phenotype.play_once()

    def _open_playground(self) -> None:
        if self.desk.genome:
            PlaygroundWindow(self, self.views, self.desk.genome, self.recipe.problem).show()
