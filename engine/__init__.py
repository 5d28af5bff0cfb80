"""Everything that computes. It has no Qt, so scripts can use it."""
