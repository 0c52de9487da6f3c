"""Discriminant analysis: the moments of the classes, and the blend that `gaussian` is."""
