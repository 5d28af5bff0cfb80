"""Tasks of one's own: a Python file with the starts and a score. docs/tasks.md describes it."""
