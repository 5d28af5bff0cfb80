"""Two-state rules on a ring of cells, which are to compute something about all of it."""
