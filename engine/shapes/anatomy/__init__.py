"""Places on a seed that a change can be aimed at: its parts, and what a person has painted."""
