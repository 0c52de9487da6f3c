"""The class target, with its metrics and its statistics of single features."""
