"""Compositional pattern-producing networks: the genome, its functions, its evaluation."""
