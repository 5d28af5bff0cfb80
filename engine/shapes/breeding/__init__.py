"""How a CPPN describes a solid: its encodings, their evaluation, and its traits."""
