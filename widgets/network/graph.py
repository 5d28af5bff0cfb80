"""A CPPN as a layered graph, with zoom, pan, details on hover, and a selection."""

import html
import math
from collections.abc import Set
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QBuffer, QLineF, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from engine.cppn.blending import Difference, difference
from engine.cppn.genome import ACTIVATION_CODES, Genome, Link
from widgets.common.focus import FocusRing
from widgets.common.keys import direction_of, moved_by, zoom_of
from widgets.common.theme import colours, faded, state_colours
from widgets.network.layout import Slot, hidden_slots, positions

Gene = int | tuple[int, int]
"""A node's id, or a link's source and target."""

NO_CHANGES = Difference(set(), set(), set())
_LINK_SAMPLES = np.linspace(0, 1, 24)[:, None]


@cache
def glyph(activation: str) -> NDArray[np.float64]:
    """Points along the function's curve, within ±1."""
    from engine.cppn.activations import curve  # numba is slow to import

    xs = np.linspace(-1, 1, 25)
    span = {"sin": 4.7, "sigmoid": 6.0, "gauss": 3.5, "tanh": 3.0}.get(activation, 2.0)
    ys = np.clip(
        curve(ACTIVATION_CODES[activation], (xs * span).tolist()),
        -4,
        8 if activation != "inv" else 4,
    )
    ys = 1.3 * (0.5 - (ys - ys.min()) / np.ptp(ys))
    return np.column_stack([xs, ys])


@cache
def _glyph(activation: str) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in glyph(activation).tolist()])


