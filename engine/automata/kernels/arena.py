"""What a task gives the fast loops: its problem as plain arrays, and kernels that score on them."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.automata.kernels.rule import Rule, new_rule
from engine.automata.patterns import Cells
from engine.cppn.genome import Genome
from engine.cppn.network import Batch, network_at
from engine.kernels import kernel
from engine.progress import Progress

UNINTERRUPTED_NANOSECONDS = 3e7
"""No call of a kernel is to take longer, by the estimates, so that a pause never waits."""


class Terms(NamedTuple):
    """The part of an arena that every task has."""

    state_values: NDArray[np.float64]
    table_size: int
    knows_position: bool
    steps: int
    reward_stable: bool
    reward_quick: bool


class Arena(Protocol):
    """A `NamedTuple` of the task's own."""

    @property
    def terms(self) -> Terms: ...


class Compiled(NamedTuple):
    """`score_batch`, `climb`, `prospect` and `anneal` are those templates, `specialised`."""

    arena: Arena
    cost: float
    """Rough nanoseconds for one lively development. It sizes jobs, so it must not be measured."""
    score_batch: Callable[..., None]
    climb: Callable[..., tuple[float, float, int, int]]
    prospect: Callable[..., tuple[float, int]]
    best_frame: Callable[[Batch, int, Any], Cells]
    screening_cost: float = 0.0
    """Of the quick test that a random draw must pass, if the task has one."""
    patch: Callable[[Genome, Any, float, int, Progress], tuple[Genome, int]] | None = None
    anneal: Callable[..., tuple[float, int]] | None = None
    rehearsal: Arena | None = None
    """A small problem of the same kind, whose solutions are likely to solve this one too."""


class Scorer(Protocol):
    """Scores whole developments from one set of starts, for a task that has no `Compiled`."""

    cost: float
    is_serial: bool
    """Whether it holds the GIL, so that two threads would only hinder each other."""
    table_size: int
    """What a rule's table must have, or 0 if no one table serves all the starts."""

    def __call__(self, rule: Rule, at_least: float, progress: Progress) -> float:
        """It may give up once it cannot reach `at_least`. It fills in the entries that it uses."""


def score_rule(rule: Rule, arena: Arena) -> tuple[float, float]:
    """Its fitness and its reward. In a template, this stands for the task's kernel."""
    raise NotImplementedError


@kernel
def reward_for(terms: Terms, best_step: int, share_kept: float) -> float:
    """The sum of the rewards for how a rule develops, each from 0 to 1."""
    return terms.reward_stable * share_kept + terms.reward_quick * (1 - best_step / terms.steps)


@kernel
def rule_at(batch: Batch, index: int, terms: Terms) -> Rule:
    return new_rule(network_at(batch, index, False), terms.state_values, terms.table_size)


def score_batch(batch: Batch, first: int, end: int, arena: Arena, out: NDArray[np.float64]) -> None:
    """A template."""
    for index in range(first, end):
        out[index, 0], out[index, 1] = score_rule(rule_at(batch, index, arena.terms), arena)
