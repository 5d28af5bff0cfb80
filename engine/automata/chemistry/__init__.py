"""Automata whose cells hold chemicals: how they run, how they are judged, and how they learn."""