class NetworkGraph(QWidget):
    picked = Signal(object)
    """A `Gene`, or None."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Network")
        self.setMouseTracking(True)
        FocusRing(self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 40)
        self.genome: Genome | None = None
        self.selected: Gene | None = None
        self.changes = NO_CHANGES
        self._slots: dict[int, Slot] = {}
        self._links: dict[tuple[int, int], Link] = {}
        self._hovered: Gene | None = None
        self.hides_unlinked = False
        """Inputs and outputs, so that a small graph has room for those that count."""
        self.lit: Set[int] = frozenset()
        self._zoom, self._pan = 1.0, QPointF()
        self._pressed_at = self._dragged_to = QPointF()

    def show_genome(self, genome: Genome | None, parent: Genome | None = None) -> None:
        """With `parent`, the differences from it are highlighted."""
        self.changes = difference(parent, genome) if parent and genome else NO_CHANGES
        if genome and genome != self.genome:
            self._slots = hidden_slots(genome, self._slots)
            self._places, self._columns, self._rows = positions(
                genome, self._slots, self.hides_unlinked
            )
            self._nodes = {node.id: node for node in genome.nodes}
            self._links = {link[:2]: link for link in genome.links}
            self._vestigial = genome.vestigial_nodes()
            self._hovered = None
        self.genome = genome
        if self.selected not in self._genes():
            self.selected = None
        self.update()

    def _genes(self) -> list[Gene]:
        if not self.genome:
            return []
        return [*sorted(self._places, key=self._places.__getitem__), *self._links]

    def select(self, gene: Gene | None) -> None:
        self.selected = gene
        self.picked.emit(gene)
        self.update()

    def light(self, nodes: Set[int]) -> None:
        """Those nodes and their links stand out, and the rest fade."""
        self.lit = nodes
        self.update()

    def reset_view(self) -> None:
        self._zoom, self._pan = 1.0, QPointF()
        self.update()

    def as_svg(self) -> bytes:
        page, generator, buffer = QRect(0, 0, 900, 560), QSvgGenerator(), QBuffer()
        generator.setOutputDevice(buffer)
        generator.setViewBox(page)
        generator.setTitle("CPPN")
        with QPainter(generator) as painter:
            painter.setFont(self.font())
            painter.fillRect(page, QColor(colours().panel))
            self._draw(
                painter, *self._geometry(QRectF(page).adjusted(10, 10, -10, -10), 1.0, QPointF())
            )
        return bytes(buffer.data().data())

    def centre_of(self, gene: Gene) -> QPointF:
        points = self._on_screen()[0]
        return points[gene] if isinstance(gene, int) else (points[gene[0]] + points[gene[1]]) / 2

    def _names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Those down the left, and those down the right."""
        assert self.genome
        ends = [node for node in self._places if node < len(self.genome.outputs)]
        inputs = tuple(self.genome.name_of(node) for node in ends if node < 0)
        return inputs or ("",), tuple(self.genome.name_of(node) for node in ends if node >= 0) or (
            "",
        )

    def _along_links(self) -> NDArray[np.float64]:
        """Points of the Bézier of `_curve`, as shares of the way across and down."""
        t = _LINK_SAMPLES
        return np.hstack([1.5 * t * (1 - t) + t**3, t * t * (3 - 2 * t)])

    def _on_screen(self) -> tuple[dict[int, QPointF], float]:
        return self._geometry(QRectF(self.rect()), self._zoom, self._pan)

    def _geometry(
        self, page: QRectF, zoom: float, pan: QPointF
    ) -> tuple[dict[int, QPointF], float]:
        """Each node's centre, and the nodes' radius."""
        left, right = (
            min(130, max(map(self.fontMetrics().horizontalAdvance, names)))
            for names in self._names()
        )
        box = page.adjusted(left + 14, 2, -right - 24, -2)
        radius = min(
            17.0, 0.44 * zoom * min(box.width() / self._columns, box.height() / self._rows)
        )
        origin = box.topLeft() * zoom + pan
        width, height = box.width() * zoom, box.height() * zoom
        return {
            n: origin + QPointF(x * width, y * height) for n, (x, y) in self._places.items()
        }, max(2.5, radius)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.genome:
            with QPainter(self) as painter:
                # The names shrink rather than overlap.
                font, rows = self.font(), max(map(len, self._names()))
                share = self._zoom * self.height() / rows / self.fontMetrics().capHeight() / 1.5
                font.setPointSizeF(font.pointSizeF() * min(1.0, share))
                painter.setFont(font)
                self._draw(painter, *self._on_screen())

    def _draw(self, painter: QPainter, points: dict[int, QPointF], radius: float) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        lost = QPen(QColor(colours().wrong), 1, Qt.PenStyle.DotLine)
        for gene in self.changes.removed:
            if isinstance(gene, tuple) and all(end in points for end in gene):
                painter.strokePath(_curve(points[gene[0]], points[gene[1]]), lost)
        for link in self._links.values():
            self._draw_link(painter, link, _curve(points[link.source], points[link.target]))
        for node, centre in points.items():
            self._draw_node(painter, node, centre, radius)

    def _emphasis(self, gene: Gene) -> QColor | None:
        c = colours()
        if gene in (self.selected, self._hovered):
            return faded(c.text, 0.9 if gene == self.selected else 0.5)
        if not self.lit.isdisjoint(gene if isinstance(gene, tuple) else [gene]):
            return faded(c.changed, 0.9)
        if gene in self.changes.added:
            return faded(c.chosen, 0.9)
        return faded(c.changed, 0.8) if gene in self.changes.changed else None

    def _draw_link(self, painter: QPainter, link: Link, path: QPainterPath) -> None:
        c, strength = colours(), math.tanh(abs(link.weight) / 2.5)
        width, opacity = 0.8 + 2.6 * strength, 0.35 + 0.55 * strength
        if emphasis := self._emphasis(link[:2]):
            painter.strokePath(path, QPen(emphasis, width + 2.5))
        elif (
            any(self.changes)
            or self.lit
            or link.target in self._vestigial
            or (isinstance(self._hovered, int) and self._hovered not in link[:2])
        ):
            opacity = 0.14
        if not link.enabled:
            painter.strokePath(
                path, QPen(faded(c.muted, min(opacity, 0.6)), 1, Qt.PenStyle.DashLine)
            )
        else:
            # In a thicket, hairlines are clearer and many times faster to draw.
            width = 1.0 if len(self._links) > 90 * self._zoom else width
            painter.strokePath(
                path, QPen(faded(c.positive if link.weight > 0 else c.negative, opacity), width)
            )

    def _draw_node(self, painter: QPainter, node: int, centre: QPointF, radius: float) -> None:
        assert self.genome
        c, emphasis, dim = colours(), self._emphasis(node), node in self._vestigial
        painter.setPen(
            QPen(emphasis, 3) if emphasis else QPen(QColor(c.line if dim else c.muted), 1.2)
        )
        painter.setBrush(QColor(c.muted if node < 0 else c.panel if dim else c.raised))
        size = min(radius, 4.5) if node < 0 else radius
        painter.drawEllipse(centre, size, size)
        if node >= 0 and radius > 5:
            painter.save()
            painter.translate(centre)
            painter.scale(radius * 0.66, radius * 0.66)
            painter.setPen(QPen(faded(c.text, 0.3 if dim else 1), 0.15))
            painter.drawPolyline(_glyph(self._nodes[node].activation))
            painter.restore()
        if radius > 9 and self.genome.name_of(node) == f"state {node}":
            painter.setPen(QColor(c.muted))
            painter.setBrush(state_colours()[node])
            painter.drawRect(QRectF(centre.x() + radius + 4, centre.y() + 8, 24, 5))
        if node < len(self.genome.outputs):
            painter.setPen(QColor(c.text if node >= 0 else c.muted))
            side = Qt.AlignmentFlag.AlignRight if node < 0 else Qt.AlignmentFlag.AlignLeft
            left = centre.x() - 308 if node < 0 else centre.x() + radius + 4
            painter.drawText(
                QRectF(left, centre.y() - 10, 300, 20),
                side | Qt.AlignmentFlag.AlignVCenter,
                self.genome.name_of(node),
            )

    def describe(self, gene: Gene) -> str:
        assert self.genome
        name = self.genome.name_of
        if isinstance(gene, tuple):
            link = self._links[gene]
            return f"{name(link.source)} → {name(link.target)}: weight {link.weight:.4g}" + (
                "" if link.enabled else " (disabled)"
            )
        if gene < 0:
            return f"{name(gene)}: an input"
        node = self._nodes[gene]
        formula = f"{name(gene)} = {node.activation}({node.bias:.4g} + {node.response:.4g} × sum)"
        return formula + (" (vestigial: it reaches no output)" if gene in self._vestigial else "")

    def _gene_at(self, position: QPointF) -> Gene | None:
        if not self.genome:
            return None
        points, radius = self._on_screen()
        node = min(points, key=lambda n: (points[n] - position).manhattanLength())
        if QLineF(points[node], position).length() <= radius + 2:
            return node
        if not self._links:
            return None
        ends = np.array([[(points[n].x(), points[n].y()) for n in link] for link in self._links])
        along = self._along_links()
        samples = ends[:, :1] + along * (ends[:, 1:] - ends[:, :1]) - (position.x(), position.y())
        steps = np.diff(samples, axis=1)
        share = (-(samples[:, :-1] * steps).sum(-1) / ((steps**2).sum(-1) + 1e-9)).clip(0, 1)
        distances = np.linalg.norm(samples[:, :-1] + share[..., None] * steps, axis=-1).min(axis=1)
        return list(self._links)[distances.argmin()] if distances.min() < 5 else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._dragged_to = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() != Qt.MouseButton.NoButton:
            self._pan += event.position() - self._dragged_to
            self._dragged_to = event.position()
            self.update()
        elif (gene := self._gene_at(event.position())) != self._hovered:
            text = "" if gene is None else f"<nobr>{html.escape(self.describe(gene))}</nobr>"
            self._hover(gene)
            QToolTip.showText(event.globalPosition().toPoint(), text, self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (event.position() - self._pressed_at).manhattanLength() < 4:
            self._click(self._gene_at(event.position()), event)

    def _click(self, gene: Gene | None, event: QMouseEvent) -> None:
        self.select(gene)

    def _hover(self, gene: Gene | None) -> None:
        self._hovered = gene
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_view()

    def leaveEvent(self, event: object) -> None:
        self._hover(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom_about(event.position(), 1.0015 ** event.angleDelta().y())

    def _zoom_about(self, point: QPointF, factor: float) -> None:
        zoom = min(max(self._zoom * factor, 1.0), 12.0)
        self._pan = point - (point - self._pan) * (zoom / self._zoom) if zoom > 1 else QPointF()
        self._zoom = zoom
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (gene := self._gene_after(event)) is not None:
            self.select(gene)
            if not QRectF(self.rect()).contains(centre := self.centre_of(gene)):
                self._pan += QRectF(self.rect()).center() - centre
        elif factor := zoom_of(event):
            middle = QRectF(self.rect()).center()
            focus = middle if self.selected is None else self.centre_of(self.selected)
            self._zoom_about(focus, factor)
        else:
            event.ignore()

    def _gene_after(self, event: QKeyEvent) -> Gene | None:
        """Left and right follow the links, heaviest first; up and down go through every gene."""
        gene, (across, _) = self.selected, direction_of(event) or (0, 0)
        if across and isinstance(gene, tuple):
            return gene[across > 0]
        if across and gene is not None:
            onward = [ends for ends in self._links if ends[across < 0] == gene]
            return max(onward, key=lambda ends: abs(self._links[ends].weight), default=gene)
        genes = self._genes()
        index = moved_by(event, -1 if gene is None else genes.index(gene), 1, len(genes))
        return None if index is None else genes[index]


def _curve(start: QPointF, end: QPointF) -> QPainterPath:
    path, middle = QPainterPath(start), (start.x() + end.x()) / 2
    path.cubicTo(middle, start.y(), middle, end.y(), end.x(), end.y())
    return path
