"""The network of the selected individual, and the controls that edit it."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.automata.chemicals import is_chemical
from engine.cppn.genome import Genome
from engine.cppn.silencing import with_silence_toggled
from explorer.workbench.steering import Steering
from widgets.common.controls import Caption, action, column, push_button, row, tool_button
from widgets.network.dense_graph import DenseGraph
from widgets.network.gene_editor import GeneEditor
from widgets.network.graph import NetworkGraph

_GAP = 2


class NetworkPanel(QWidget):
    genome_changed = Signal(object, object)
    """The genome on show, and the one that it is compared with, if any."""
    node_picked = Signal()

    def __init__(self, steering: Steering) -> None:
        super().__init__()
        self._steering = steering
        self._shown: tuple[Genome | None, Genome | None] = (None, None)
        self.editor, self._caption = GeneEditor(), Caption()
        self._whole, self._dense = NetworkGraph(), DenseGraph()
        self._dense.hide()
        self.graph = self._whole
        """The one that is on show."""
        self.compare = action(
            self, "Compare with parent", self._refresh, "Ctrl+K", "compare-horizontal", True
        )
        self.compare.setToolTip(
            f"{self.compare.toolTip()}: new genes green, changed violet, lost dotted red"
        )
        self.prune = action(self, "Prune vestigial structure", self._prune, icon="content-cut")
        self.revert = action(self, "Discard the edits", self._revert, icon="backup-restore")
        self.admit = action(
            self, "Add the edit to the population", steering.admit_edit, "Ctrl+Return"
        )
        self.fit = action(self, "Fit the network in view", lambda: self.graph.reset_view())
        self.admit_button = push_button("Add to population", self.admit.trigger, primary=True)
        for graph in (self._whole, self._dense):
            graph.picked.connect(self._pick)
        self._dense.silence_toggled.connect(self.toggle_silence)
        self.editor.edited.connect(steering.edit)
        self.editor.settled.connect(steering.settle)
        steering.changed.connect(self._refresh)
        tools = row(
            self._caption,
            self.admit_button,
            *map(tool_button, (self.revert, self.prune, self.compare)),
        )
        layout = column(tools, row(self._whole, self._dense), self.editor, grows=1)
        for each in (tools, layout):
            each.setSpacing(_GAP)
        self.setLayout(layout)
        self._refresh()

    def reset(self) -> None:
        self._refresh()
        self.graph.reset_view()

    def show_again(self) -> None:
        self._shown = None, None
        self._refresh()

    def toggle_silence(self, sources: Sequence[int]) -> None:
        if genome := self._steering.desk.genome:
            self._steering.replace_with(with_silence_toggled(genome, sources))

    def _compared_with(self) -> Genome | None:
        """An edited genome's parent is the individual it was made from."""
        desk, snapshot = self._steering.desk, self._steering.session.snapshot
        if not (desk.selected and snapshot and self.compare.isChecked()):
            return None
        source = desk.selected if desk.is_edited else snapshot.parent_of(desk.selected)
        return source and source.genome

    def _prune(self) -> None:
        if genome := self._steering.desk.genome:
            self._steering.replace_with(genome.pruned())

    def _revert(self) -> None:
        if selected := self._steering.desk.selected:
            self._steering.replace_with(selected.genome)

    def _pick(self) -> None:
        desk = self._steering.desk
        self.editor.show_gene(desk.genome, self.graph.selected)
        if desk.selected and self.graph.selected is not None:
            self._steering.inspect(desk.selected)
        self.node_picked.emit()

    def _refresh(self) -> None:
        desk, other = self._steering.desk, self._compared_with()
        genome, is_new = desk.genome, (desk.genome, other) != self._shown
        if is_new:
            self._shown = genome, other
            is_dense = genome is not None and is_chemical(genome)
            self.graph = self._dense if is_dense else self._whole
            self._whole.setVisible(not is_dense)
            self._dense.setVisible(is_dense)
            self.graph.show_genome(genome, other)
            self.editor.show_gene(genome, self.graph.selected)
            self.prune.setEnabled(genome is not None and (is_dense or genome.pruned() != genome))
        edited = desk.is_edited
        self.admit_button.setVisible(edited)
        # The caption keeps the button's room, or the panel would widen in the middle of a drag.
        self._caption.setMinimumWidth(0 if edited else self.admit_button.sizeHint().width() + _GAP)
        self.admit.setEnabled(edited)
        self.revert.setEnabled(edited)
        use = "click a node to silence it" if self.graph is self._dense else "click one to edit"
        text = (
            f"{genome.hidden_count} hidden, {genome.link_count:,} links · {use}" if genome else ""
        )
        if self.compare.isChecked() and genome:
            added, changed, lost = map(len, self.graph.changes)
            text = (
                f"{added} new, {changed} changed, {lost} lost"
                if other
                else "No parent to compare with"
            )
        self._caption.setText(text)
        if genome and is_new:
            self.genome_changed.emit(genome, other)
