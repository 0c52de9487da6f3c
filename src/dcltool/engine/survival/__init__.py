"""The survival target, with its metrics, its curves and the mathematics of Cox models."""
