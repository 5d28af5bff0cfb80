"""Searches: they propose genomes, and a task or a person judges them."""
