"""The continuous target, with its metrics and its prediction intervals."""
