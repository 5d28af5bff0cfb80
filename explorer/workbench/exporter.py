"""Writes the selected individual to files, on a thread of its own."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.cppn.genome import Genome
from engine.evolution.population import Individual
from engine.files import check_writable, replacing, with_last_word
from engine.progress import Progress, nth_stage
from explorer.workbench import dialogs
from explorer.workbench.steering import Steering
from explorer.workbench.worker import Worker
from widgets.common.controls import Banner
from widgets.network.graph import NetworkGraph

Writer = Callable[[Genome, Path, Progress], str | None]
"""It writes through `files.replacing`, and may return a sentence to add to the news."""
Writers = Mapping[Path, Callable[[Path, Progress], str | None]]
Plan = Callable[[Mapping[str, Genome], Path], Writers]
GENOME_KINDS = {"Genome": [".json"]}


class Exporter:
    def __init__(self, owner: QWidget, steering: Steering, banner: Banner) -> None:
        self._owner, self._steering, self._banner = owner, steering, banner
        self.worker = Worker(owner, "exports")

    def export(self, title: str, kinds: dialogs.Kinds, write: Writer) -> None:
        genome = self._steering.desk.genome
        if genome and (path := self._ask_where(title, kinds)):
            self._write({path: partial(write, genome)})

    def export_each(
        self, title: str, kinds: dialogs.Kinds, individuals: Sequence[Individual], plan: Plan
    ) -> None:
        """Several at once, each with its edits. `plan` gets them by name, and the path."""
        if (snapshot := self._steering.session.snapshot) is None:
            return
        name = snapshot.recipe.title
        genomes = {f"{name} {each.label}": self._take(each) for each in individuals}
        stem = name if len(genomes) > 1 else next(iter(genomes))
        if path := dialogs.file_to_save(self._owner, f"Export: {title}", stem, kinds):
            writers = plan(genomes, path)
            if dialogs.may_replace(self._owner, [each for each in writers if each != path]):
                self._write(writers)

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
            self._take(selected)
        return self._steering.desk.genome

    def _take(self, individual: Individual) -> Genome:
        draft = self._steering.desk.draft_of(individual)
        self._steering.session.command(
            lambda run, progress: run.note_export(run.as_edited(*draft, progress))
        )
        return draft.genome

    def announce(self, names: str, note: str | None = None) -> None:
        self._banner.say(f"Saved {names}. {note or ''}".strip())

    def _write(self, writers: Writers) -> None:
        def work(progress: Progress) -> str | None:
            for path in writers:
                check_writable(path)
            notes = []
            for done, (path, write) in enumerate(writers.items()):
                share = nth_stage(progress, done, len(writers))
                with with_last_word(partial(share, 1.0)):  # Cancel must leave the old file
                    notes.append(write(path, share))
            return " ".join(dict.fromkeys(filter(None, notes)))

        first, *others = (path.name for path in writers)
        names = f"{first} to {others[-1]}" if others else first
        self.worker.submit(
            work, partial(self.announce, names), label=f"Writing {names}", commits=True
        )

    def _ask_where(self, title: str, kinds: dialogs.Kinds) -> Path | None:
        snapshot, selected = self._steering.session.snapshot, self._steering.desk.selected
        if snapshot is None or selected is None:
            return None
        self.take_selected()  # before the dialog, behind which the champion or the run could change
        stem = f"{snapshot.recipe.title} {selected.label}"
        return dialogs.file_to_save(self._owner, f"Export: {title}", stem, kinds)
