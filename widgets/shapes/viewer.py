"""The large 3D view of one object, or of one frame of a 3D automaton."""

import numpy as np
import pyvista as pv
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from vtkmodules.vtkCommonDataModel import vtkPlane

from engine.shapes.portrait import CLAY, SEED_BLUE
from engine.shapes.solids.mesh import Field
from engine.shapes.solids.surface import Surface
from widgets.shapes.cubes import Cubes
from widgets.shapes.figure import Tints
from widgets.shapes.scene import Scene


class Viewer(Scene):
    stabbed = Signal(object, object)
    """The two ends of a line of sight, in cells, as the right button is dragged over them."""

    brushed = Signal(object)
    """Such a line in the workspace, as the brush is dragged."""
    lifted = Signal(bool)
    """The brush has been, and whether that was only a click."""

    def __init__(self) -> None:
        super().__init__("3D view")
        self.has_brush = False
        self._brush_start: QPointF | None = None
        self._body, self._ghost = self.add_figure(0, CLAY), self.add_figure(0, SEED_BLUE, 0.25)
        self._section = self.add_figure(0, CLAY)
        self._section.actors[0].prop.lighting = False
        self.can_stab = self.is_stabbing = False
        self._side = 2
        self.restyle()

    def show_surface(
        self, surface: Surface | None, tints: Tints | None = None, reframe: bool = True
    ) -> None:
        self._body.show(surface, tints)
        if surface and reframe:
            self.frame(0, *surface.framing())
        self.redraw()

    def retint(self, tints: Tints) -> None:
        self._body.retint(tints)
        self.redraw()

    def show_ghost(self, surface: Surface | None) -> None:
        self._ghost.show(surface and surface._replace(paint=None))
        self.redraw()

    def show_cut(self, field: Field | None, share: float, reach: float = 1.0) -> None:
        """Cut away the nearest `share` along y, and show the field on the cut in contour bands.

        The field runs `reach` from the centre.
        """
        plane = None
        self._section.show(None)
        if field is not None and share > 0:
            size, depths = len(field), np.flatnonzero((field > 0).any(axis=(0, 2)))
            layer = int(np.interp(share, (0, 1), depths[[0, -1]])) if len(depths) else 0
            y, values = reach * (layer * 2 / (size - 1) - 1), field[:, layer].T.ravel()
            plane = vtkPlane()
            plane.SetOrigin(0, y, 0)
            plane.SetNormal(0, 1, 0)
            bands = 0.8 + 0.2 * np.cos(values * 4 * np.pi)[:, None]
            solid = np.column_stack([bands * CLAY, np.full(len(values), 255)])
            haze = (bands[:, 0] - 0.5) * 260 * np.exp(np.minimum(values, 0))
            air = np.column_stack([np.broadcast_to(SEED_BLUE, (len(values), 3)), haze])
            sheet = pv.ImageData(
                dimensions=(size, 1, size),
                spacing=[2 * reach / (size - 1)] * 3,
                origin=(-reach, y, -reach),
            )
            self._section.show_data(sheet, np.where(values[:, None] > 0, solid, air))
        for figure in (self._body, self._ghost):
            figure.clip(plane)
        self.redraw()

    def show_cubes(self, cubes: Cubes) -> None:
        """Those that are missing are a ghost."""
        side = self._side = cubes.side
        self._body.show(cubes.body, cubes.tints)
        extent = np.array(cubes.shape[::-1]) / (side - 1)
        self.frame(0, extent + 1 / (side - 1) - 1, float(np.linalg.norm(extent)))
        for figure in (self._body, self._ghost):
            figure.skip_back_faces(True)
        # A ghost of one colour blends alike in any order, and sorting it is slow in software.
        self.renderers[0].SetUseOIT(False)
        self.show_ghost(cubes.missing)

    def _brush(self, event: QMouseEvent) -> bool:
        """The left button paints, and the others still turn."""
        position, start = event.position(), self._brush_start
        if event.buttons() == Qt.MouseButton.LeftButton:
            self._brush_start = start or position
            self.brushed.emit(self.line_of_sight(position))
            return True
        if start is not None:
            self._brush_start = None
            self.lifted.emit((position - start).manhattanLength() < 5)
        return start is not None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            if self.has_brush and self._brush(event):
                return True
            self.is_stabbing = self.can_stab and event.buttons() == Qt.MouseButton.RightButton
            if self.is_stabbing:
                ends = self.line_of_sight(event.position())
                self.stabbed.emit(*((ends + 1) * (self._side - 1) / 2 - 1)[:, ::-1])
                return True
        return super().eventFilter(watched, event)
