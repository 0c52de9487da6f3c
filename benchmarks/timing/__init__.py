"""The rows of speed.py and scale.py, and their baselines."""
