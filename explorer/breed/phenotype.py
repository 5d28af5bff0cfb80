"""The large view of the selected object: at once as in the gallery, then as exported."""

import numpy as np
from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QWidget

from engine.cppn.genome import Genome
from engine.shapes.portrait import CLAY
from engine.shapes.seed import Seed
from engine.shapes.settings import Source
from engine.shapes.workspace import Workspace
from explorer.breed.brush import TINTS, Brush
from explorer.breed.looks import Look, Sitting, large_faces, tile_faces
from explorer.breed.printing import PrintPanel
from explorer.breed.tile_store import TileStore
from explorer.workbench.steering import Steering
from explorer.workbench.worker import Worker
from widgets.common.controls import Caption, action, column, label, slider, tool_button
from widgets.shapes.cubes import ALARM
from widgets.shapes.figure import Tints
from widgets.shapes.viewer import Viewer

_SHARPEN_MILLISECONDS = 250
_OVERHANG = (110, 120, 245)


def _tints_of(look: Look) -> Tints | None:
    """Its paint, or what is wrong with it as a print."""
    if look.easel:
        return TINTS[look.easel[1]]
    if look.check and (look.check.thin.any() or look.check.overhang.any()):
        faults = np.maximum(look.check.overhang, 2 * look.check.thin)
        return np.asarray(np.array([CLAY, _OVERHANG, ALARM], np.uint8)[faults])
    return None


class BreedPhenotype(QWidget):
    def __init__(self, quick: Worker, slow: Worker, steering: Steering) -> None:
        super().__init__()
        self._quick, self._slow, self._breeder = quick, slow, steering.session.worker
        self.workspace = Workspace(Seed(None, Source()))
        self.store = TileStore(self.workspace, tile_faces())
        self._genome: Genome | None = None
        self._parent: Genome | None = None
        self.look: Look | None = None
        self.viewer, self.measures, self.printing = Viewer(), Caption(), PrintPanel()
        self.brush = Brush(self, self.viewer, steering, quick)
        self.brush.changed.connect(self._refresh)
        self.cubes = action(self, "Voxel cubes", self._refresh, "Ctrl+U", "cube-outline", True)
        self.ghost = action(
            self, "Ghost of the original", self._refresh, "Ctrl+H", "ghost-outline", True
        )
        self.cut = slider("Cutting plane", 100)
        self.cut.setToolTip(
            "Cuts the object open. The bands are its field, orange inside and blue outside"
        )
        self.cut.setFixedWidth(64)
        self.cut.valueChanged.connect(self._move_cut)
        self._is_cut = False
        self.printing.changed.connect(self._refresh)
        self._sharpener = QTimer(self, singleShot=True, interval=_SHARPEN_MILLISECONDS)
        self._sharpener.timeout.connect(self._sharpen)
        layout = column(self.viewer, self.measures, self.brush.bar, grows=0)
        layout.setSpacing(2)
        self.setLayout(layout)
        self.buttons = [
            label("Cut", "muted"),
            self.cut,
            *map(tool_button, (self.cubes, self.ghost)),
        ]

    def minimumSizeHint(self) -> QSize:
        """Its column also holds the Print tab, whose controls do not scroll."""
        bar = self.brush.bar.sizeHint().height() * self.brush.bar.isVisibleTo(self)
        height = super().minimumSizeHint().height() - bar  # a low window puts that away
        return QSize(self.printing.minimumSizeHint().width(), height)

    @property
    def settled(self) -> bool:
        return not self._sharpener.isActive()

    def use(self, workspace: Workspace) -> None:
        if workspace.seed.solid is not self.workspace.seed.solid:
            self._quick.cancel("shape")
            self._genome = None
        self.workspace, self.store = workspace, TileStore(workspace, tile_faces())
        self.brush.use_workspace(workspace)
        self.ghost.setEnabled(workspace.original is not None)
        self._refresh()

    def show_genome(self, genome: Genome, parent: Genome | None) -> None:
        """With `parent`, that is the ghost."""
        self._genome, self._parent = genome, parent
        self._refresh()

    def _refresh(self) -> None:
        self._slow.cancel("sharpen")
        self._sharpener.stop()
        if self._genome and self.brush.use:
            self._quick.submit(self._sitting().to_paint, self._show, key="shape", interrupt=False)
        elif self._genome:
            self._quick.submit(self._sitting().quick, self._show, key="shape", interrupt=False)
            self._sharpener.start()

    def _sharpen(self) -> None:
        checking = self.printing.isVisible()
        if not (self._quick.idle and self._breeder.idle):  # the gallery needs the cores first
            self._sharpener.start()
        elif self._genome:
            sitting, text = self._sitting(), "Checking the print" if checking else ""
            work = sitting.checked if checking else sitting.sharp
            self._slow.submit(work, self._show, key="sharpen", label=text)

    def _sitting(self) -> Sitting:
        assert self._genome
        workspace, self._is_cut = self.workspace, self.cut.value() > 0
        ghost = self._parent or (workspace.original if self.ghost.isChecked() else None)
        wishes = self.printing.options(), self.cubes.isChecked(), self._is_cut
        return Sitting(workspace, self._genome, ghost, *wishes, self.store, large_faces())

    def _show(self, look: Look) -> None:
        self.look = look
        self.viewer.show_surface(look.surface, _tints_of(look))
        if look.surface and look.easel:
            self.brush.show_easel(look.surface, *look.easel)
        else:
            self.brush.leave_easel()
        self.viewer.show_ghost(look.ghost)
        self.measures.setText(look.caption)
        self.printing.show_check(look.check)
        self._show_cut()

    def _move_cut(self) -> None:
        if self.cut.value() and not self._is_cut:  # a sculpture has no field until it is cut
            self._refresh()
        self._show_cut()

    def _show_cut(self) -> None:
        shape = self.look and self.look.shape
        field, reach = (shape.field, shape.reach) if shape else (None, 1.0)
        self.viewer.show_cut(field, self.cut.value() / 100, reach)
