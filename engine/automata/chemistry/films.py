"""An organism's growth, wound and healing, as a GIF or a filmstrip."""

from pathlib import Path

from engine.automata.chemistry.habitat import Wound
from engine.automata.chemistry.life import FILM_STEPS, Life, growing_steps, lived, usual_wound
from engine.automata.chemistry.trial import GROWN_AT
from engine.automata.patterns import Cells
from engine.automata.pictures import picture_of, strip_of, write_gif
from engine.files import replacing
from engine.progress import Progress, unwatched

_STEP_MILLISECONDS, _PAUSE_MILLISECONDS = 50, 900


def film_of(life: Life, wound: Wound | None, progress: Progress = unwatched) -> dict[int, Cells]:
    """Frames by step, without the stretches in which it only stays as it is."""
    habitat, busy = life.habitat, growing_steps(life.habitat)
    steps = [*range(busy + 1), GROWN_AT - 1, *range(GROWN_AT, GROWN_AT + busy + 1), FILM_STEPS]
    shown = habitat.in_view
    return {
        moment.step: moment.frame[shown]
        for moment in lived(life, steps, wound or usual_wound(habitat), progress)
    }


def write_film(life: Life, wound: Wound | None, path: Path, progress: Progress = unwatched) -> None:
    problem, frames = life.habitat.problem, film_of(life, wound, progress)
    pauses = GROWN_AT - 1, GROWN_AT, FILM_STEPS
    write_gif(
        [picture_of(frame, 400, problem) for frame in frames.values()],
        [_PAUSE_MILLISECONDS if step in pauses else _STEP_MILLISECONDS for step in frames],
        path,
    )


def write_film_strip(
    life: Life, wound: Wound | None, path: Path, progress: Progress = unwatched
) -> None:
    frames, stride = film_of(life, wound, progress), 2 * growing_steps(life.habitat) // 31
    labelled = {
        f"{step} (wound)" if step == GROWN_AT else str(step): frame
        for step, frame in frames.items()
        if step % GROWN_AT % stride == 0
    }
    with replacing(path) as draft:
        strip_of(labelled, life.habitat.problem).save(draft, "PNG")
