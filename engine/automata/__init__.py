"""CA-NEAT: a CPPN as the rule of a cellular automaton that grows or copies a pattern."""
