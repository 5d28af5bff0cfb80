"""Grow's entries in the Export menu."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.automata.chemicals import PART_NAMES
from engine.automata.files.rule_file import write_rule
from engine.automata.pictures import write_animation, write_filmstrip
from engine.automata.problems import Problem
from engine.charts import BLUE, GREEN, ORANGE, Chart, write_chart
from engine.cppn.genome import Genome
from engine.evolution.population import PARTS
from engine.progress import Progress
from explorer.workbench.exporter import GENOME_KINDS, Exporter
from explorer.workbench.steering import Steering
from widgets.common.controls import Actions, action


def grow_exports(
    owner: QWidget, exporter: Exporter, steering: Steering, present: Callable[[], Problem]
) -> Actions:
    def frames() -> None:
        problem = present()

        def write(genome: Genome, path: Path, progress: Progress) -> None:
            from engine.automata.chemistry.films import write_film, write_film_strip
            from engine.automata.chemistry.life import Life
            from engine.automata.development import develop

            is_gif = path.suffix.lower() == ".gif"
            if problem.learns:
                life = Life.begun(genome, problem)
                (write_film if is_gif else write_film_strip)(life, None, path, progress)
                return
            development = develop(genome, problem, progress)
            writer = write_animation if is_gif else write_filmstrip
            writer(development.frames, development.best_step, problem, path)

        exporter.export("automaton", {"Animation": [".gif"], "Filmstrip": [".png"]}, write)

    def golly() -> None:
        from engine.automata.files.golly import check_golly_form, write_golly

        problem = present()

        def write(genome: Genome, path: Path, progress: Progress) -> str:
            write_golly(genome, problem.first_frame, problem.wraps, path)
            return "Open it in Golly with File ▸ Open Pattern."

        if steering.desk.genome:
            check_golly_form(steering.desk.genome, problem.dimensions, problem.is_plain_grid)
            exporter.export("rule for Golly", {"Golly": [".zip"]}, write)

    def curves() -> None:
        if snapshot := steering.session.snapshot:
            recipe, timeline = snapshot.recipe, snapshot.timeline
            lines = {name: timeline.curve(name) for name in ("best", "mean", "median")}
            numbers = timeline.curve("number")
            if rows := snapshot.head.memory.get(PARTS):
                numbers, *parts = np.transpose(rows)
                lines = dict(zip(PART_NAMES, parts, strict=True))
            chart = Chart(
                recipe.title, "generation", numbers, "fitness", lines,
                (GREEN, BLUE, ORANGE), recipe.differences(),
            )  # fmt: skip
            kinds = {"Picture": [".png"], "Drawing": [".svg"], "Numbers": [".csv"]}
            exporter.export("curves", kinds, lambda genome, path, _: write_chart(chart, path))

    def rule() -> None:
        problem = present()
        exporter.export(
            "genome", GENOME_KINDS, lambda genome, path, _: write_rule(genome, problem, path)
        )

    return [
        action(owner, "Automaton as GIF or filmstrip…", frames, "Ctrl+E"),
        action(owner, "Rule for Golly…", golly),
        action(owner, "Curves…", curves),
        action(owner, "Genome…", rule),
    ]
