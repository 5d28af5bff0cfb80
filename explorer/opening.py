"""Opens any file that the program knows, in the workspace that suits it."""

from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from engine.automata.problems import PAPER_PROBLEMS, problem_named
from engine.automata.wiring import wiring_of
from engine.automata.world import World
from engine.cppn.genome import Genome
from engine.cppn.genome_file import read_genome
from engine.errors import UserError
from engine.progress import Progress
from engine.projects.recipes import FreeRecipe, GrowRecipe
from engine.projects.run import Run
from engine.projects.store import SUFFIX, ReadOnlyProject, Store, explained
from engine.shapes.encoding import is_shape_genome
from engine.shapes.settings import MESH_SUFFIXES
from engine.studies.plan import Result

if TYPE_CHECKING:
    from explorer.grow import GrowWorkspace
    from explorer.main_window import MainWindow


_ANY = "All it can open"


def file_kinds() -> dict[str, tuple[str, ...]]:
    from engine.automata.pattern_files import PATTERN_SUFFIXES

    kinds = {
        "Projects": (SUFFIX,),
        "3D models": MESH_SUFFIXES,
        "Patterns": PATTERN_SUFFIXES,
        "Genomes and study runs": (".json",),
    }
    return {
        _ANY: tuple(suffix for suffixes in kinds.values() for suffix in suffixes),
        **kinds,
    }


def open_file(window: "MainWindow", path: Path) -> None:
    suffix, label = path.suffix.lower(), f"Opening {path.name}"
    if suffix == SUFFIX or (suffix not in file_kinds()[_ANY] and _is_project(path)):
        _open_project(window, path.absolute())
    elif suffix in MESH_SUFFIXES:
        window.with_breed(lambda breed: breed.start_from(path))
    elif suffix == ".json":
        window.worker.submit(
            lambda _: _read_json(path), lambda found: _use_json(window, found), label=label
        )
    elif suffix in ("", *file_kinds()["Patterns"]):
        from engine.automata.pattern_files import read_pattern

        window.worker.submit(
            lambda _: read_pattern(path),
            lambda pattern: window.with_grow(lambda grow: grow.draw(pattern)),
            label=label,
        )
    else:
        raise UserError(
            f"{path.name} is not a project, model, pattern or genome "
            f"({', '.join(file_kinds()[_ANY])})."
        )


def _is_project(path: Path) -> bool:
    """For a project that `--out` gave another suffix."""
    with suppress(UserError), closing(Store.open(path, as_copy=True)):
        return True
    return False


def open_study_run(window: "MainWindow", result: Result) -> None:
    """A seed fixes a run, so it is simply run again."""

    def rerun(progress: Progress) -> Run:
        run = Run.start(result.trial.recipe)
        while run.head.generation.number < result.generations:
            run.advance(lambda _: progress(run.head.generation.number / result.generations))
        return run

    name = f"seed {result.trial.recipe.seed}"
    remark = f"This is {name} of the study." + " File ▸ Study returns to it." * bool(window.study)
    if window.study:
        window.study.hide()
    window.with_grow(
        lambda grow: grow.begin(rerun, f"Replaying {name}", lambda: window.say(remark))
    )


def _open_project(window: "MainWindow", path: Path) -> None:
    for workspace in window.workspaces:
        if (snapshot := workspace.session.snapshot) and snapshot.path == path:
            window.show_page(workspace)
            return

    def peek(progress: Progress) -> tuple[bool, bool]:
        """Whether it is for Breed, and whether it can only be opened as a copy."""
        try:
            store = Store.open(path)
        except ReadOnlyProject:
            store = Store.open(path, as_copy=True)
        with closing(store), explained(path):
            return store.meta()["recipe"]["kind"] == "breed", store.path is None

    def load(found: tuple[bool, bool]) -> None:
        is_breed, as_copy = found
        remark = (
            f"{path.name} is read-only, so this is an autosaved copy. Save As gives it a name."
            if as_copy
            else ""
        )
        (window.with_breed if is_breed else window.with_grow)(
            lambda workspace: workspace.begin(
                lambda _: Run.open(path, as_copy),
                f"Opening {path.name}",
                lambda: window.say(remark),
            )
        )

    window.worker.submit(peek, load, key="open", label=f"Opening {path.name}")


def _read_json(path: Path) -> Genome | Result:
    from engine.studies.runner import read_result

    with path.open("rb") as file:
        is_study_run = b'"cppn-study-run"' in file.read(100)
    return read_result(path) if is_study_run else read_genome(path)


def _use_json(window: "MainWindow", found: Genome | Result) -> None:
    if isinstance(found, Result):
        open_study_run(window, found)
    elif not is_shape_genome(found):
        window.with_grow(lambda grow: _use_rule(grow, found))
    elif window.breed and window.breed.session.snapshot:
        window.with_breed(lambda breed: breed.admit(found))
    else:
        raise UserError(
            "That genome describes an object. Open its model or project first, and then the genome."
        )


def _use_rule(grow: "GrowWorkspace", genome: Genome) -> None:
    """It joins the open run if it fits; otherwise the paper's problem that it does best on."""
    stage = grow.phenotype.stage
    if grow.session.snapshot and (genome.inputs, len(genome.outputs)) == (
        stage.inputs,
        stage.states,
    ):
        grow.admit(genome)
        return

    def start(progress: Progress) -> Run:
        from engine.automata.development import develop

        wiring = wiring_of(genome, 2)
        problems = [problem_named(name).changed(wiring=wiring) for name in PAPER_PROBLEMS]
        fitting = [problem for problem in problems if problem.states == len(genome.outputs)]
        if fitting:
            run = Run.start(
                GrowRecipe(problem=max(fitting, key=lambda p: develop(genome, p).fitness)),
                progress=progress,
            )
        else:
            run = Run.start(
                FreeRecipe(world=World(states=len(genome.outputs), wiring=wiring)),
                progress=progress,
            )
        run.admit(genome)
        return run

    grow.begin(start, "Trying the genome", grow.inspect_newest)
