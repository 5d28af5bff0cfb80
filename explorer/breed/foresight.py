"""Begins on the next gallery as soon as parents are ticked."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.progress import Progress
from engine.projects.run import Run
from engine.shapes.solids.surface import Surface
from explorer.breed.phenotype import BreedPhenotype
from explorer.workbench.steering import Steering
from explorer.workbench.worker import Worker

_KEY = "foresee"
_FINEST_FORESEEN = 112
"""Finer voxels would keep the processor busy for seconds after each tick."""


class Foresight:
    def __init__(self, steering: Steering, phenotype: BreedPhenotype, background: Worker) -> None:
        self._steering, self._phenotype, self._background = steering, phenotype, background
        self._foreseen: object = None
        steering.changed.connect(self._foresee)

    def tile_maker(self, genomes: Sequence[Genome]) -> Callable[[Progress], list[Surface]]:
        """For a worker to call. It takes over from whatever was being made ahead."""
        self._background.cancel(_KEY)
        return partial(self._phenotype.store.tiles, genomes)

    def _foresee(self) -> None:
        """An edited parent must join the run first, so it is left for Enter."""
        desk, session = self._steering.desk, self._steering.session
        parents, workspace = [*desk.parents.values()], self._phenotype.workspace
        is_edited = any(desk.draft_of(parent).genome != parent.genome for parent in parents)
        case = None if is_edited or not parents else (workspace, parents)
        if case == self._foreseen:
            return
        self._foreseen, ticked_in = case, session.snapshot and session.snapshot.head

        def foresee(run: Run, progress: Progress) -> list[Genome]:
            with suppress(UserError):  # Enter will say what is wrong
                return [each.genome for each in run.foresee(parents, progress).individuals]
            return []

        def make_ahead(genomes: list[Genome]) -> None:
            is_cheap = workspace.sculpts or workspace.resolution <= _FINEST_FORESEEN
            is_ahead = session.snapshot and session.snapshot.head is ticked_in
            if is_cheap and is_ahead and case is self._foreseen:
                self._background.submit(self.tile_maker(genomes), key=_KEY)

        if case:
            session.command(foresee, make_ahead, key=_KEY)
        else:
            session.worker.cancel(_KEY)
