"""Writes the selected individual to files, on a thread of its own."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.cppn.genome import Genome
from engine.files import check_writable, replacing, with_last_word
from engine.progress import Progress
from explorer.workbench import dialogs
from explorer.workbench.steering import Steering
from explorer.workbench.worker import Worker
from widgets.common.controls import Banner
from widgets.network.graph import NetworkGraph

Writer = Callable[[Genome, Path, Progress], str | None]
"""It writes through `files.replacing`, and may return a sentence to add to the news."""
GENOME_KINDS = {"Genome": [".json"]}


class Exporter:
    def __init__(self, owner: QWidget, steering: Steering, banner: Banner) -> None:
        self._owner, self._steering, self._banner = owner, steering, banner
        self.worker = Worker(owner, "exports")

    def export(self, title: str, kinds: dialogs.Kinds, write: Writer) -> None:
        genome = self._steering.desk.genome
        if genome and (path := self._ask_where(title, kinds)):
            self._write(path, partial(write, genome))

    def export_network(self, graph: NetworkGraph) -> None:
        drawing = graph.as_svg()

        def write(genome: Genome, path: Path, progress: Progress) -> None:
            with replacing(path) as draft:
                draft.write_bytes(drawing)

        self.export("network", {"SVG": [".svg"]}, write)

    def take_selected(self) -> Genome | None:
        """Its genome. Whatever is made of that, the project that it came from is kept."""
        if selected := self._steering.desk.selected:
            self._steering.inspect(selected)
            draft = self._steering.desk.draft_of(selected)
            self._steering.session.command(
                lambda run, progress: run.note_export(run.as_edited(*draft, progress))
            )
        return self._steering.desk.genome

    def announce(self, names: str, note: str | None = None) -> None:
        self._banner.say(f"Saved {names}. {note or ''}".strip())

    def _write(self, path: Path, write: Callable[[Path, Progress], str | None]) -> None:
        def work(progress: Progress) -> str | None:
            check_writable(path)
            with with_last_word(lambda: progress(1.0)):  # Cancel must leave the old file
                return write(path, progress)

        self.worker.submit(
            work, partial(self.announce, path.name), label=f"Writing {path.name}", commits=True
        )

    def _ask_where(self, title: str, kinds: dialogs.Kinds) -> Path | None:
        snapshot, selected = self._steering.session.snapshot, self._steering.desk.selected
        if snapshot is None or selected is None:
            return None
        self.take_selected()  # before the dialog, behind which the champion or the run could change
        stem = f"{snapshot.recipe.title} {selected.label}"
        return dialogs.file_to_save(self._owner, f"Export: {title}", stem, kinds)
