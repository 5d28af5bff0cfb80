"""What a person has in hand: the selection, the ticked parents, edits, and the way back.

The desk alone owns these. A run stores a `SavedDesk` with the project, and never changes it.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from engine.cppn.genome import Genome
from engine.cppn.genome_file import from_document, to_document
from engine.errors import UserError
from engine.evolution.population import Individual
from engine.projects.history import Generation


class Draft(NamedTuple):
    """An edit. The individual itself never changes."""

    source: Individual
    genome: Genome


class Step(NamedTuple):
    """What one Undo or Redo puts back. None leaves a thing as it is."""

    generation: int | None = None
    parents: tuple[Individual, ...] = ()
    draft: Draft | None = None
    stroke: int | None = None


class SavedDesk(NamedTuple):
    parents: tuple[Individual, ...] = ()
    drafts: tuple[Draft, ...] = ()
    undo: tuple[int, ...] = ()
    """Generations. The steps of an edit last only while the project is open."""
    redo: tuple[int, ...] = ()

    @property
    def individuals(self) -> list[Individual]:
        return [*self.parents, *(draft.source for draft in self.drafts)]

    def as_meta(self) -> dict[str, Any]:
        return {
            "chosen": [parent.id for parent in self.parents],
            "drafts": {source.id: to_document(genome) for source, genome in self.drafts},
            "undo": self.undo,
            "redo": self.redo,
        }

    @staticmethod
    def from_meta(
        meta: Mapping[str, Any],
        family: Mapping[int, Individual],
        generations: Mapping[int, Generation],
    ) -> SavedDesk:
        drafts = dict(meta.get("drafts", {})).items()
        undo, redo = (
            tuple(generations[key].id for key in meta.get(name, [])) for name in ("undo", "redo")
        )
        return SavedDesk(
            tuple(family[key] for key in meta.get("chosen", [])),
            tuple(_draft_from(family[int(key)], document) for key, document in drafts),
            undo,
            redo,
        )


def _draft_from(source: Individual, document: object) -> Draft:
    try:
        genome = from_document(document, cut_cycles=True)
    except UserError as error:
        raise ValueError(f"an edited genome is malformed: {str(error).rstrip('.')}") from None
    return Draft(source, genome.with_genes(groups=source.genome.groups))  # format 1 has none


class Desk:
    def __init__(self, saved: SavedDesk | None = None) -> None:
        saved = saved or SavedDesk()
        self.selected: Individual | None = None
        self.is_following = True
        """Whether the selection is the champion, whoever that becomes."""
        self.visited: Generation | None = None
        """A past generation that is on show in place of the present one."""
        self.parents = {parent.id: parent for parent in saved.parents}
        self._drafts = {draft.source.id: draft for draft in saved.drafts}
        self.undo, self.redo = [*map(Step, saved.undo)], [*map(Step, saved.redo)]
        self._before_drag: Draft | None = None
        self.stroke = 0
        """The last stroke of paint that counts. Breed keeps the run's recipe in step with it."""

    @property
    def genome(self) -> Genome | None:
        """The selected one's, with its edits."""
        return self.selected and self.draft_of(self.selected).genome

    @property
    def is_edited(self) -> bool:
        return self.selected is not None and self.selected.id in self._drafts

    def draft_of(self, individual: Individual) -> Draft:
        """With its own genome, if it has no edits."""
        return self._drafts.get(individual.id) or Draft(individual, individual.genome)

    def saved(self) -> SavedDesk:
        undo, redo = (
            tuple(s.generation for s in steps if s.generation) for steps in (self.undo, self.redo)
        )
        return SavedDesk(tuple(self.parents.values()), tuple(self._drafts.values()), undo, redo)

    def select(self, individual: Individual) -> None:
        if individual != self.selected:
            self.settle()
            self.selected = individual

    def toggle(self, individual: Individual) -> None:
        if self.parents.pop(individual.id, None) is None:
            self.parents[individual.id] = individual

    def edit(self, genome: Genome) -> None:
        """Of the selected one. All up to the next `settle` is one step."""
        if self.selected:
            self._before_drag = self._before_drag or self.draft_of(self.selected)
            self._put(Draft(self.selected, genome))

    def settle(self) -> None:
        before, self._before_drag = self._before_drag, None
        if before and before != self.draft_of(before.source):
            self._record(Step(draft=before))

    def paint(self, stroke: int) -> None:
        self.settle()
        self._record(Step(stroke=self.stroke))
        self.stroke = stroke

    def arrive(
        self,
        came_from: int | None,
        parents: Iterable[Individual],
        admitted: Draft | None = None,
    ) -> None:
        """The run has left that generation. A draft that it took in as it stands is spent."""
        self.settle()
        if came_from:
            spent = None
            if admitted and self._drafts.get(admitted.source.id) == admitted:
                spent = self._drafts.pop(admitted.source.id)
            self._record(Step(came_from, tuple(self.parents.values()), spent))
        self.parents = {parent.id: parent for parent in parents}

    def retrace(self, step: Step, is_undo: bool, came_from: int | None) -> None:
        """Put `step` back. If it has a generation, the run has already gone there."""
        source, trail = (self.undo, self.redo) if is_undo else (self.redo, self.undo)
        source[:] = [each for each in source if each is not step]
        parents = tuple(self.parents.values())
        draft = step.draft and self.draft_of(step.draft.source)
        trail.append(Step(came_from, parents, draft, None if step.stroke is None else self.stroke))
        if step.stroke is not None:
            self.stroke = step.stroke
        if step.generation:
            self.parents = {parent.id: parent for parent in step.parents}
        if step.draft:
            self._put(step.draft)

    def _record(self, step: Step) -> None:
        self.undo.append(step)
        self.redo.clear()

    def _put(self, draft: Draft) -> None:
        self._drafts[draft.source.id] = draft
        if draft.genome == draft.source.genome:
            del self._drafts[draft.source.id]
