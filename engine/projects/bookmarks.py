"""The individuals that a person has singled out, which the lineage and Favourites show; and
what they have written about the run."""

from collections.abc import Iterable, Mapping
from typing import Any

from engine.evolution.population import Individual
from engine.projects.archive import Archive

LONGEST_NOTE = 2000


class Bookmarks:
    def __init__(self, archive: Archive, meta: Mapping[str, Any]) -> None:
        self._archive, self.note = archive, str(meta.get("note", ""))
        self.favourites, self._noted = (
            tuple(archive.family[key].id for key in meta.get(name, []))
            for name in ("favourites", "noted")
        )
        self.asides = tuple(archive.generations[key].id for key in meta.get("asides", []))
        """Generations that were made only to give an edit a place in the lineage."""
        self.landmarks: tuple[int, ...] = ()
        """Everyone whom a person chose, edited or exported, and one at the end of each branch."""
        self.add_landmarks(key for each in archive.generations.values() for key in each.chosen)
        self.add_landmarks(self._noted)

    def as_meta(self) -> dict[str, Any]:
        return {
            "favourites": self.favourites,
            "noted": self._noted,
            "asides": self.asides,
            "note": self.note,
        }

    def add_landmarks(self, keys: Iterable[int]) -> None:
        if added := tuple(keys):
            self.landmarks = tuple(dict.fromkeys((*self.landmarks, *added)))

    def single_out(self, individual: Individual) -> None:
        """Make a landmark of one that is no generation's chosen parent."""
        self._archive.keep(individual)
        self._noted = tuple(dict.fromkeys((*self._noted, individual.id)))
        self.add_landmarks([individual.id])

    def set_favourite(self, individual: Individual, favourite: bool) -> None:
        self._archive.keep(individual)
        others = tuple(key for key in self.favourites if key != individual.id)
        self.favourites = (*others, individual.id) if favourite else others
