"""The fast search's last resort for morphogenesis: patches to a rule that nearly works.

Changing a weight changes the rule for many neighbourhoods at once, which is too coarse for the last
few cells of an intricate target. So single entries of the rule's table are annealed, which is
cheap, and each change that proves needed becomes a node that fires on that neighbourhood alone.
"""

import numpy as np
from numpy.typing import NDArray

from engine.automata.kernels.arena import UNINTERRUPTED_NANOSECONDS
from engine.automata.kernels.growth import GrowthArena, grow
from engine.automata.kernels.rule import UNKNOWN, Rule, new_rule
from engine.automata.kernels.torus import code_at, step_torus
from engine.automata.patterns import Cells
from engine.cppn.genome import Genome
from engine.cppn.network import Network, compile_genome
from engine.cppn.patching import with_patches
from engine.kernels import kernel, signed
from engine.progress import Progress

MOST_PATCHES = 48
Patches = NDArray[np.int64]
"""(MOST_PATCHES, 2): an entry of the table, or −1 for none, and its state."""

_TEMPERATURE = 0.45
"""In cells."""
_ANNEALING_CALLS = 4


def patch(
    genome: Genome, arena: GrowthArena, cost: float, seed: int, progress: Progress
) -> tuple[Genome, int]:
    """The patched genome, and the developments that it took."""
    network, patches = compile_genome(genome), np.full((MOST_PATCHES, 2), -1, np.int64)
    developments, tries = 0, int(UNINTERRUPTED_NANOSECONDS / cost)
    for call in range(_ANNEALING_CALLS):
        progress(0.0)
        is_last = call == _ANNEALING_CALLS - 1
        developments += _anneal(network, arena, patches, seed + call, tries, is_last)
    progress(0.0)
    developments += _drop_needless(network, arena, patches)
    is_changed = patches[:, 0].max() >= 0
    return _with_patches(genome, arena, patches) if is_changed else genome, developments


@kernel
def _record(rule: Rule, arena: GrowthArena, frames: Cells, steps: int) -> None:
    for step in range(steps):
        step_torus(rule, arena.torus, frames[step], frames[step + 1])


@kernel
def _swap_in(rule: Rule, patches: Patches, slot: int, code: int, state: int) -> None:
    if patches[slot, 0] >= 0:
        rule.table[patches[slot, 0]] = UNKNOWN
    patches[slot, 0], patches[slot, 1] = code, state
    if code >= 0:
        rule.table[code] = state


@kernel
def _ruled(network: Network, arena: GrowthArena, patches: Patches) -> Rule:
    rule = new_rule(network, arena.terms.state_values, arena.terms.table_size)
    for slot in range(len(patches)):
        if patches[slot, 0] >= 0:
            rule.table[patches[slot, 0]] = patches[slot, 1]
    return rule


@kernel
def _anneal(
    network: Network, arena: GrowthArena, patches: Patches, seed: int, tries: int, quench: bool
) -> int:
    """Change `patches` in place, with `quench` never for the worse; count the developments."""
    np.random.seed(seed)
    rule, cells = _ruled(network, arena, patches), len(arena.target)
    correct, best_step, _ = grow(rule, arena)
    frames = np.empty((arena.terms.steps + 1, cells), np.uint8)
    for cell in range(cells):
        frames[0, cell] = arena.start[cell]
    _record(rule, arena, frames, max(1, best_step))
    developments, neighbourhoods = 2, network.outputs ** arena.torus.neighbours.shape[1]
    for _ in range(tries):
        if correct == cells:
            break
        # Mostly a cell on the way to a wrong one, and the later the better, as less depends on it.
        cell, step = np.random.randint(cells), max(0, best_step - 1)
        for _ in range(cells if np.random.random() < 0.8 else 0):
            if frames[step + 1, cell] != arena.target[cell]:
                break
            cell = np.random.randint(cells)
        state = signed(arena.target[cell])
        while step and np.random.random() < 0.65:
            step, state = step - 1, np.random.randint(network.outputs)
            cell = arena.torus.neighbours[cell, np.random.randint(arena.torus.neighbours.shape[1])]
        code = signed(code_at(arena.torus, frames[step], cell, network.outputs))
        slot = np.random.randint(len(patches))
        if np.random.random() < 0.15:
            code = -1
        elif state == frames[step + 1, cell] or code % neighbourhoods == 0:
            continue  # no change, or the quiescent neighbourhood
        else:
            for other in range(len(patches)):
                if patches[other, 0] == code or (
                    patches[other, 0] < 0 and patches[slot, 0] != code
                ):
                    slot = other
        old_code, old_state = patches[slot, 0], patches[slot, 1]
        if code == old_code == -1:
            continue
        _swap_in(rule, patches, slot, code, state)
        new_correct, new_step, _ = grow(rule, arena)
        developments += 1
        if new_correct >= correct + (0.0 if quench else _TEMPERATURE) * np.log(np.random.random()):
            correct, best_step = new_correct, new_step
            _record(rule, arena, frames, max(1, best_step))
            developments += 1
        else:
            _swap_in(rule, patches, slot, old_code, old_state)
    return developments


@kernel
def _drop_needless(network: Network, arena: GrowthArena, patches: Patches) -> int:
    """Returns the developments run."""
    rule, developments = _ruled(network, arena, patches), 1
    correct = grow(rule, arena)[0]
    for slot in range(len(patches)):
        code, state = patches[slot, 0], patches[slot, 1]
        if code >= 0:
            _swap_in(rule, patches, slot, -1, 0)
            developments += 1
            if grow(rule, arena)[0] < correct:
                _swap_in(rule, patches, slot, code, state)
    return developments


def _with_patches(genome: Genome, arena: GrowthArena, patches: Patches) -> Genome:
    states, count = len(genome.outputs), arena.torus.neighbours.shape[1]
    codes, wanted = patches[patches[:, 0] >= 0].T
    cells, *around = np.unravel_index(
        codes, (arena.terms.table_size // states**count, *[states] * count)
    )
    seen = arena.terms.state_values[np.transpose(around)]
    return with_patches(genome, np.hstack([seen, arena.torus.positions[cells]]), wanted.tolist())
