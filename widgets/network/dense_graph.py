"""A rule with thousands of links: each chemical's inputs as one, and only the strongest links."""

from collections import defaultdict

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from engine.automata.chemicals import CHEMICALS, senses_of
from engine.cppn.blending import Difference
from engine.cppn.genome import LINK_GENE, Genome, Link
from engine.cppn.silencing import silent_sources
from widgets.common.theme import colours, faded
from widgets.network.graph import NO_CHANGES, Gene, NetworkGraph, glyph

STRONGEST = 30
"""Of the links into the hidden nodes, and again of those out. All of one node's, if in focus."""


class DenseGraph(NetworkGraph):
    """A click or Delete silences a node or a chemical, and the right button picks it to edit."""

    silence_toggled = Signal(object)
    """The ids whose links are to be disabled, or enabled again."""

    def show_genome(self, genome: Genome | None, parent: Genome | None = None) -> None:
        if genome and genome != self.genome:
            self._nodes = {node.id: node for node in genome.nodes}
            self._all_links = np.frombuffer(genome.link_genes, LINK_GENE)
            self._vestigial = silent_sources(genome)
            self._lay_out(genome)
        self.genome, self.changes = genome, NO_CHANGES
        if genome and parent:
            # Learning changes every number, so only the nodes that came and went are news.
            earlier = {node.id for node in parent.nodes}
            self.changes = Difference(
                {*self._nodes.keys() - earlier}, set(), {*earlier - {*self._nodes}}
            )
        if genome:
            self._hovered = self._hovered if self._hovered in self._places else None
            self._choose_links()
        if self.selected not in self._genes():
            self.selected = None
        self.update()

    def select(self, gene: Gene | None) -> None:
        if isinstance(gene, int) and gene < 0:  # a slope or a surround has its chemical's dot
            gene = self._sources_of(gene)[0]
        super().select(gene)
        self._choose_links()

    def _lay_out(self, genome: Genome) -> None:
        hidden = list(self._nodes)[len(genome.outputs) :]
        columns = max(1, -(-len(hidden) // CHEMICALS))
        self._places = {
            node: (0.3 + 0.4 * (n // CHEMICALS + 0.5) / columns, (n % CHEMICALS + 0.5) / CHEMICALS)
            for n, node in enumerate(hidden)
        }
        for chemical in range(CHEMICALS):
            height = (chemical + 0.5) / CHEMICALS
            self._places |= dict.fromkeys(senses_of(genome, chemical), (0.0, height))
            self._places[chemical] = (1.0, height)
        self._columns, self._rows = int(columns / 0.4) + 1, CHEMICALS

    def _genes(self) -> list[Gene]:
        return [
            gene for gene in super()._genes() if not isinstance(gene, int) or gene >= -CHEMICALS
        ]

    def _choose_links(self) -> None:
        if self.genome is None:
            return
        links, focus = self._all_links, self._hovered if self.selected is None else self.selected
        strength = np.abs(links["weight"]) * links["enabled"]
        if isinstance(focus, int):
            ends = self._sources_of(focus) if focus < 0 else [focus]
            strength *= np.isin(links["source"], ends) | (links["target"] == focus)
        elif self.selected is not None and focus in self._links:
            strength *= [ends in self._links for ends in links[["source", "target"]].tolist()]
        is_out = links["source"] >= 0
        picks = [np.argsort(-strength * side)[:STRONGEST] for side in (is_out, ~is_out)]
        shown = np.concatenate(picks)
        kept = links[shown[strength[shown] > 0]]
        if isinstance(self.selected, tuple):
            is_it = (links["source"] == self.selected[0]) & (links["target"] == self.selected[1])
            kept = np.concatenate([kept, links[is_it]])
        self._links = {(s, t): Link(s, t, weight, on) for t, s, weight, on in kept.tolist()}

    def _sources_of(self, node: int) -> list[int]:
        """A chemical's input and its output stand for the same thing."""
        assert self.genome
        chemical = (-1 - node) % CHEMICALS if node < 0 else node
        return list(senses_of(self.genome, chemical)) if chemical < CHEMICALS else [node]

    def _names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        assert self.genome
        return self.genome.outputs, self.genome.outputs

    def _along_links(self) -> np.ndarray:
        return np.array([[0.0, 0.0], [1.0, 1.0]])

    def _draw(self, painter: QPainter, points: dict[int, QPointF], radius: float) -> None:
        """In few calls, as each hands the GIL to the search."""
        assert self.genome
        c, bundles = colours(), defaultdict[tuple[bool, bool], list[QLineF]](list)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for rank, link in enumerate(self._links.values()):
            line = QLineF(points[link.source], points[link.target])
            bundles[link.weight > 0, rank % STRONGEST < STRONGEST // 3].append(line)
        for (is_positive, is_strong), lines in bundles.items():
            painter.setPen(
                QPen(faded(c.positive if is_positive else c.negative, 0.4 + 0.5 * is_strong), 1)
            )
            painter.drawLines(lines)
        for gene in (self._hovered, self.selected):
            if isinstance(gene, tuple):
                painter.setPen(QPen(QColor(c.text), 2))
                painter.drawLine(points[gene[0]], points[gene[1]])
        nodes = [node for node in points if node >= -CHEMICALS]
        marked = {*self.changes.added, self._hovered, self.selected}
        for node in marked.intersection(nodes):
            assert isinstance(node, int)
            _dots(painter, [points[node]], self._emphasis(node) or c.text, radius + 2.5)
        _dots(painter, [points[node] for node in nodes if node >= 0], c.line, radius)
        _dots(painter, [points[node] for node in nodes if node < 0], c.muted, min(radius, 4.5))
        painter.setPen(QPen(QColor(c.text), 1))
        painter.drawLines(self._glyphs(points, 0.62 * radius))
        painter.setPen(QPen(QColor(c.wrong), 2))
        for node in nodes:
            if self._sources_of(node)[0] in self._vestigial:
                for arm in (QPointF(radius, radius), QPointF(radius, -radius)):
                    painter.drawLine(points[node] - arm, points[node] + arm)
        painter.setPen(QColor(c.muted))
        middle, sides = Qt.AlignmentFlag.AlignVCenter, Qt.AlignmentFlag
        for chemical, name in enumerate(self.genome.outputs):
            left, right = points[-1 - chemical], points[chemical]
            painter.drawText(
                QRectF(left.x() - 308, left.y() - 10, 300, 20), sides.AlignRight | middle, name
            )
            painter.drawText(QRectF(right.x() + radius + 4, right.y() - 10, 300, 20), middle, name)

    def _glyphs(self, points: dict[int, QPointF], size: float) -> list[QLineF]:
        ends = [
            np.array(points[node.id].toTuple())
            + size * glyph(node.activation)[:: 6 if size < 8 else 1]
            for node in self._nodes.values()
        ]
        pairs = np.concatenate([np.hstack([each[:-1], each[1:]]) for each in ends])
        return [QLineF(*pair) for pair in pairs.tolist()]

    def describe(self, gene: Gene) -> str:
        assert self.genome
        if isinstance(gene, tuple):
            return super().describe(gene)
        verb = "bring it back" if self._sources_of(gene)[0] in self._vestigial else "silence it"
        if gene < 0:
            return f"{self.genome.name_of(gene)}, with its slopes and surround. Click to {verb}."
        node = self._nodes[gene]
        return (
            f"{self.genome.name_of(gene)}: {node.activation}. Click to {verb}; right-click to edit."
        )

    def _hover(self, gene: Gene | None) -> None:
        was_on_node = isinstance(self._hovered, int)
        super()._hover(gene)
        if isinstance(gene, int) or was_on_node:
            self._hovered = gene if isinstance(gene, int) else None
            self._choose_links()

    def _click(self, gene: Gene | None, event: QMouseEvent) -> None:
        if isinstance(gene, int) and event.button() == Qt.MouseButton.LeftButton:
            self.silence_toggled.emit(self._sources_of(gene))
        else:
            self.select(gene)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and isinstance(
            self.selected, int
        ):
            self.silence_toggled.emit(self._sources_of(self.selected))
        else:
            super().keyPressEvent(event)


def _dots(painter: QPainter, centres: list[QPointF], colour: str | QColor, radius: float) -> None:
    painter.setPen(QPen(QColor(colour), 2 * radius, c=Qt.PenCapStyle.RoundCap))
    painter.drawPoints(centres)
