"""`develop`, for a rule with chemicals."""

from functools import partial
from pathlib import Path

from engine.automata.chemistry.films import write_film, write_film_strip
from engine.automata.chemistry.habitat import Habitat, Wound
from engine.automata.chemistry.life import FILM_STEPS, MOST_STEPS, Life, lived
from engine.automata.chemistry.trial import GROWN_AT, trial_of
from engine.errors import UserError
from engine.progress import stage
from explorer.commands.outputs import Outputs
from explorer.commands.terminal import progress_bar, report


def develop_organism(
    life: Life,
    steps: int | None,
    wound_text: str | None,
    outputs: Outputs,
    gif: Path | None,
    strip: Path | None,
    as_json: bool,
) -> None:
    habitat, steps = life.habitat, FILM_STEPS if steps is None else steps
    if not 0 <= steps <= MOST_STEPS:
        raise UserError(f"--steps goes from 0 to {MOST_STEPS:,}.")
    wound = None if wound_text is None else _wound_from(wound_text, habitat)
    if wound and steps < GROWN_AT:
        raise UserError(
            f"The wound is made at step {GROWN_AT}, so give at least that many --steps."
        )
    with progress_bar("Developing") as bar:
        [last] = lived(life, [steps], wound, stage(bar, 0, 0.5))
        trial = trial_of(life.genome, habitat.problem, bar)
        for path, writer in ((gif, write_film), (strip, write_film_strip)):
            if path:
                outputs.write(path, partial(writer, life, wound, progress=bar))
    result = {
        "final": last.frame[habitat.box].tolist(), "stray": last.match.stray,
        "error": last.match.error, "steps": steps, "fitness": trial.fitness,
        "growth": trial.growth, "persistence": trial.persistence, "healing": trial.healing,
    }  # fmt: skip
    summary = (
        f"At step {steps:,}: {last.verdict}, {last.match.stray:,} stray. Fitness "
        f"{trial.fitness:.3f} (growth {trial.growth:.3f}, persistence {trial.persistence:.3f}, "
        f"healing {trial.healing:.3f})."
    )
    report(result, summary, as_json)
    outputs.check_all_in_place()


def _wound_from(text: str, habitat: Habitat) -> Wound:
    """Its place is counted from the target's first cell."""
    names = ("LAYER", "ROW", "COLUMN", "RADIUS")[-1 - len(habitat.box) :]
    try:
        *centre, radius = numbers = [float(word) for word in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != len(names) or not all(abs(n) < 1e6 for n in numbers) or radius < 0:
        raise UserError(f"--wound takes {','.join(names)}, with a radius of 0 or more.")
    place = tuple(at + span.start for at, span in zip(centre, habitat.box, strict=True))
    return Wound(place, place, radius)
