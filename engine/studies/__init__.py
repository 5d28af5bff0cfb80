"""Many runs at once, and the experiments of both papers."""
