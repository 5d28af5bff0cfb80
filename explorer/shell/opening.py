"""Opens any file that the program knows, in the workbench that suits it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.automata.files.rule_file import read_rule
from engine.automata.problems import Problem
from engine.automata.tasks.own import SUFFIX as TASK_SUFFIX
from engine.cppn.genome import Genome
from engine.cppn.genome_file import from_document
from engine.errors import UserError, about
from engine.progress import Progress, stage
from engine.projects.project_file import SUFFIX, ReadOnlyProject, recipe_in
from engine.projects.recipes import Recipe
from engine.projects.run import Run
from engine.shapes.breeding.encoding import is_shape_genome
from engine.shapes.settings import MESH_SUFFIXES
from engine.studies.folder import read_result
from engine.studies.plan import Result
from explorer.shell.pages import Pages
from explorer.workbench import dialogs

if TYPE_CHECKING:
    from engine.automata.files.pattern_files import Reading
    from engine.automata.files.raster.decoding import Picture
    from explorer.grow.workbench import GrowWorkbench
    from explorer.workbench.workbench import Workbench


_ANY = "All it can open"


def file_kinds() -> dict[str, tuple[str, ...]]:
    from engine.automata.files.pattern_files import PATTERN_SUFFIXES

    kinds = {
        "Projects": (SUFFIX,),
        "3D models": MESH_SUFFIXES,
        "Pictures and patterns": PATTERN_SUFFIXES,
        "Genomes and study runs": (".json",),
        "Tasks": (TASK_SUFFIX,),
    }
    return {_ANY: tuple(suffix for suffixes in kinds.values() for suffix in suffixes), **kinds}


def ask_to_open(pages: Pages, kind: str = _ANY) -> None:
    if kind == "3D models":  # while a person looks for theirs
        pages.compiler.start(("sculpt",))
    kinds = file_kinds()
    if path := dialogs.file_to_open(pages, "Open", {kind: kinds[kind]} | kinds):
        open_file(pages, path)


def open_file(pages: Pages, path: Path, favourite: int | None = None) -> None:
    """In a project, the individual with the id `favourite` is selected."""
    pages.banner.hide()
    pages.stop_preloading()
    suffix, label = path.suffix.lower(), f"Opening {path.name}"
    if suffix == SUFFIX or (suffix not in file_kinds()[_ANY] and _is_project(path)):
        _open_project(pages, path.absolute(), favourite)
    elif suffix in MESH_SUFFIXES:
        pages.with_breed(lambda breed: breed.seeding.start_from(path))
    elif suffix == TASK_SUFFIX:
        pages.with_grow(lambda grow: grow.task_files.open(path.absolute()))
    elif suffix == ".json":
        pages.worker.submit(
            lambda _: _read_json(path), lambda found: _use_json(pages, found), label=label
        )
    else:
        _open_pattern(pages, path)


def _open_pattern(pages: Pages, path: Path) -> None:
    from engine.automata.files.pattern_files import KNOWN_SUFFIXES, open_source

    if path.suffix.lower() not in ("", *KNOWN_SUFFIXES):
        raise UserError(
            f"{path.name} is not a project, model, picture, pattern, genome or task "
            f"({', '.join(file_kinds()[_ANY])})."
        )
    preview(pages, partial(open_source, path), path.name)


def preview(
    pages: Pages,
    load: Callable[[], Picture | Reading],
    name: str,
    loaded: Callable[[], object] = lambda: None,
) -> None:
    """Show a picture or pattern in the editor. `load` runs in the background, `loaded` after."""

    def read(progress: Progress) -> tuple[Reading, Picture | None]:
        from engine.automata.files.pattern_files import Reading, read_picture
        from widgets.automata.picture_controls import FIRST_CHOICES

        source = load()
        if isinstance(source, Reading):
            return source, None
        with about(name):
            return read_picture(source, FIRST_CHOICES), source

    def show(found: tuple[Reading, Picture | None]) -> None:
        loaded()
        pages.with_grow(lambda grow: grow.drawings.preview(*found))

    pages.banner.hide()
    pages.stop_preloading()
    pages.worker.submit(read, show, label=f"Opening {name}")


def _is_project(path: Path) -> bool:
    """For a project that `--out` gave another suffix."""
    with suppress(UserError):
        return bool(recipe_in(path))
    return False


def open_study_run(pages: Pages, result: Result) -> None:
    """A seed fixes a run, so it is simply run again."""
    name, recorded = f"seed {result.trial.recipe.seed}", from_document(result.genome)

    def rerun(progress: Progress) -> Run:
        run = Run.start(result.trial.recipe, progress=stage(progress, 0, 0))
        while (number := run.head.generation.number) < result.generations:
            run.advance(stage(progress, *[number / result.generations] * 2))
        if run.head.champion.genome != recorded:  # a time limit cut its last generation short
            run.admit(recorded, progress=stage(progress, 1, 1))
        return run

    def show(grow: GrowWorkbench) -> None:
        remark = f"This is {name} of the study."
        if grow.session.snapshot and grow.session.snapshot.head.generation.origin == "edit":
            grow.steering.inspect_newest()
            remark += " The replay ended differently, so the study's champion was added to it."
        pages.banner.say(remark + " File ▸ Study returns to it." * bool(pages.study))

    def replay(grow: GrowWorkbench) -> None:
        begin = partial(
            grow.begin, result.trial.recipe, rerun, f"Replaying {name}", partial(show, grow)
        )
        grow.task_files.with_consent(result.trial.recipe.problem, begin)

    if pages.study:
        pages.study.hide()
    pages.with_grow(replay)


def _open_project(pages: Pages, path: Path, favourite: int | None) -> None:
    def select(workbench: Workbench) -> None:
        if (snapshot := workbench.session.snapshot) and favourite in snapshot.favourites:
            workbench.steering.inspect(snapshot.family[favourite])

    for workbench in pages.workbenches:
        if workbench.session.path == path:
            pages.show_page(workbench)
            select(workbench)
            return

    label = f"Opening {path.name}"

    def read(progress: Progress) -> Run:
        try:
            return Run.open(path)
        except ReadOnlyProject:
            return Run.open(path, as_copy=True)

    def load(recipe: Recipe, workbench: Workbench) -> None:
        def remark() -> None:
            select(workbench)
            if workbench.session.path != path:
                pages.banner.say(
                    f"{path.name} is read-only, so this is an autosaved copy. "
                    "Save As gives it a name."
                )

        workbench.begin(recipe, read, label, remark)

    def send(recipe: Recipe) -> None:
        (pages.with_breed if recipe.kind == "breed" else pages.with_grow)(partial(load, recipe))

    pages.worker.submit(lambda _: recipe_in(path), send, key=f"open {path}", label=label)


def _read_json(path: Path) -> tuple[Genome, Problem | None] | Result:
    with path.open("rb") as file:
        is_study_run = b'"cppn-study-run"' in file.read(100)
    return read_result(path) if is_study_run else read_rule(path)


def _use_rule(grow: GrowWorkbench, genome: Genome, home: Problem | None) -> None:
    from explorer.grow.rules import use_rule  # loaded by now, with its workbench

    use_rule(grow, genome, home)


def _use_json(pages: Pages, found: tuple[Genome, Problem | None] | Result) -> None:
    if isinstance(found, Result):
        open_study_run(pages, found)
    elif not is_shape_genome(found[0]):
        pages.with_grow(lambda grow: _use_rule(grow, *found))
    elif pages.breed and (snapshot := pages.breed.session.snapshot):
        remark = (
            f"The genome has joined {snapshot.recipe.title}. It holds only the changes to a model, "
            "so on another model it makes another object."
        )
        say = partial(pages.banner.say, remark)
        pages.with_breed(lambda breed: breed.admit(found[0], say))
    else:
        raise UserError(
            "That genome describes an object. Open its model or project first, and then the genome."
        )
