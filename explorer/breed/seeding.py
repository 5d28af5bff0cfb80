"""Starts Breed from a starter, a file or a bred object, and settles what a file leaves open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.progress import Progress, stage
from engine.projects.recipes import BreedRecipe
from engine.projects.run import Run
from engine.shapes.assets import assets_of, mesh_from
from engine.shapes.placing import unit_offer, up_note
from engine.shapes.settings import MESH_SUFFIXES, USUAL_UP, Source, Variation
from engine.shapes.solids.mesh import Mesh
from engine.shapes.sources import load_source
from explorer.breed.phenotype import BreedPhenotype
from explorer.breed.setup import BreedSetup
from explorer.workbench import dialogs
from explorer.workbench.session import Session
from widgets.common.controls import Banner

Loader = Callable[[Progress], tuple[Mesh | None, Source]]


def _first_gallery(recipe: BreedRecipe, load: Loader, progress: Progress) -> Run:
    mesh, source = load(stage(progress, 0, 0.2))
    run = Run.start(recipe.changed(source=source), assets_of(mesh), stage(progress, 0.2, 0.8))
    if mesh:
        run.advance(stage(progress, 0.8, 1))
    return run


class Seeding:
    def __init__(
        self,
        owner: QWidget,
        begin: Callable[..., None],
        session: Session,
        setup: BreedSetup,
        phenotype: BreedPhenotype,
        banner: Banner,
    ) -> None:
        self._owner, self._begin, self._session = owner, begin, session
        self._setup, self._phenotype, self._banner = setup, phenotype, banner
        self._files: dict[tuple[str, tuple[str, ...]], Path] = {}
        """Those with several plates or objects, by their sources' names and choices."""
        session.failed.connect(self.show_source)
        setup.origin_picked.connect(self.start_from)
        setup.file_wanted.connect(self.ask_for_mesh)
        setup.choice_made.connect(self._choose)
        for form in (setup.up, setup.encoding):
            form.edited.connect(self._change_source)

    def ask_for_mesh(self) -> None:
        if path := dialogs.file_to_open(self._owner, "Open a model", {"3D models": MESH_SUFFIXES}):
            self.start_from(path)

    def start_from(self, origin: Path | str | None, pick: str = "") -> None:
        """Of the last object's settings, only the two in plain view carry over."""
        chosen = self._setup.chosen_variation()
        variation = Variation(strength=chosen.strength, texture=chosen.texture)
        recipe = BreedRecipe.before_loading(origin).changed(variation=variation)
        label = f"Loading {origin.name}" if isinstance(origin, Path) else "Preparing"

        def opened() -> None:
            self._owner.setFocus()
            if isinstance(origin, Path):
                self._remark_on(origin, is_picked=bool(pick))

        load = partial(load_source, origin, pick=pick)
        self._begin(recipe, partial(_first_gallery, recipe, load), label, opened)

    def start_afresh(
        self, load: Loader, label: str, then: Callable[[], object] | None = None
    ) -> None:
        """From a seed made of the present one, with the present settings."""
        recipe = BreedRecipe(
            variation=self._setup.chosen_variation().changed(mirror=None, pull_back=0),
            printing=self._phenotype.printing.options(),
        )
        source = self._phenotype.workspace.seed.source.changed(**self._setup.encoding.values())
        make, then = partial(_first_gallery, recipe, load), then or self._owner.setFocus
        self._begin(recipe.changed(source=source), make, label, then, is_work=True)

    def show_source(self) -> None:
        self._setup.show_source(self._phenotype.workspace.seed.source)

    def _remark_on(self, path: Path, is_picked: bool) -> None:
        """What the file left open, with the remedy."""
        seed = self._phenotype.workspace.seed
        if seed.source.choices:
            self._files[seed.source.name, seed.source.choices] = path
            if not is_picked:
                self._banner.say(seed.source.choice_note, offer=("Choose…", self._offer_choices))
        elif offer := unit_offer(seed.size_in_file, seed.source):

            def accept() -> None:
                if self._phenotype.workspace.seed is seed:
                    self._setup.unit.show_values({"unit": offer.unit})
                    self._setup.unit.edited.emit()

            message = f"{up_note(seed.source)} {offer.message}".strip()
            self._banner.say(message, offer=(f"Use {offer.name}", accept))
        elif note := up_note(seed.source):
            usual = USUAL_UP[seed.source.format]
            self._banner.say(note, offer=(f"Use {usual}", lambda: self.restart_with({"up": usual})))

    def _offer_choices(self) -> None:
        self._setup.show()
        self._setup.choices.showPopup()

    def _choose(self, choice: str) -> None:
        """A project holds only the chosen part, so the file is read again."""
        source = self._phenotype.workspace.seed.source
        path = self._files.get((source.name, source.choices))
        self.show_source()
        if choice != source.choice and self._may_start_afresh():
            if not (path and path.exists()):
                path = dialogs.file_to_open(self._owner, f"Find {source.name}", {"3MF": [".3mf"]})
            if path:
                self.start_from(path, choice)

    def _change_source(self) -> None:
        self.restart_with(self._setup.up.values() | self._setup.encoding.values())

    def restart_with(
        self, changes: dict[str, object], then: Callable[[], object] | None = None
    ) -> None:
        snapshot = self._session.snapshot
        if snapshot and isinstance(snapshot.recipe, BreedRecipe) and self._may_start_afresh():
            source = snapshot.recipe.source.changed(**changes, is_format_1=False)
            self.start_afresh(
                lambda _: (mesh_from(snapshot.assets), source), "Starting afresh", then
            )
        else:
            self.show_source()

    def _may_start_afresh(self) -> bool:
        snapshot = self._session.snapshot
        question = "This starts the object afresh. What you have bred stays in the library."
        has_work = snapshot and (snapshot.landmarks or snapshot.favourites)
        return not has_work or dialogs.agrees(self._owner, question, "Start afresh")
