"""Seeded CPPNs: a CPPN as a solid, which may read its distance from a seed object."""
