"""A workspace's newest tiles, which the gallery, the large view and work done ahead all share."""

from collections.abc import Sequence
from functools import lru_cache, partial

from engine.cppn.genome import Genome
from engine.progress import Progress
from engine.shapes.solids.surface import Surface
from engine.shapes.workspace import Workspace
from engine.threads import spread

_REMEMBERED = 32


class TileStore:
    def __init__(self, workspace: Workspace, most_faces: int) -> None:
        self.most_faces = most_faces
        self._make = make = partial(
            workspace.surfaces, resolution=workspace.resolution, most_faces=most_faces
        )
        self._tile = lru_cache(_REMEMBERED)(lambda genome: make([genome])[0])

    def tiles(self, genomes: Sequence[Genome], progress: Progress) -> list[Surface]:
        """From any thread. If it is cancelled, those that were finished are kept."""
        self._make([], progress=progress)  # the seed's part of the work, which may be long
        return spread(self._tile, genomes, progress)
