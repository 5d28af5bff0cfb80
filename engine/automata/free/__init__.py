"""Free mode: automata that a person breeds by taste."""
