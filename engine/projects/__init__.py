"""A run, its history and the file that keeps them, for automata and shapes alike."""
