"""SOAP (Vyas and others, 2024): Adam, in the eigenbases of a gradient's rows and columns.

A cell's inputs are strongly correlated, and this takes steps as if they were not.
"""

import numpy as np

from engine.automata.chemistry.lanes import Floats

MOMENTUM, MEMORY = 0.8, 0.95
REFRESH = 12
"""Steps between eigendecompositions."""


class Soap:
    """For one matrix."""

    def __init__(self, rows: int, columns: int) -> None:
        self._mean, self._square = np.zeros((2, rows, columns), np.float32)
        self._of_rows = np.zeros((rows, rows), np.float32)
        self._of_columns = np.zeros((columns, columns), np.float32)
        self._left, self._right = np.eye(rows, dtype=np.float32), np.eye(columns, dtype=np.float32)
        self._steps = 0

    def direction(self, gradient: Floats) -> Floats:
        """Uphill, with entries of about 1. Only the gradient's direction counts."""
        gradient = gradient / (np.linalg.norm(gradient) + np.float32(1e-20))
        self._steps += 1
        self._mean += (1 - MOMENTUM) * (gradient - self._mean)
        self._of_rows += (1 - MEMORY) * (gradient @ gradient.T - self._of_rows)
        self._of_columns += (1 - MEMORY) * (gradient.T @ gradient - self._of_columns)
        if self._steps % REFRESH == 0 or self._steps in (1, 3, 6):
            left, right = np.linalg.eigh(self._of_rows)[1], np.linalg.eigh(self._of_columns)[1]
            self._square = (left.T @ self._left) ** 2 @ self._square @ (self._right.T @ right) ** 2
            self._left, self._right = left, right
        ahead = MOMENTUM * self._mean + (1 - MOMENTUM) * gradient  # as Nesterov has it
        turned, ahead = self._left.T @ np.stack([gradient, ahead]) @ self._right
        self._square += (1 - MEMORY) * (turned * turned - self._square)
        spread = np.sqrt(self._square / (1 - MEMORY**self._steps)) + 1e-6
        scaled = ahead / spread / (1 - MOMENTUM ** (self._steps + 1))
        return np.asarray(self._left @ scaled @ self._right.T)
