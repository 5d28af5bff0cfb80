"""What the 3D gallery and the 3D viewer share: one plotter, its lights, and turning it by hand."""

import numpy as np
import pyvista as pv
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QObject, QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QMouseEvent, QRegion, QWheelEvent
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor

from engine.shapes.portrait import AZIMUTH, ELEVATION, view_axes
from widgets.common.focus import FocusRing
from widgets.common.keys import direction_of, is_shifted, zoom_of
from widgets.common.opengl import opengl
from widgets.common.theme import colours
from widgets.shapes.figure import Figure, Uploaded

_VIEW_ANGLE = 18.0
_LIGHTS = (((-0.45, 0.6, 0.66), 0.82), ((0.75, -0.1, 0.65), 0.25), ((0.3, 0.5, -0.8), 0.35))


class Scene(QWidget):
    """Dragging or Shift+arrows turn every viewport together; the wheel, + and − zoom."""

    turned = Signal(float, float)
    """The azimuth and the elevation, after a person has turned it."""

    def __init__(self, name: str, shape: tuple[int, int] = (1, 1)) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._ring = FocusRing(self)
        self._awaits_mapping, self._uploaded = False, Uploaded()
        self.setMinimumSize(120, 24)
        # Multisampling triples the frame time in software.
        samples = 4 if opengl() == "hardware" else 0
        self.plotter = QtInteractor(
            self,
            shape=shape,
            border=False,
            lighting="none",
            auto_update=False,
            multi_samples=samples,
        )
        self.plotter.setAcceptDrops(False)
        self.plotter.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plotter.installEventFilter(self)
        self.plotter.setMouseTracking(True)
        self.setSizePolicy(self.plotter.sizePolicy())
        # As a window of its own, it spares the main one from being recreated for OpenGL and then
        # drawn through it, which in software costs 20 ms for every repaint of anything.
        # This must follow the plotter, or the window is made without OpenGL.
        self.setAttribute(Qt.WidgetAttribute.WA_DontCreateNativeAncestors)
        self.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
        self.renderers = list(self.plotter.renderers)
        for renderer in self.renderers:
            renderer.camera.view_angle = _VIEW_ANGLE
            for position, intensity in _LIGHTS:
                renderer.add_light(
                    pv.Light(position=position, light_type="camera light", intensity=intensity)
                )
        self.azimuth, self._elevation, self.zoom = AZIMUTH, ELEVATION, 1.0
        self._framings = [(np.zeros(3), 1.0)] * len(self.renderers)
        self._pressed_at = self._dragged_to = QPointF()

    def add_figure(self, viewport: int, colour: object, opacity: float = 1.0) -> Figure:
        return Figure(self.renderers[viewport], self._uploaded, colour, opacity)

    def frame(self, viewport: int, centre: NDArray[np.float64], radius: float) -> None:
        self._framings[viewport] = (centre, radius)

    def turn(self, across: float, down: float = 0.0) -> None:
        self.azimuth = (self.azimuth + across) % 360
        self._elevation = min(max(self._elevation + down, -89.0), 89.0)
        self.redraw()

    def look_from(self, azimuth: float, elevation: float) -> None:
        self.azimuth, self._elevation = azimuth, elevation
        self.redraw()

    def _turn_by_hand(self, across: float, down: float) -> None:
        self.turn(across, down)
        self.turned.emit(self.azimuth, self._elevation)

    def redraw(self) -> None:
        _, up, eye = view_axes(self.azimuth, self._elevation)
        for renderer, (centre, radius) in zip(self.renderers, self._framings, strict=True):
            left, bottom, right, top = renderer.GetViewport()
            narrow = min(
                1.0, (right - left) * self.width() / max(1.0, (top - bottom) * self.height())
            )
            distance = (
                1.04 * radius / np.sin(np.radians(_VIEW_ANGLE / 2)) / self.zoom / max(narrow, 0.1)
            )
            camera = renderer.GetActiveCamera()
            camera.SetFocalPoint(*centre)
            camera.SetPosition(*(centre + distance * eye))
            camera.SetViewUp(*up)
            camera.SetClippingRange(max(0.02, distance - 3), distance + 3)
        self.plotter.update()

    def line_of_sight(self, position: QPointF) -> NDArray[np.float64]:
        """The nearest and the farthest point that the first viewport shows there."""
        renderer, ends = self.renderers[0], []
        width, height = renderer.GetSize()
        x, y = position.x() / self.width() * width, (1 - position.y() / self.height()) * height
        for depth in (0.0, 1.0):
            renderer.SetDisplayPoint(x, y, depth)
            renderer.DisplayToWorld()
            ends.append(renderer.GetWorldPoint()[:3])
        return np.array(ends)

    def clicked(self, event: QMouseEvent) -> None:
        """A press and release without a drag."""

    def restyle(self) -> None:
        self.plotter.set_background(colours().panel)
        self.redraw()

    def release(self) -> None:
        """Must come before the window closes, or real GPUs crash at exit."""
        self.plotter.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isEnabled():
            self.restyle()

    def showEvent(self, event: object) -> None:
        self._awaits_mapping = QGuiApplication.platformName().startswith("wayland")

    def _map_after_this_frame(self) -> None:
        """On Wayland this window is a subsurface, made anew each time it is shown. Its first frame
        follows the main window's, and Weston leaves a black hole until that has another."""
        self._awaits_mapping = False
        QTimer.singleShot(0, self, lambda: self.window().update(0, 0, 1, 1))

    def sizeHint(self) -> QSize:
        return QSize(self.plotter.sizeHint())

    def resizeEvent(self, event: object) -> None:
        # Qt never repaints a split pixel at this window's edge, and multiples of 4 split none.
        unit = 4 if self.devicePixelRatioF() % 1 else 1
        shown = self.rect().adjusted(0, 0, -(self.width() % unit), -(self.height() % unit))
        self.setMask(QRegion() if shown == self.rect() else QRegion(shown))
        self._ring.setGeometry(shown)
        self.plotter.setGeometry(shown)
        self.redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (direction := direction_of(event)) and is_shifted(event):
            self._turn_by_hand(15 * direction[0], 10 * direction[1])
        elif factor := zoom_of(event):
            self._zoom_by(factor)
        else:
            event.ignore()

    def _zoom_by(self, factor: float) -> None:
        self.zoom = min(max(self.zoom * factor, 0.6), 6.0)
        self.redraw()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """VTK's own interaction never sees the mouse."""
        if self._awaits_mapping and event.type() == QEvent.Type.Paint:
            self._map_after_this_frame()
        if isinstance(event, QWheelEvent):
            self._zoom_by(1.001 ** event.angleDelta().y())
            return True
        if not isinstance(event, QMouseEvent):
            return False
        if event.type() == QEvent.Type.MouseButtonRelease:
            if (event.position() - self._pressed_at).manhattanLength() < 5:
                self.clicked(event)
        elif event.type() != QEvent.Type.MouseMove:
            self._pressed_at = self._dragged_to = event.position()
            self.setFocus()
        elif event.buttons() != Qt.MouseButton.NoButton:
            move, self._dragged_to = event.position() - self._dragged_to, event.position()
            self._turn_by_hand(-0.5 * move.x(), 0.5 * move.y())
        return True
