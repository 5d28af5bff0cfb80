"""A study's folder: its plan, and a file for each finished run.

Each run's file holds its own settings, so the runs stay usable if the plan's file is lost.
"""

import json
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from engine.cppn.genome_file import from_document
from engine.errors import UserError, about
from engine.evolution.settings import AS_IN_FORMAT_1
from engine.files import read_limited, replacing, unused_name
from engine.progress import Progress
from engine.studies.plan import Plan, Result, Trial

PLAN_FILE = "study.json"


def run_file(folder: Path, trial: Trial) -> Path:
    return folder / "runs" / f"{trial.file_stem}.json"


def read_result(path: Path) -> Result:
    with about(path.name):
        try:
            return Result(**json.loads(read_limited(path, 256)))
        except ValueError, TypeError, RecursionError:
            raise UserError("this is not a run of a study, or it is damaged.") from None


def holds_other_files(folder: Path) -> bool:
    """Whether it is in use, and not by a study."""
    if _earlier_plan(folder) or any(map(_sound_result, folder.glob("runs/[!.]*.json"))):
        return False
    names = {entry.name for entry in folder.glob("[!.]*")}
    return bool(names) and not (names <= {PLAN_FILE, "runs"} and not any(folder.glob("runs/*")))


def as_begun(folder: Path, plan: Plan) -> Plan:
    """A study that was begun with the search of format 1 goes on with it."""
    earlier, older = _earlier_plan(folder), plan.search.changed(**AS_IN_FORMAT_1)
    is_older = earlier and earlier.search == older
    return plan.changed(search=older) if is_older else plan


def claim(folder: Path, plan: Plan, progress: Progress) -> dict[Path, Result]:
    """Make it the plan's folder, and return the runs that it holds, by seed.

    A damaged run is set aside, to be run again.
    """
    if holds_other_files(folder):
        raise UserError(f"{folder} holds other files; choose a new or empty folder.")
    earlier = _earlier_plan(folder)
    has_runs = any(folder.glob("runs/[!.]*.json"))  # a task's mistake may have left none
    if earlier and has_runs and _colourless(earlier.changed(runs=plan.runs)) != _colourless(plan):
        raise _other_study(folder, earlier.trials_of(earlier.seed)[0], earlier.seed)
    results, trials_of = {}, cache(plan.trials_of)
    for path in sorted(folder.glob("runs/[!.]*.json")):
        progress(0.0)
        result = _sound_result(path)
        if result and _colourless(result.trial) in map(
            _colourless, trials_of(result.trial.recipe.seed)
        ):
            results[run_file(folder, result.trial)] = result
        elif result and not earlier:
            raise _other_study(folder, result.trial, None)
        else:
            with unused_name(path.with_suffix(".damaged")) as aside:
                path.replace(aside)
    write_plan(folder, plan.changed(runs=max(plan.runs, earlier.runs if earlier else 0)))
    seeds = sorted({result.trial.recipe.seed for result in results.values()})
    in_order = (run_file(folder, trial) for seed in seeds for trial in trials_of(seed))
    return {path: results[path] for path in in_order if path in results}


def write_plan(folder: Path, plan: Plan) -> None:
    document = {
        "program": f"cppn-explorer {version('cppn-explorer')}",
        "plan": plan.model_dump(mode="json"),
    }
    _write(folder / PLAN_FILE, json.dumps(document, indent=1))


def write_result(path: Path, result: Result) -> None:
    _write(path, result.model_dump_json())


def _colourless(settings: Plan | Trial) -> object:
    """The colours in which states are drawn change no result."""
    return json.loads(settings.model_dump_json(), object_hook=lambda each: each | {"palette": None})


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)  # it may have been moved during the study
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _sound_result(path: Path) -> Result | None:
    with suppress(UserError):
        result = read_result(path)
        from_document(result.genome)
        return result
    return None


def _earlier_plan(folder: Path) -> Plan | None:
    with suppress(FileNotFoundError, UserError, ValueError, TypeError, KeyError, RecursionError):
        return Plan(**json.loads(read_limited(folder / PLAN_FILE, 256))["plan"])
    return None


def _other_study(folder: Path, trial: Trial, first_seed: int | None) -> UserError:
    facts = [
        *filter(None, trial.group),
        *trial.differences(),
        *[f"First seed: {first_seed}"] * bool(first_seed),
    ]
    return UserError(
        f"{folder} holds a study with other settings (one of its runs: {'; '.join(facts)}). "
        "Give the same ones, or choose another folder."
    )
