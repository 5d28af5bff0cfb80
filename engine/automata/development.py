"""One genome's development in full, for looking at: frames, scores, attractor, and what to draw."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, tee
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.grids import Frame, grid_of, rule_on
from engine.automata.patterns import Cells, live_box
from engine.automata.problems import Marks, Problem
from engine.cppn.genome import Genome
from engine.progress import Progress, unwatched

Box = tuple[slice, ...]
_PORTRAIT_STEPS = 24


class Attractor(NamedTuple):
    first_step: int
    period: int

    def __str__(self) -> str:
        kind = "Point attractor" if self.period == 1 else f"Cycle of {self.period} steps"
        return f"{kind} from step {self.first_step}"


class StepView(NamedTuple):
    """All that a widget needs to draw one step."""

    step: int
    frame: Cells
    marks: Marks
    in_view: Box | None
    """The part of the frame to show, if not all of it."""
    caption: str


@dataclass(frozen=True, eq=False)
class Development:
    problem: Problem
    frames: Cells
    """(steps + 1, …). On the plane they share one box, which holds all that ever lives."""
    scores: NDArray[np.float64]
    """Each step's fitness; NaN for a step that does not count."""
    corner: tuple[int, ...]
    """Where the frames' first cell is, counted from the start's."""

    @cached_property
    def best_step(self) -> int:
        """With no target, halfway, when it has just filled the grid."""
        if self.problem.scores_whole_runs:
            return len(self.scores) - 1
        if np.isnan(self.scores).all():
            return len(self.scores) // 2 - 1
        return int(np.nanargmax(self.scores))

    @property
    def fitness(self) -> float:
        return float(self.scores[self.best_step])

    @cached_property
    def boxes(self) -> list[Box]:
        """The part of each frame that matters: all of a torus, or the plane's live cells."""
        whole = tuple(slice(0, side) for side in self.frames.shape[1:])
        return [whole if self.problem.wraps else live_box(frame) for frame in self.frames]

    def box_up_to(self, step: int) -> Box:
        """What holds all that has lived by then, and on the plane a ring round it."""
        boxes, ring = [box for box in self.boxes[: step + 1] if box[0].stop], not self.problem.wraps
        return tuple(
            slice(min(span.start for span in spans) - ring, max(span.stop for span in spans) + ring)
            for spans in zip(*boxes, strict=True)
        )

    @cached_property
    def portrait(self) -> Cells:
        """One picture of it: the best frame, or of a line, the diagram of its first steps."""
        if self.problem.dimensions > 1:
            return np.asarray(self.frames[self.best_step])
        return self.frames[: max(_PORTRAIT_STEPS, self.frames.shape[1])]

    def thumbnail(self, step: int) -> Cells:
        return np.pad(self.frames[step][self.boxes[step]], int(not self.problem.wraps))

    def view(self, step: int, parent: Development | None = None) -> StepView:
        """With `parent`, the cells that differ from its are marked instead of the wrong ones."""
        frame, score = self.frames[step], float(self.scores[step])
        marks = self.problem.marks(frame)
        scored = f"score {score:.3f}" + " (best)" * (step == self.best_step)
        if self.problem.scores_whole_runs:
            score, scored = self.fitness, f"this start scores {self.fitness:.3g}"
        facts = [f"Step {step}", "" if math.isnan(score) else scored, marks.remark]
        if parent:
            marks = marks._replace(wrong=self.cells_unlike(parent, step))
            facts.append(f"{len(marks.wrong)} cells unlike the parent's")
        facts.append(str(self.attractor or "").lower())
        # The scale holds still up to the best step, and then follows the growth.
        in_view = None if self.problem.wraps else self.box_up_to(max(step, self.best_step))
        return StepView(step, frame, marks, in_view, " · ".join(filter(None, facts)))

    def cells_unlike(self, other: Development, step: int) -> NDArray[np.int64]:
        """The places in this one's frame where `other` has another state."""
        places = np.indices(self.frames.shape[1:]).reshape(self.frames.ndim - 1, -1).T
        theirs = np.clip(
            places + self.corner - other.corner, 0, np.subtract(other.frames.shape[1:], 1)
        )
        return np.asarray(places[self.frames[step].ravel() != other.frames[step][tuple(theirs.T)]])

    @cached_property
    def attractor(self) -> Attractor | None:
        """The first frame that comes round again within these steps."""
        seen: dict[bytes, int] = {}
        # Where there are chemicals, a frame is not the whole state.
        for step, frame in enumerate(() if self.problem.learns else self.frames):
            first = seen.setdefault(frame.tobytes(), step)
            if first != step:
                return Attractor(first, step - first)
        return None


def scored_frames(
    genome: Genome, problem: Problem, start: Cells, progress: Progress
) -> Iterator[tuple[Frame, float]]:
    """A kernel call at a time, so that even a huge development can be cancelled."""
    grid, count = grid_of(problem, start.shape), problem.steps_from(start) + 1

    def watched() -> Iterator[Frame]:
        for step, frame in enumerate(
            islice(grid.frames(rule_on(grid, genome, problem), start), count)
        ):
            progress(step / count)
            yield frame

    frames, to_score = tee(watched())
    return zip(frames, problem.scores(frame.cells for frame in to_score), strict=True)


def _growth_of(genome: Genome, problem: Problem, progress: Progress) -> Development:
    from engine.automata.chemistry.life import Life, growing_steps, lived  # SciPy is slow to import

    life = Life.begun(genome, problem)
    habitat = life.habitat
    moments = lived(life, range(growing_steps(habitat) + 1), None, progress)
    frames, scores = zip(*((m.frame[habitat.in_view], m.match.score) for m in moments), strict=True)
    corner = [
        seen.start - own.start for seen, own in zip(habitat.in_view, habitat.box, strict=True)
    ]
    return Development(habitat.problem, np.array(frames), np.array(scores), tuple(corner))


def develop(
    genome: Genome, problem: Problem, progress: Progress = unwatched, start: Cells | None = None
) -> Development:
    """From the problem's first start, unless another is given.

    Of regeneration, only the growth; its `Life` goes on from there.
    """
    if problem.learns:
        return _growth_of(genome, problem, progress)
    problem.check(genome)
    start = problem.first_frame if start is None else start
    frames, scores = zip(*scored_frames(genome, problem, start, progress), strict=True)
    if problem.wraps:
        return Development(
            problem, np.array([f.cells for f in frames]), np.array(scores), frames[0].corner
        )
    alive = [Frame(start, (0, 0)), *(frame for frame in frames if frame.cells.size)]
    top, left = (np.min([frame.corner for frame in alive], axis=0) - 1).tolist()
    bottom, right = np.max([np.add(frame.corner, frame.cells.shape) for frame in alive], axis=0) + 1
    stack = np.zeros((len(frames), bottom - top, right - left), np.uint8)
    for layer, (cells, (row, column)) in zip(stack, frames, strict=True):
        layer[row - top :, column - left :][: cells.shape[0], : cells.shape[1]] = cells
    return Development(problem, stack, np.array(scores), (top, left))
