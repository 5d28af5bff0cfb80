"""Writes a study up: tables as CSV, curves, filmstrips, the winning genomes, and one HTML page."""

import base64
import io
import json
from importlib.metadata import version
from pathlib import Path

import jinja2
import numpy as np

from engine.automata.development import develop
from engine.automata.files.rule_file import write_rule
from engine.automata.pictures import filmstrip
from engine.charts import Chart, render, write_csv
from engine.cppn.genome_file import from_document
from engine.files import file_safe, replacing
from engine.progress import Progress, unwatched
from engine.studies.plan import Plan, Result
from engine.studies.summary import Group, Spread, grouped
from resources import FOLDER

REPORT_FILE = "report.html"
_SAMPLES = 2


def write_report(
    plan: Plan, results: list[Result], folder: Path, progress: Progress = unwatched
) -> None:
    groups = grouped(results)
    tables = {
        "table3": _success_table(groups),
        "table4": _size_table(groups),
        "runs": _run_table(groups),
    }
    for name, (header, *rows) in tables.items():
        write_csv([str(cell) for cell in header], rows, folder / f"{name}.csv")
    for subfolder in ("genomes", "figures"):
        (folder / subfolder).mkdir(exist_ok=True)
    figures = []
    for done, group in enumerate(groups):
        progress(done / len(groups))
        for result in group.solutions:
            path = folder / "genomes" / f"{result.trial.file_stem}.json"
            write_rule(from_document(result.genome), group.problem, path)
        figures.append(
            (f"{group.problem.title}, {group.search_label}", _figures(group, folder / "figures"))
        )
    template = jinja2.Template(
        (FOLDER / "report.html").read_text(encoding="utf-8"), autoescape=True
    )
    settings = json.dumps(plan.model_dump(mode="json"), indent=1, ensure_ascii=False)
    with replacing(folder / REPORT_FILE) as draft:
        page = template.render(
            tables, figures=figures, settings=settings, version=version("cppn-explorer")
        )
        draft.write_text(page, encoding="utf-8")


def _rounded(value: float | None, digits: int = 1) -> float | None:
    return None if value is None else round(value, digits)


def _success_table(groups: list[Group]) -> list[list[object]]:
    rows: list[list[object]] = [
        [
            "problem",
            "search",
            "runs",
            "success %",
            "95% low",
            "95% high",
            "mean generations",
            "σ generations",
            "last generation",
            "median seconds",
            "paper: success %",
            "paper: mean",
            "paper: σ",
            "paper: last",
            "changed settings",
        ]
    ]
    for group in groups:
        runs, generations = len(group.results), group.generations
        rows.append(
            [
                group.problem.name,
                group.search_label,
                runs,
                *(
                    round(100 * share, 1)
                    for share in (len(group.solutions) / runs, *group.success_interval)
                ),
                _rounded(generations.mean if generations else None),
                _rounded(generations.sigma if generations else None),
                max(result.generations for result in group.results),
                round(group.median_seconds, 2),
                *(group.published[:4] if group.published else [None] * 4),
                "; ".join(group.differences),
            ]
        )
    return rows


def _size_table(groups: list[Group]) -> list[list[object]]:
    rows: list[list[object]] = [
        ["problem", "search", "solutions", "genes", *Spread._fields, "paper: mean"]
    ]
    for group in groups:
        count = sum(len(result.solution_sizes) for result in group.results)
        hidden, links = group.published[4:] if group.published else (None, None)
        published = [
            hidden,
            links,
            None if hidden is None or links is None else round(hidden + links, 1),
        ]
        for (genes, sizes), theirs in zip(group.sizes.items(), published, strict=True):
            if sizes:
                rows.append(
                    [
                        group.problem.name,
                        group.search_label,
                        count,
                        genes,
                        *map(_rounded, sizes),
                        theirs,
                    ]
                )
    return rows


def _run_table(groups: list[Group]) -> list[list[object]]:
    header: list[object] = [
        "problem",
        "search",
        "seed",
        "solved",
        "fitness",
        "generations",
        "evaluations",
        "seconds",
        "file",
    ]
    return [header] + [
        [group.problem.name, group.search_label, r.trial.recipe.seed, bool(r.solved_at),
         r.best[-1], r.generations, r.evaluations, round(r.seconds, 3),
         f"runs/{r.trial.file_stem}.json"]
        for group in groups for r in group.results
    ]  # fmt: skip


def _figures(group: Group, folder: Path) -> list[tuple[str, str]]:
    """Write them, and return each one's caption and data address for the page."""
    stem, curves = f"{file_safe(group.problem.name)}_{group.method}", group.curves()
    generations = np.arange(1, len(curves["share solved"]) + 1)
    chart = Chart(
        group.problem.title, "generation", generations, "fitness, or share of runs", curves,
        remarks=[f"Search: {group.search_label}", *group.differences],
    )  # fmt: skip
    pictures = [(f"{stem}.svg", f"{len(group.results)} runs", "svg+xml", render(chart, "svg"))]
    for result in group.solutions[:_SAMPLES]:
        development = develop(from_document(result.genome), group.problem)
        steps = development.best_step
        frames = development.frames[: steps + 1, *development.box_up_to(steps)]
        filmstrip(frames, steps, group.problem).save(content := io.BytesIO(), "PNG")
        caption = f"The solution of seed {result.trial.recipe.seed}"
        pictures.append((f"{result.trial.file_stem}.png", caption, "png", content.getvalue()))
    for name, _, _, picture in pictures:
        with replacing(folder / name) as draft:
            draft.write_bytes(picture)
    return [
        (caption, f"data:image/{kind};base64,{base64.b64encode(picture).decode()}")
        for _, caption, kind, picture in pictures
    ]
