"""Views. They show values and emit intent; they own no run and start no thread."""
