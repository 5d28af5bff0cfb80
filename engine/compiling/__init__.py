"""How kernels get compiled: cheaply, once, and on every core."""
