"""The large view of the selected object: at once at the gallery's resolution, then sharper."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.cppn.genome import Genome
from engine.progress import Progress
from engine.shapes.nursery import ShapeNursery
from engine.shapes.printability import Printability, inspect, measure
from engine.shapes.settings import ExportOptions
from engine.shapes.surface import Surface, cubes_of
from engine.shapes.workspace import Shape
from explorer.printing import PrintPanel
from explorer.worker import Worker
from widgets.controls import Caption, action, column, label, row, slider, tool_button
from widgets.viewer import Viewer

SHARP_RESOLUTION = 128
_SHARPEN_MILLISECONDS = 250


class _Look(NamedTuple):
    shape: Shape
    surface: Surface
    ghost: Surface | None
    caption: str
    check: Printability | None = None


class BreedPhenotype(QWidget):
    def __init__(self, quick: Worker, slow: Worker) -> None:
        super().__init__()
        self._quick, self._slow = quick, slow
        self._nursery: ShapeNursery | None = None
        self._genome: Genome | None = None
        self._parent: Genome | None = None
        self.look: _Look | None = None
        self.viewer, self.measures, self.printing = Viewer(), Caption(), PrintPanel()
        self.cubes = action(self, "Voxel cubes", self._refresh, "Ctrl+U", "cube-outline", True)
        self.ghost = action(
            self, "Ghost of the original", self._refresh, "Ctrl+H", "ghost-outline", True
        )
        self.cut = slider("Cutting plane", 100)
        self.cut.setToolTip(
            "Cuts the object open. The bands are its field, orange inside and blue outside"
        )
        self.cut.setFixedWidth(90)
        self.cut.valueChanged.connect(self._show_cut)
        self.printing.changed.connect(self._refresh)
        self._sharpener = QTimer(self, singleShot=True, interval=_SHARPEN_MILLISECONDS)
        self._sharpener.timeout.connect(self._sharpen)
        self.setLayout(
            column(self.viewer, row(self.measures, label("Cut", "muted"), self.cut), grows=0)
        )
        self.buttons = [tool_button(self.cubes), tool_button(self.ghost)]

    @property
    def settled(self) -> bool:
        return not self._sharpener.isActive()

    def use(self, nursery: ShapeNursery) -> None:
        if self._nursery is None or nursery.seed is not self._nursery.seed:
            self._quick.cancel("shape")
            self._genome = None
        self._nursery = nursery
        self.ghost.setEnabled(nursery.original is not None)
        self._refresh()

    def show_genome(self, genome: Genome, parent: Genome | None) -> None:
        """With `parent`, that is the ghost."""
        self._genome, self._parent = genome, parent
        self._refresh()

    def _refresh(self) -> None:
        self._slow.cancel("sharpen")
        self._sharpener.stop()
        if self._nursery and self._genome:
            self._order(self._quick, "shape", self._nursery.resolution, None)
            self._sharpener.start()

    def _sharpen(self) -> None:
        if self._quick.has("shape"):
            self._sharpener.start()
        elif self._nursery and self.printing.isVisible():
            self._order(self._slow, "sharpen", self._nursery.resolution, self.printing.options())
        elif (
            self._nursery
            and not self.cubes.isChecked()
            and self._nursery.resolution < SHARP_RESOLUTION
        ):
            self._order(self._slow, "sharpen", SHARP_RESOLUTION, None)

    def _order(
        self, worker: Worker, key: str, resolution: int, printing: ExportOptions | None
    ) -> None:
        nursery, genome, cubes = self._nursery, self._genome, self.cubes.isChecked()
        if nursery is None or genome is None:
            return
        other = self._parent or (nursery.original if self.ghost.isChecked() else None)

        def build(progress: Progress) -> _Look:
            workspace = nursery.workspace
            ghost = workspace.shape(other, nursery.resolution, progress).surface if other else None
            if printing:
                check = inspect(workspace, genome, printing, progress)
                return _Look(check.shape, check.shape.surface, ghost, str(check.measures), check)
            shape = workspace.shape(genome, resolution, progress)
            surface = cubes_of(shape.field) if cubes else shape.surface
            return _Look(
                shape,
                surface,
                ghost,
                str(measure(shape, nursery.seed.millimetres)) if shape.parts else "Empty",
            )

        worker.submit(
            build,
            self._show,
            key=key,
            interrupt=worker is self._slow,
            label="Checking the print" if printing else "",
        )

    def _show(self, look: _Look) -> None:
        self.look = look
        thin: NDArray[np.bool_] | None = look.check.thin if look.check else None
        self.viewer.show_surface(look.surface, thin)
        self.viewer.show_ghost(look.ghost)
        is_rough = len(look.shape.field) < SHARP_RESOLUTION and not look.check
        self.measures.setText("≈ " * is_rough + look.caption)
        self.printing.show_check(look.check)
        self._show_cut()

    def _show_cut(self) -> None:
        self.viewer.show_cut(self.look and self.look.shape.field, self.cut.value() / 100)
