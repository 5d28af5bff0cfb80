"""How a child is made: what it inherits, and the mutations that can be played on it."""
