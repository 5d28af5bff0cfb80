"""The score of morphogenesis, compiled."""

import math
from typing import NamedTuple

from engine.automata.kernels import arena as scoring
from engine.automata.kernels import hill_climb
from engine.automata.kernels.arena import Compiled, Terms, reward_for, rule_at
from engine.automata.kernels.rule import Rule
from engine.automata.kernels.torus import Torus, step_torus, torus_of
from engine.automata.patterns import Cells
from engine.automata.wiring import Wiring
from engine.cppn.network import Batch
from engine.kernels import inner_kernel, kernel, specialised


class GrowthArena(NamedTuple):
    terms: Terms
    torus: Torus
    start: Cells
    target: Cells


def compiled(terms: Terms, wiring: Wiring, start: Cells, target: Cells) -> Compiled:
    torus = torus_of(target.shape, wiring, len(terms.state_values), target.shape)
    arena = GrowthArena(terms, torus, start.ravel(), target.ravel())
    cost = target.size * terms.steps * (4.0 if terms.table_size else 100.0)
    return Compiled(arena, cost, _score_batch, _climb, _prospect, _best_frame, anneal=_anneal)


@inner_kernel
def count_equal(first: Cells, second: Cells) -> int:
    equal = 0
    for cell in range(len(first)):
        equal += first[cell] == second[cell]
    return equal


@kernel
def fitness_of(share: float) -> float:
    """The paper's equation 2, which keeps a lifeless grid from scoring well."""
    return 1.0 if share == 1.0 else share * math.exp(5.0 * share) / math.exp(5.0)


@kernel
def grow(rule: Rule, arena: GrowthArena) -> tuple[int, int, int]:
    """The most correct cells, the first step with that many, and how many the next step keeps."""
    torus, start, target, steps = arena.torus, arena.start, arena.target, arena.terms.steps
    cells, following, landmark = start.copy(), start.copy(), start.copy()
    best, best_step, kept = count_equal(cells, target), 0, 0
    for step in range(1, steps + 2):
        step_torus(rule, torus, cells, following)
        unchanged = count_equal(cells, following)
        if step == best_step + 1:
            kept = unchanged
        if best == len(cells) or step > steps or unchanged == len(cells):
            break
        # Brent's method: once a frame comes round again, nothing better will follow.
        if count_equal(following, landmark) == len(cells):
            break
        if step & (step - 1) == 0:
            for cell in range(len(cells)):
                landmark[cell] = following[cell]
        cells, following = following, cells
        correct = count_equal(cells, target)
        if correct > best:
            best, best_step = correct, step
    return best, best_step, kept


@kernel
def _score_rule(rule: Rule, arena: GrowthArena) -> tuple[float, float]:
    correct, step, kept = grow(rule, arena)
    cells = len(arena.target)
    return fitness_of(correct / cells), reward_for(arena.terms, step, kept / cells)


@kernel
def _best_frame(batch: Batch, index: int, arena: GrowthArena) -> Cells:
    """Flat."""
    rule = rule_at(batch, index, arena.terms)
    cells, following = arena.start.copy(), arena.start.copy()
    for _ in range(grow(rule, arena)[1]):
        step_torus(rule, arena.torus, cells, following)
        cells, following = following, cells
    return cells


_score_batch = specialised(scoring.score_batch, score_rule=_score_rule)
_climb = specialised(hill_climb.climb, score_rule=_score_rule)
_anneal = specialised(hill_climb.anneal, score_rule=_score_rule)
_prospect = specialised(hill_climb.prospect, score_rule=_score_rule)
