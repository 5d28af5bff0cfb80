"""Painting on the large view: what is to stay exact, and where alone children are to change."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from engine.shapes.anatomy.regions import COLOURS
from engine.shapes.portrait import CLAY
from engine.shapes.seed import Seed
from engine.shapes.settings import Paint, Source, Stroke
from engine.shapes.solids.collisions import first_hit
from engine.shapes.solids.mesh import Points
from engine.shapes.solids.surface import Surface
from engine.shapes.workspace import Workspace
from explorer.workbench.steering import Steering
from explorer.workbench.worker import Worker
from widgets.common.controls import STRETCH, Actions, action, row, slider, tool_button, widget_of
from widgets.shapes.viewer import Viewer

Use = Literal["keep", "only", "erase"]

TINTS = np.array([CLAY, (84, 140, 240), (60, 205, 150)], np.uint8)
"""For each of `COLOURS`."""
_TOOLS: dict[Use, tuple[str, str, str, str]] = {
    "keep": (
        "Keep exact",
        "K",
        "lock-outline",
        "It stays just as in the original, in every object",
    ),
    "only": ("Change only here", "C", "target", "Children differ from their parents only there"),
    "erase": ("Erase paint", "E", "eraser", "It is as if it had not been painted"),
}
_DABS_APART = 0.4
"""In radii."""


class Brush(QObject):
    changed = Signal()
    """The tool has."""

    def __init__(self, owner: QWidget, viewer: Viewer, steering: Steering, worker: Worker) -> None:
        super().__init__(owner)
        self._viewer, self._steering, self._worker = viewer, steering, worker
        self._workspace, self._is_cramped = Workspace(Seed(None, Source())), False
        self._strokes: tuple[Stroke, ...] = ()
        self._easel: tuple[Surface, Points, NDArray[np.uint8]] | None = None
        self._dabs: list[Points] = []
        self.use: Use | None = None
        self.tools = {
            use: action(owner, name, partial(self._pick, use), f"Ctrl+Shift+{key}", icon, True)
            for use, (name, key, icon, _) in _TOOLS.items()
        }
        for use, tool in self.tools.items():
            tool.setToolTip(f"<p>{tool.toolTip()}. {_TOOLS[use][3]}.</p>")
        self.fittings = action(
            owner, "Keep the bores and the base", self._keep_fittings, icon="nut"
        )
        self.clear = action(
            owner, "Clear the paint", self._clear, icon="format-color-marker-cancel"
        )
        self.actions: Actions = [*self.tools.values(), self.fittings, self.clear]
        self.size = slider("Brush size", 30, 9)
        self.size.setMinimum(3)
        self.size.setToolTip("Brush size")
        self.size.setMaximumWidth(70)
        keep, only, erase = self.tools.values()
        only.setIconText("Only here")
        keep.setIconText("Keep")
        self._extras = widget_of(
            row(*map(tool_button, (erase, self.clear, self.fittings)), self.size)
        )
        self.bar = widget_of(
            row(tool_button(keep, True), tool_button(only, True), self._extras, STRETCH)
        )
        self._extras.hide()
        viewer.brushed.connect(self._brush)
        viewer.lifted.connect(self._lift)

    @property
    def paint(self) -> Paint:
        return Paint(strokes=self._strokes, latest=self._steering.desk.stroke)

    def begin(self, paint: Paint) -> None:
        """On another run."""
        self._strokes, self._steering.desk.stroke = paint.strokes, paint.latest
        self.put_down()

    def use_workspace(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._offer_bar()
        for each in filter(None, self.actions):
            each.setEnabled(workspace.sculpts)
        self.clear.setEnabled(bool(workspace.painted.strokes))

    def make_room(self, is_cramped: bool) -> None:
        """Then its buttons show only while it is in hand. The menu always has them."""
        self._is_cramped = is_cramped
        self._offer_bar()

    def _offer_bar(self) -> None:
        has_room = self.use is not None or not self._is_cramped
        self.bar.setVisible(has_room and self._workspace.sculpts)

    def show_easel(self, surface: Surface, rest: Points, colours: NDArray[np.uint8]) -> None:
        """What the large view now shows."""
        self._easel = surface, rest, colours.copy()
        for dab in self._dabs:
            self._tint(dab)

    def leave_easel(self) -> None:
        self._easel = None

    def put_down(self) -> None:
        if self.use:
            self._pick(self.use)

    def _pick(self, use: Use) -> None:
        self.use, self._dabs = None if use == self.use else use, []
        for name, tool in self.tools.items():
            tool.setChecked(name == self.use)
        self._viewer.has_brush = self.use is not None
        cursor = Qt.CursorShape.CrossCursor if self.use else Qt.CursorShape.ArrowCursor
        self._viewer.plotter.setCursor(cursor)
        self._extras.setVisible(self.use is not None)
        self._offer_bar()
        self.changed.emit()

    @property
    def _radius(self) -> float:
        return self.size.value() / 100

    def _brush(self, line: Points) -> None:
        if self._easel is None:
            return
        surface, rest, _ = self._easel
        face, weights = first_hit(surface.vertices, surface.faces, line)
        if face < 0:
            return
        point, step = weights @ rest[surface.faces[face]], _DABS_APART * self._radius
        last = self._dabs[-1] if self._dabs else np.full(3, np.inf)
        gap = float(np.linalg.norm(point - last))
        if gap < step:
            return
        # A quick stroke is filled in, but not a jump from one limb to another.
        is_near = gap < 4 * self._radius
        for dab in np.linspace(last, point, 1 + int(gap / step))[1:] if is_near else [point]:
            self._dabs.append(dab)
            self._tint(dab)
        self._viewer.retint(TINTS[self._easel[2]])

    def _tint(self, dab: Points) -> None:
        assert self._easel and self.use
        _, rest, colours = self._easel
        away = rest - dab
        colours[np.einsum("ij,ij->i", away, away) < self._radius**2] = COLOURS[self.use]

    def _lift(self, is_click: bool) -> None:
        dabs, self._dabs = self._dabs, []
        if not (dabs and self.use):
            return
        stroke, canvas = Stroke(use=self.use, radius=self._radius), self._workspace.seed.canvas
        if is_click and len(dabs) == 1:
            self._add_later(lambda: canvas.stroke_at(dabs[0], stroke))
        else:
            self._add_later(lambda: stroke.changed(dabs=np.round(dabs, 4).tolist()))

    def _keep_fittings(self) -> None:
        canvas = self._workspace.seed.canvas
        self._add_later(lambda: Stroke(use="keep", patches=canvas.patches.fittings.tolist()))

    def _add_later(self, make: Callable[[], Stroke]) -> None:
        desk = self._steering.desk

        def add(stroke: Stroke) -> None:
            if desk is not self._steering.desk:
                return
            if not (stroke.dabs or stroke.patches or stroke.parts):
                self._steering.say("It has no bores. Click a flat face to keep that.")
                return
            paint = self.paint.adding(stroke)
            self._strokes = paint.strokes
            self._steering.paint(paint.latest)

        self._worker.submit(lambda _: make(), add)

    def _clear(self) -> None:
        self._steering.paint(0)
