"""Writes a study up: tables as CSV, curves, filmstrips, the winning genomes, and one HTML page."""

import base64
import io
import json
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import jinja2
import numpy as np

from engine.automata.development import develop
from engine.automata.files.rule_file import write_rule
from engine.automata.pictures import filmstrip
from engine.charts import Chart, render, render_overlay, write_csv
from engine.cppn.genome_file import from_document
from engine.files import file_safe, replacing
from engine.progress import Progress, unwatched
from engine.studies.comparison import Test, axes_of, overlay, rivalries, tests_of
from engine.studies.plan import Plan, Result
from engine.studies.summary import Group, Spread, grouped
from resources import FOLDER

REPORT_FILE = "report.html"
_SAMPLES = 2


def write_report(
    plan: Plan, results: list[Result], folder: Path, progress: Progress = unwatched
) -> list[Test]:
    """Returns the comparisons that it holds."""
    groups = grouped(results)
    tables = {
        "table3": _success_table(groups),
        "table4": _size_table(groups),
        "runs": _run_table(groups),
    }
    contests = rivalries(groups)
    tests = [tests_of(rivals) for rivals in contests]
    if contests:
        tables["comparisons"] = [[*row] for row in (Test._fields, *chain(*tests))]
    for name, (header, *rows) in tables.items():
        write_csv([str(cell) for cell in header], rows, folder / f"{name}.csv")
    for subfolder in ("genomes", "figures"):
        (folder / subfolder).mkdir(exist_ok=True)
    figures = []
    for done, group in enumerate(groups):
        progress(done / len(groups))
        for result in group.winners:
            path = folder / "genomes" / f"{result.trial.file_stem}.json"
            write_rule(from_document(result.genome), group.problem, path)
        figures.append((group.title, _figures(group, folder / "figures")))
    comparisons = [
        (rivals[0].problem.title, _overlays(rivals, folder / "figures", progress), _shown(found))
        for rivals, found in zip(contests, tests, strict=True)
    ]
    template = jinja2.Template(
        (FOLDER / "report.html").read_text(encoding="utf-8"), autoescape=True
    )
    settings = json.dumps(plan.model_dump(mode="json"), indent=1, ensure_ascii=False)
    with replacing(folder / REPORT_FILE) as draft:
        page = template.render(
            tables,
            figures=figures,
            contests=comparisons,
            settings=settings,
            version=version("cppn-explorer"),
        )
        draft.write_text(page, encoding="utf-8")
    return [*chain(*tests)]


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
            "condition",
            "median fitness",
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
                group.condition,
                round(group.median_fitness, 4),
            ]
        )
    return rows


def _size_table(groups: list[Group]) -> list[list[object]]:
    rows: list[list[object]] = [
        ["problem", "search", "solutions", "genes", *Spread._fields, "paper: mean", "condition"]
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
                        group.condition,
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
        "condition",
    ]
    return [header] + [
        [group.problem.name, group.search_label, r.trial.recipe.seed, bool(r.solved_at),
         r.fitness, r.generations, r.evaluations, round(r.seconds, 3),
         f"runs/{r.trial.file_stem}.json", group.condition]
        for group in groups for r in group.results
    ]  # fmt: skip


def _shown(tests: list[Test]) -> list[list[object]]:
    def brief(cell: object) -> object:
        is_large = isinstance(cell, float) and cell >= 1000
        return f"{cell:,.0f}" if is_large else f"{cell:.3g}" if isinstance(cell, float) else cell

    header = ["condition", "against", "measure", "its", "the other’s", "test", "p", "p (Holm)", "A"]
    return [[*header], *([brief(cell) for cell in test[1:]] for test in tests)]


def _overlays(rivals: list[Group], folder: Path, progress: Progress) -> list[tuple[str, str]]:
    problem, pictures = rivals[0].problem, []
    for axis in axes_of(rivals):
        progress(1.0)
        files = render_overlay(problem.title, axis, axis != "generations", overlay(rivals, axis))
        stem = f"{file_safe(problem.name)}_by_{axis}"
        with replacing(folder / f"{stem}.pdf") as draft:
            draft.write_bytes(files["pdf"])
        pictures.append((f"{stem}.svg", f"By {axis}", "svg+xml", files["svg"]))
    return _written(pictures, folder)


def _figures(group: Group, folder: Path) -> list[tuple[str, str]]:
    stem, curves = group.results[0].trial.group_stem, group.curves()
    generations = np.arange(1, len(curves["share solved"]) + 1)
    chart = Chart(
        group.problem.title, "generation", generations, "fitness, or share of runs", curves,
        remarks=[f"Search: {group.search_label}", *group.differences],
    )  # fmt: skip
    pictures = [(f"{stem}.svg", f"{len(group.results)} runs", "svg+xml", render(chart, "svg"))]
    for result in group.winners[:_SAMPLES]:
        development = develop(from_document(result.genome), group.problem)
        steps = development.best_step
        frames = development.frames[: steps + 1, *development.box_up_to(steps)]
        filmstrip(frames, steps, group.problem).save(content := io.BytesIO(), "PNG")
        noun = "solution" if result.solved_at else "champion"
        caption = f"The {noun} of seed {result.trial.recipe.seed}"
        pictures.append((f"{result.trial.file_stem}.png", caption, "png", content.getvalue()))
    return _written(pictures, folder)


def _written(pictures: list[tuple[str, str, str, bytes]], folder: Path) -> list[tuple[str, str]]:
    """From each one's file name, caption, media type and content, to its caption and address."""
    for name, _, _, picture in pictures:
        with replacing(folder / name) as draft:
            draft.write_bytes(picture)
    return [
        (caption, f"data:image/{kind};base64,{base64.b64encode(picture).decode()}")
        for _, caption, kind, picture in pictures
    ]
