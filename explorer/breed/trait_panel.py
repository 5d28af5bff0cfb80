"""The Traits tab: edits the selected object trait by trait, above its network."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.cppn.genome import Genome
from engine.shapes.breeding.traits import Trait, regrouped, traits_of, with_amount
from explorer.workbench.steering import Steering
from widgets.common.controls import column
from widgets.network.graph import NetworkGraph
from widgets.shapes.trait_list import TraitList


class TraitPanel(QWidget):
    pointed = Signal(object)

    def __init__(self, steering: Steering) -> None:
        super().__init__()
        self._steering = steering
        self._shown: Genome | None = None
        self.list, self.graph = TraitList(), NetworkGraph()
        self.graph.setAccessibleName("Network of the traits")
        self.graph.hides_unlinked = True
        self.graph.setEnabled(False)
        layout = column(self.list, self.graph, margin=6)
        layout.setStretch(0, 4)
        layout.setStretch(1, 3)
        self.setLayout(layout)
        self.list.moved.connect(self._move)
        self.list.settled.connect(steering.settle)
        self.list.pinned.connect(self._pin)
        self.list.removed.connect(self._remove)
        self.list.pointed.connect(self.graph.light)
        self.list.pointed.connect(self.pointed)
        steering.changed.connect(self._refresh)

    def showEvent(self, event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        desk = self._steering.desk
        if desk.genome and desk.selected and desk.genome != self._shown and self.isVisible():
            self._shown = desk.genome
            self.list.show_traits(traits_of(desk.genome, desk.selected.genome))
        is_dragged = any(row.slider.isSliderDown() for row in self.list.rows)
        if self._shown != self.graph.genome and not is_dragged:  # the object needs the time
            self.graph.show_genome(self._shown)

    def _move(self, trait: Trait, amount: float) -> None:
        if genome := self._steering.desk.genome:
            self._steering.edit(with_amount(genome, trait.group, amount))

    def _pin(self, trait: Trait) -> None:
        if genome := self._steering.desk.genome:
            group = trait.group._replace(pinned=not trait.group.pinned)
            self._steering.replace_with(regrouped(genome, group))

    def _remove(self, trait: Trait) -> None:
        if genome := self._steering.desk.genome:
            self._steering.replace_with(genome.without(set(trait.group.nodes)))
