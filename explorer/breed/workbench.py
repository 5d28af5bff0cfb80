"""The Breed workbench: choose the objects you like, and get fifteen more."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTabWidget

from engine.cppn.genome import Genome
from engine.evolution.population import PLACES, Individual
from engine.progress import Progress
from engine.projects.portraits import object_portraits
from engine.projects.recipes import BreedRecipe
from engine.projects.run import Run
from engine.projects.snapshot import Snapshot
from engine.shapes.breeding.encoding import encoding_of
from engine.shapes.breeding.traits import changes
from engine.shapes.settings import USUAL_STARTER, Source, Variation
from engine.shapes.solids.surface import Surface
from engine.shapes.workspace import Workspace
from explorer.breed.exports import Uses
from explorer.breed.foresight import Foresight
from explorer.breed.looks import tile_faces
from explorer.breed.phenotype import BreedPhenotype
from explorer.breed.seeding import Seeding
from explorer.breed.setup import BreedSetup
from explorer.breed.trait_panel import TraitPanel
from explorer.workbench.compiler import Compiler
from explorer.workbench.thumbnails import Painter
from explorer.workbench.workbench import Workbench
from widgets.common.controls import (
    Banner,
    Caption,
    action,
    column,
    named,
    panel,
    row,
    splitter,
    tool_button,
    widget_of,
)
from widgets.common.images import heat_image
from widgets.common.opengl import opengl
from widgets.shapes.gallery import Gallery

_THUMBNAIL_PIXELS = 128
_LOW = 520


def _notes_on(workspace: Workspace, progress: Progress) -> list[str]:
    seed = workspace.seed
    if workspace.sculpts:
        closed = "It is open. An STL or 3MF of it is closed, as the Print tab shows."
        return [*seed.source.notes, *[closed] * workspace.is_open]
    seed.at(workspace.resolution, progress)
    return [*seed.source.notes, *seed.notes(workspace.resolution)]


def _caption_of(snapshot: Snapshot, individual: Individual) -> str:
    if 0 < individual.born < snapshot.head.generation.number:
        return "parent"
    parent = snapshot.parent_of(individual)
    return ", ".join(changes(parent.genome, individual.genome)) if parent else ""


def _detail_of(workspace: Workspace) -> str:
    if workspace.sculpts and workspace.seed.solid:
        return f"{len(workspace.seed.solid.mesh.faces):,} triangles"
    return f"{workspace.resolution}³"


class BreedWorkbench(Workbench):
    setup: BreedSetup

    def __init__(self, banner: Banner, compiler: Compiler) -> None:
        super().__init__(banner, compiler)
        steering = self.steering
        self._on_show: tuple[object, ...] = ()
        self._is_drawn, self._stroke = True, 0
        self.setup, self.gallery = BreedSetup(), Gallery()
        self.phenotype = BreedPhenotype(self.views, self.background, steering)
        self._foresight = Foresight(steering, self.phenotype, self.background)
        self.traits = TraitPanel(steering)
        self._heading, self._title = Caption("heading"), Caption("heading")
        self.turn_action = action(
            self, "Keep turning", self._follow_turning, "Ctrl+T", "rotate-3d-variant", True
        )
        self.turn_action.setChecked(opengl() == "hardware")
        self.seeding = Seeding(self, self.begin, self.session, self.setup, self.phenotype, banner)
        self.uses = Uses(self, self.exporter, steering, self.phenotype)
        self.evolve_actions = [
            steering.breed_action,
            steering.more_action,
            steering.back_action,
            steering.forward_action,
            self.reset_action,
            None,
            *self.uses.further,
        ]
        self.tools = [
            *self.evolve_actions[:4],
            *(steering.undo_action, steering.redo_action, None),
            *(self.setup_action, self.uses.mesh_action),
        ]
        self.view_actions += [None, self.turn_action, self.phenotype.cubes, self.phenotype.ghost]
        self.edit_actions += [None, *self.phenotype.brush.actions]
        self.export_actions[:0] = self.uses.exports
        self._lay_out()
        self._follow_turning()
        self.setFocusProxy(self.gallery)

        self._tabs_enlarged = False
        self.tabs.currentChanged.connect(self._share_height)
        self.gallery.inspected.connect(steering.inspect)
        self.gallery.pointed.connect(self._show_unlikeness)
        self.gallery.turned.connect(self.phenotype.viewer.look_from)
        self.phenotype.viewer.turned.connect(self.gallery.look_from)
        self.traits.pointed.connect(self.network.graph.light)
        steering.changed.connect(self._follow_paint)
        self.gallery.toggled.connect(steering.toggle)
        self.phenotype.printing.export_wanted.connect(self.uses.export_selected)
        self.uses.seed_wanted.connect(
            lambda load: self.seeding.start_afresh(load, "Making a new seed")
        )
        self.setup.unit.edited.connect(self._adjust)
        for form in (self.setup.variation, self.setup.detail, *self.phenotype.printing.forms):
            form.edited.connect(self._adjust)

    def _lay_out(self) -> None:
        self.tabs = named(QTabWidget(), "Details")
        pages = {
            "Traits": self.traits,
            "Lineage": self.family.lineage_page,
            "Network": widget_of(column(self.network, margin=6)),
            "Favourites": self.family.favourites_page,
            "Print": self.phenotype.printing,
        }
        for name, page in pages.items():
            self.tabs.addTab(page, name)
        gallery = panel(row(self._heading, tool_button(self.turn_action)), self.gallery, grows=1)
        viewer = panel(
            row(self._title, *self.phenotype.buttons, tool_button(self.steering.favourite_action)),
            self.phenotype,
            grows=1,
        )
        self.tabs.setMinimumWidth(280)
        self._right = splitter("breed-right", False, (viewer, 380), (self.tabs, 250))
        self.lay_out(splitter("breed", True, (self.setup, 0), (gallery, 630), (self._right, 430)))

    def start_default(self) -> None:
        self.seeding.start_from(USUAL_STARTER)

    def admit(self, genome: Genome, then: Callable[[], object]) -> None:
        """One of another encoding needs the object to start afresh in that."""
        admit = partial(self.steering.admit, genome, then=then)
        workspace, encoding = self.phenotype.workspace, encoding_of(genome)
        if encoding in (None, workspace.layout.encoding) or not workspace.original:
            admit()
        else:
            self.seeding.restart_with({"encoding": encoding}, admit)

    def reset_settings(self) -> None:
        usual = Variation(mirror=self.setup.chosen_variation().mirror)
        for form in (self.setup.variation, self.setup.detail):
            form.show_values(usual)
        self._adjust()
        if self.setup.encoding.values()["encoding"] != Source().encoding:
            self.seeding.restart_with({"encoding": Source().encoding})

    def painter(self) -> Painter:
        return partial(object_portraits, self.phenotype.workspace, _THUMBNAIL_PIXELS, tile_faces())

    def show_recipe(self, snapshot: Snapshot) -> None:
        recipe = cast(BreedRecipe, snapshot.recipe)
        self._stroke = recipe.paint.latest
        self.phenotype.brush.begin(recipe.paint)
        self._use_workspace(snapshot)
        layout = self.phenotype.workspace.layout
        self.setup.show_recipe(recipe, layout.mirrored, layout.seeded)
        for form in self.phenotype.printing.forms:
            form.show_values(recipe.printing)
        if snapshot.landmarks:
            self.tabs.setCurrentWidget(self.family.lineage_page)
        self._clear_gallery()

    def show_run(self, snapshot: Snapshot) -> None:
        recipe, used = cast(BreedRecipe, snapshot.recipe), self.phenotype.workspace
        in_use = used.variation, used.seed.source, used.painted.paint
        if (recipe.variation, recipe.source, recipe.paint) != in_use:
            self._use_workspace(snapshot)
        workspace, head = self.phenotype.workspace, snapshot.head
        self._heading.setText(
            f"Generation {head.generation.number} · click parents, then press Enter"
        )
        facts = (
            snapshot.recipe.title,
            f"generation {head.generation.number}",
            _detail_of(workspace),
        )
        self.status.facts.setText(" · ".join(facts))
        wanted = (
            head.generation.id,
            workspace.resolution,
            workspace.single_piece,
            workspace.painted.strokes,
        )
        if wanted != self._on_show:
            self._on_show = wanted
            self._fill_gallery(
                snapshot.family[PLACES] if workspace.original else None,
                head.individuals,
                [_caption_of(snapshot, individual) for individual in head.individuals],
            )
        if self.desk.selected:
            self.steering.select(self.desk.selected)
        else:
            self.show_present()

    def show_present(self) -> None:
        if snapshot := self.session.snapshot:
            self.steering.select(
                next(iter(self.desk.parents.values()), snapshot.head.individuals[0])
            )

    def show_phenotype(self, genome: Genome, compared_with: Genome | None) -> None:
        self.phenotype.show_genome(genome, compared_with)
        self.refresh_node()

    def show_node(self, genome: Genome, node: int) -> None:
        def arrive(slices: NDArray[np.float32]) -> None:
            values, inside = np.hstack([*slices[0, :2]]), np.hstack([*slices[1, :2]]) > 0
            outline = (inside != np.roll(inside, 1, 0)) | (inside != np.roll(inside, 1, 1))
            words = f"Orange {values.min():.2g} to blue {values.max():.2g}, front and side"
            self.network.editor.show_picture(heat_image(values, outline), words)

        workspace = self.phenotype.workspace
        self.views.submit(
            lambda _: workspace.node_slices(genome, node), arrive, key="node", interrupt=False
        )

    def show_marks(self) -> None:
        self.gallery.show_marks(self.desk.selected and self.desk.selected.id, self.desk.parents)
        if individual := self.desk.selected:
            name = f"Object {individual.label}" if individual.born else "The original"
            self._title.setText(name + (", edited" if self.desk.is_edited else ""))

    def show_cancelled(self) -> None:
        if self.session.snapshot is None:
            return
        self.seeding.show_source()
        if not (self._is_drawn or self.views.has("gallery")):
            self._clear_gallery()
            self.banner.say("Cancelled.", offer=("Draw the gallery", self._follow_run))

    def resizeEvent(self, event: object) -> None:
        super().resizeEvent(event)
        self.phenotype.brush.make_room(self.height() < _LOW)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.phenotype.brush.put_down()
        else:
            super().keyPressEvent(event)

    def release(self) -> None:
        super().release()
        self.gallery.release()
        self.phenotype.viewer.release()

    def _use_workspace(self, snapshot: Snapshot) -> None:
        workspace = cast(BreedRecipe, snapshot.recipe).workspace(snapshot.assets)
        self.phenotype.use(workspace)
        self.gallery.skip_back_faces(not workspace.is_open)
        self.views.submit(partial(_notes_on, workspace), self.setup.show_notes, key="notes")

    def _clear_gallery(self) -> None:
        self.gallery.show_objects((), (), ())
        self._on_show = ()

    def _fill_gallery(
        self,
        original: Individual | None,
        individuals: Sequence[Individual],
        captions: list[str],
    ) -> None:
        genomes = [individual.genome for individual in (original, *individuals) if individual]

        def arrive(surfaces: list[Surface]) -> None:
            self._is_drawn = True
            self.compiler.when_idle(["shapes"])
            self.gallery.show_objects(
                [original, *individuals],
                [None] * (original is None) + surfaces,
                ["original", *captions],
            )

        self._is_drawn = False
        self.views.submit(
            self._foresight.tile_maker(genomes), arrive, key="gallery", label="Drawing"
        )

    def _adjust(self) -> None:
        settings = {
            "variation": self.setup.chosen_variation(),
            "printing": self.phenotype.printing.options(),
            "paint": self.phenotype.brush.paint,
        }
        unit = self.setup.unit.values()

        def adjust(run: Run, progress: Progress) -> None:
            source = cast(BreedRecipe, run.recipe).source.changed(**unit)
            run.adjust(run.recipe.changed(source=source, **settings))

        self.session.command(adjust)

    def _follow_paint(self) -> None:
        if self.session.snapshot and self.desk.stroke != self._stroke:
            self._stroke = self.desk.stroke
            self._adjust()

    def _show_unlikeness(self, tile: int) -> None:
        gallery, snapshot, workspace = self.gallery, self.session.snapshot, self.phenotype.workspace
        if not (snapshot and self._is_drawn and tile < len(gallery.tiles)):
            return
        individual, surface, most = gallery.tiles[tile], gallery.surfaces[tile], tile_faces()
        if individual and surface and (parent := snapshot.parent_of(individual)):
            self.views.submit(
                lambda _: workspace.unlikeness(individual.genome, parent.genome, surface, most),
                lambda shares: gallery.light(tile, surface, shares),
                key="unlikeness",
            )

    def _share_height(self) -> None:
        """The network needs the larger share, as does Print in a low window."""
        page = self.tabs.currentWidget()
        is_low = page is self.phenotype.printing and self.height() < _LOW
        if (needed := is_low or page.isAncestorOf(self.network)) != self._tabs_enlarged:
            self._tabs_enlarged = needed
            self._right.setSizes(sorted(self._right.sizes(), reverse=not needed))

    def _follow_turning(self) -> None:
        self.gallery.keep_turning(self.turn_action.isChecked())
