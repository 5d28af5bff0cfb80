"""Sets a rule's weights by gradient, on a pool of organisms of all ages that are wounded in turn.

Each step runs two of them on for a short while, and backpropagates their distance from the target.
They go back into the pool as they then are, so what is learnt also holds at a great age.
"""

import numpy as np

from engine.automata.chemistry.habitat import Habitat, Wound
from engine.automata.chemistry.lanes import Floats
from engine.automata.chemistry.layers import Unrolled
from engine.automata.chemistry.soap import Soap
from engine.automata.chemistry.tissue import Aim, backpropagate
from engine.automata.chemistry.trial import grown
from engine.cppn.genome import Genome
from engine.progress import Progress
from engine.threads import spread

POOL, STEPS, SETTLING_STEPS = 16, 20, 6
RATE, HALF_RATE_AGE, WARM_UP = 0.03, 400, 6
OUTPUT_RATE = 0.1
"""Of `RATE`. The outputs add up from step to step, so a little goes far."""
_HOPELESS, _STEPS_TO_GROW_A_CELL = 0.8, 1.3
_SLASHES, _HARD_WOUNDS = 0.15, 0.4
_AVERAGING = 0.03


class ChemicalLesson:
    def __init__(
        self,
        genome: Genome,
        habitat: Habitat,
        aim: Aim,
        hard: tuple[Wound, ...],
        age: int,
        seed: int,
        progress: Progress,
    ) -> None:
        """`hard` wounds get extra practice. `age` is the gradient steps that have gone before."""
        self._unrolled, self._habitat, self._aim, self._age = Unrolled(genome), habitat, aim, age
        self._layers, self._genes = self._unrolled.layers, self._unrolled.genes
        self._hard = hard
        self._rng = np.random.default_rng(seed)
        self._average = self._layers.weights.copy()
        self._optimisers = [Soap(*m.shape) for m in self._layers.matrices(self._average)]
        # The pool is grown anew, so that a population is all that a run needs to go on.
        self._pool, steps = [habitat.zygote()], STEPS if age else 0
        while len(self._pool) < POOL:
            self._pool.append(grown(self._layers, habitat, self._pool[-1], steps, progress))
        self._pool_losses, self._pool_ages = np.zeros(POOL), np.arange(POOL) * steps
        self._losses: list[float] = []

    @property
    def genome(self) -> Genome:
        """With the mean of its recent weights, which is better than any of them."""
        return self._unrolled.written_back(self._average)

    @property
    def loss(self) -> float:
        """Lately, where 1 is that of an empty dish."""
        return float(np.mean(self._losses[len(self._losses) // 2 :]))

    def step(self) -> None:
        # The length varies, or the rule could come right only on cue. The first steps count a
        # little, as an organism that dies in them leaves no other gradient.
        shares = np.ones(STEPS + self._rng.integers(5), np.float32)
        shares[: SETTLING_STEPS - STEPS] = 0.1
        shares /= shares.sum()
        batch = self._next_batch()

        def gradient_of(member: int) -> Floats:
            gradient = np.empty_like(self._average)
            loss = backpropagate(
                self._layers, self._habitat.dish, self._pool[member], self._aim, shares, gradient
            )
            self._pool_losses[member] = loss / self._aim.empty_loss
            # One organism that is running wild must not drown the others.
            size = np.sqrt(np.square(gradient, dtype=float).sum())
            return gradient / np.float32(size) if 1e-30 < size < 1e30 else np.zeros_like(gradient)

        gradient = np.sum(spread(gradient_of, batch), axis=0) * self._genes
        self._pool_ages[batch] += len(shares)
        self._losses.append(float(self._pool_losses[batch].mean()))
        self._descend(gradient)

    def _next_batch(self) -> list[int]:
        """The worse of them starts again from one cell every other time, and the better is cut.
        One that has not had the time to grow is left alone."""
        losses = self._pool_losses
        batch = sorted(self._rng.choice(POOL, 2, replace=False).tolist(), key=losses.__getitem__)
        better, worse = batch
        for member in batch:
            if self._pool_ages[member] < _STEPS_TO_GROW_A_CELL * self._habitat.reach:
                continue
            if losses[member] > _HOPELESS or (member == worse and len(self._losses) % 2 == 0):
                self._pool[member], self._pool_ages[member] = self._habitat.zygote(), 0
            elif member == better:
                self._habitat.cut(self._pool[member], self._next_wound())
        return batch

    def _next_wound(self) -> Wound:
        rng, habitat = self._rng, self._habitat
        if self._hard and rng.random() < _HARD_WOUNDS:
            centre = self._hard[rng.integers(len(self._hard))].start
            return habitat.wound_at(rng.normal(centre), rng.uniform(0.22, 0.33))
        if rng.random() < _SLASHES:
            return habitat.random_slash(rng)
        return habitat.random_wound(rng, rng.uniform(0.1, 0.45))

    def _descend(self, gradient: Floats) -> None:
        layers, steps = self._layers, len(self._losses)
        rate = RATE * min(1, steps / WARM_UP) / (1 + (self._age + steps) / HALF_RATE_AGE)
        change = np.empty_like(gradient)
        parts = zip(self._optimisers, *map(layers.matrices, (gradient, change)), strict=True)
        for optimiser, of_matrix, its_change in parts:
            its_change[:] = optimiser.direction(of_matrix)
        layers.matrices(change)[-1][:] *= OUTPUT_RATE
        layers.weights[:] -= rate * change * self._genes
        self._average += max(_AVERAGING, 4 / (steps + 3)) * (layers.weights - self._average)
