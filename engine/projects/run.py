"""A run: a search, its history, and the things a person can do to it.

The window and the command line both drive this class, for automata and shapes alike. Every choice
that a person makes is saved before the call returns; automatic generations about once a second.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import TracebackType

from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.evolution.population import PLACES, Individual, Population
from engine.evolution.search import Interrupted, Search, random_stream
from engine.progress import Cancelled, OutOfTime, Progress, hearing_ctrl_c, stage, unwatched, within
from engine.projects.archive import Archive
from engine.projects.bookmarks import Bookmarks
from engine.projects.desk import SavedDesk
from engine.projects.history import (
    Checkpoint,
    Generation,
    Origin,
    Timeline,
    christened,
    main_line,
    statistics_of,
)
from engine.projects.project_file import explained
from engine.projects.recipes import Assets, Recipe, recipe_from
from engine.projects.replay import replayed
from engine.projects.snapshot import Snapshot
from engine.projects.store import Store

SAVE_INTERVAL = 0.8
BRIEF_SECONDS = 0.25
"""A generation that is cancelled sooner than this is not worth keeping a part of."""


class StartCancelled(Cancelled):
    """`run` holds as much of its first generation as had been judged."""

    def __init__(self, run: Run) -> None:
        self.run = run


class Run:
    head: Checkpoint
    timeline: Timeline

    def __init__(self, recipe: Recipe, store: Store) -> None:
        """Use `start` or `open`."""
        self.recipe = recipe
        self.assets = store.assets()
        self._archive = archive = Archive(store)
        self._search: Search | None = None
        self._foreseen: tuple[object, Population] | None = None
        meta = store.meta()
        self._bookmarks = Bookmarks(archive, meta)
        self.desk = SavedDesk.from_meta(meta, archive.family, archive.generations)
        generations = (
            g for g in archive.generations.values() if g.id not in self._bookmarks.asides
        )
        self._followers = {generation.previous: generation.id for generation in generations}
        self._saved_at = time.monotonic()
        self._unsaved = self.save_failed = self._is_closed = False
        self._is_touched = store.path is not None
        self.starting_seconds = 0.0
        """What the first generation has just taken, until a time limit has counted it."""

    @staticmethod
    def start(
        recipe: Recipe,
        assets: Assets | None = None,
        progress: Progress = unwatched,
        seconds: float | None = None,
    ) -> Run:
        """A new run at its first generation, in memory until `save` is given a path.

        After `seconds`, that generation is left unfinished.
        """
        run = Run(recipe, Store.new(assets or {}))
        run.timeline = Timeline()
        run.prepare(stage(progress, 0, 0.7))
        try:
            with hearing_ctrl_c(within(seconds, stage(progress, 0.7, 1))) as progress:
                run._search_after(None, progress)
        except Cancelled as reason:
            if not len(run.timeline):
                raise
            if not isinstance(reason, OutOfTime):
                raise StartCancelled(run) from None
        run.starting_seconds = run.head.generation.seconds
        return run

    @staticmethod
    def open(path: Path, as_copy: bool = False) -> Run:
        store = Store.open(path, as_copy)
        try:
            with explained(path):
                meta = store.meta()
                run = Run(recipe_from(meta["recipe"], path.name), store)
                run._move_to(store.checkpoint(run._archive.generations[meta["head"]]))
        except BaseException:
            store.close()
            raise
        return run

    def prepare(self, progress: Progress = unwatched) -> Search:
        """Load the kernels and build the search, which opening a file puts off."""
        if self._search is None:
            self._search = self.recipe.build_search(self.assets, progress)
        return self._search

    @property
    def path(self) -> Path | None:
        return self._archive.store.path

    @property
    def is_on_disk(self) -> bool:
        """Whether `path` is still the file that was last saved. If not, `save` mends it."""
        return self._archive.store.is_on_disk

    @property
    def notices(self) -> tuple[str, ...]:
        """What was done each time that another program took the file away."""
        return self._archive.store.notices

    @property
    def finished_generations(self) -> int:
        return self.head.generation.number - self.head.is_unfinished

    @property
    def solved(self) -> bool:
        return self.recipe.is_solved(self.head.champion.fitness)

    @property
    def holds_work(self) -> bool:
        """Whether anyone would miss it."""
        generations = self._archive.generations
        is_fresh = len(generations) <= 1 + (generations[1].number == 0)
        return self._is_touched or not is_fresh or self.solved

    def mark_as_work(self) -> None:
        """A person has put something into it that `holds_work` cannot see."""
        self._is_touched = True

    def snapshot(self) -> Snapshot:
        return Snapshot(
            self.recipe,
            self.assets,
            self.path,
            self.head,
            self.timeline,
            self._archive.family,
            self._bookmarks.landmarks,
            self._bookmarks.favourites,
            self._bookmarks.asides,
            self.desk,
            self._followers.get(self.head.generation.id),
            self._archive.parent_of,
            self.notices,
            self._bookmarks.note,
            self.holds_work,
        )

    def advance(self, progress: Progress = unwatched) -> None:
        """One generation, with the search choosing the parents.

        An unfinished one is made again in full, so that where a run was stopped changes nothing.
        """
        self.prepare(progress)
        before: Checkpoint | None = self.head
        if self.head.is_unfinished:
            previous = self.head.generation.previous
            before = self.checkpoint(previous, progress) if previous else None
        with hearing_ctrl_c(progress) as progress:
            self._search_after(before, progress)
        if time.monotonic() - self._saved_at > SAVE_INTERVAL:
            self.save()

    def breed(
        self, parents: Sequence[Individual], progress: Progress = unwatched, advancing: bool = True
    ) -> None:
        """Breed from exactly `parents`. If not `advancing`, no generation is counted, and a gallery
        can be filled from none, with new founders."""
        self.prepare(progress)
        if not parents and (advancing or self.head.champion.fitness is not None):
            raise UserError("Choose at least one parent first.")
        origin: Origin = "hand" if advancing else "more"
        self._intervene(origin, parents, partial(self.foresee, parents), progress)

    def foresee(self, parents: Sequence[Individual], progress: Progress = unwatched) -> Population:
        """What `breed` would make now. It changes nothing, but `breed` is then done at once."""
        turn = len(self._archive.generations)
        case = self.recipe, self.head.generation.id, turn, tuple(parents)
        if self._foreseen is None or self._foreseen[0] != case:
            search, rng = self.prepare(progress), random_stream(self.recipe.seed, "hand", turn)
            self._foreseen = case, search.breed(self.head.population, parents, rng, progress)
        return self._foreseen[1]

    def admit(
        self, genome: Genome, parent: Individual | None = None, progress: Progress = unwatched
    ) -> Individual:
        """Put an edited or imported genome into the population, as a new individual."""
        if parent and parent.genome == genome:
            raise UserError("That genome has not been changed.")
        search, present = self.prepare(progress), self.head.population
        newcomer = Individual.bred(genome, *filter(None, [parent]))
        self._intervene(
            "edit", present.individuals, partial(search.admit, present, newcomer), progress
        )
        return self.head.individuals[-1]

    def as_edited(
        self, source: Individual, genome: Genome, progress: Progress = unwatched
    ) -> Individual:
        """An individual with just that genome: `source`, or a child of it on a side branch."""
        landmarks = (self._archive.family[key] for key in self._bookmarks.landmarks)
        made = (each for each in landmarks if each.parents == (source.id,))
        if known := next((each for each in (source, *made) if each.genome == genome), None):
            return known
        present, followers = self.head, dict(self._followers)
        try:
            return self.admit(genome, source, progress)
        finally:
            if self.head is not present:
                self._bookmarks.asides += (self.head.generation.id,)
            self._followers = followers
            self._move_to(present)
            self.save()

    def go_to(self, generation: int, progress: Progress = unwatched) -> None:
        """Make another generation the present one. Going on from there starts a branch."""
        if generation != self.head.generation.id:
            destination = self.checkpoint(generation, progress)
            self._archive.pin(self.head)
            if self.head.generation.id not in self._followers:
                # Branching from its youngest leads back here, whatever becomes of Redo.
                self._bookmarks.single_out(
                    max(self.head.individuals, key=lambda i: (i.birth_generation, i.standing))
                )
            self._move_to(destination)
            self.save()

    def set_favourite(self, individual: Individual, favourite: bool) -> None:
        self._bookmarks.set_favourite(individual, favourite)
        self._save_choice()

    def note_export(self, individual: Individual) -> None:
        """Keep it in the lineage, so that what was printed or published can be found again."""
        self._bookmarks.single_out(individual)
        self._save_choice()

    def set_note(self, note: str) -> None:
        self._bookmarks.note = note
        self._save_choice()

    def keep_desk(self, desk: SavedDesk) -> None:
        if desk != self.desk:
            for individual in desk.individuals:
                self._archive.keep(individual)
            self.desk = desk
            self._save_choice()

    def adjust(self, recipe: Recipe) -> None:
        """Change settings that apply from now on. Only for a gallery, or a task's mended file."""
        if recipe != self.recipe:
            self.recipe, self._search = recipe, None
            self._save_choice()

    def checkpoint(self, generation: int, progress: Progress = unwatched) -> Checkpoint:
        """Any generation in full, replayed from the nearest checkpoint if it was not kept."""
        return replayed(self._archive, generation, self._population_after, progress)

    def trace_ancestry(self, individual: Individual, progress: Progress = unwatched) -> None:
        """Keep its whole main line, replaying the stretches that were forgotten."""
        self._archive.keep(individual)
        oldest = individual
        while (oldest := [*main_line(self._archive.family, oldest)][-1]).parents:
            parent, done = oldest.parents[0], 1 - oldest.born / max(1, individual.born)
            born_among = self.checkpoint(parent // PLACES, stage(progress, done, done)).individuals
            self._archive.keep(born_among[parent % PLACES])
        self.save()

    def save(self, path: Path | None = None) -> None:
        """With `path`, the run moves to that file, replacing whatever is there."""
        self._unsaved, self._saved_at = True, time.monotonic()
        self.save_failed |= path is None  # another file's refusal says nothing of this one
        meta = {
            "recipe": self.recipe.model_dump(mode="json"),
            "head": self.head.generation.id,
            **self._bookmarks.as_meta(),
            **self.desk.as_meta(),
        }
        self._archive.save(self.head, meta, path)
        self._unsaved = self.save_failed = False

    def secure(self, thoroughly: bool = True) -> None:
        """Make sure that its file holds all of it. Unless `thoroughly`, only as far as is cheap."""
        if self.path and not self._is_closed:
            if self._unsaved:
                self.save()
            self.save_failed = True
            self._archive.store.verify(thoroughly)
            self.save_failed = False

    def close(self, saving: bool = True) -> None:
        """If the last save fails the run stays open, so that it can be saved elsewhere."""
        if saving:
            self.secure()
        self._is_closed = True
        self._archive.store.close()

    def __enter__(self) -> Run:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            self.close()
        finally:
            self.close(saving=False)

    def _save_choice(self) -> None:
        self.mark_as_work()
        self.save()

    def _population_after(self, population: Population, progress: Progress) -> Population:
        rng = random_stream(
            self.recipe.seed, population.number if population.individuals else "start"
        )
        return self.prepare().advance(population, rng, progress)

    def _search_after(self, before: Checkpoint | None, progress: Progress) -> None:
        """If it is cancelled after setting a record, it is added as far as it got."""
        origin: Origin = "search" if before else "start"
        bred_from, began = before.individuals if before else (), time.perf_counter()
        try:
            population = self._population_after(
                before.population if before else Population(), progress
            )
        except Interrupted as interrupted:
            population = interrupted.population
            if not len(self.timeline) or (
                time.perf_counter() - began >= BRIEF_SECONDS
                and population.champion.standing > self.head.champion.standing
            ):
                if before:
                    self._archive.pin(before)
                self._add(origin, before, population, bred_from, began)
                self.save()
            raise interrupted.reason from None
        self._add(origin, before, population, bred_from, began)

    def _add(
        self,
        origin: Origin,
        before: Checkpoint | None,
        population: Population,
        bred_from: Sequence[Individual],
        began: float,
    ) -> None:
        seconds, previous = time.perf_counter() - began, before and before.generation
        if previous and origin in ("more", "edit"):
            population = replace(population, number=previous.number)
        key = len(self._archive.generations) + 1
        population = christened(population, key, bred_from)
        chosen = {"hand": bred_from, "more": bred_from, "edit": population.individuals[-1:]}.get(
            origin, ()
        )
        generation = Generation(
            key, previous.id if previous else 0, population.number, origin,
            population.champion.id, population.evaluations,
            seconds + (previous.seconds if previous else 0.0),
            *statistics_of(population), tuple(individual.id for individual in chosen),
        )  # fmt: skip
        head = Checkpoint(generation, population.individuals, population.memory)
        self._archive.add(head, chosen)
        self._bookmarks.add_landmarks(generation.chosen)
        self._followers[generation.previous] = key
        self._unsaved, self.starting_seconds = True, 0.0
        if previous and previous.id == self.head.generation.id:
            self.head, self.timeline = head, self.timeline.extended(generation)
        else:
            self._move_to(head)

    def _intervene(
        self,
        origin: Origin,
        bred_from: Sequence[Individual],
        work: Callable[[Progress], Population],
        progress: Progress,
    ) -> None:
        before, began = self.head, time.perf_counter()
        with hearing_ctrl_c(progress) as progress:
            population = work(progress)
        self._archive.pin(before)
        self._add(origin, before, population, bred_from, began)
        self.save()

    def _move_to(self, checkpoint: Checkpoint) -> None:
        self._archive.remember(checkpoint)
        self.head, self.timeline = checkpoint, self._archive.timeline_to(checkpoint.generation)
