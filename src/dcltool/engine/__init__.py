"""Recipes, and their validation on held-out subjects."""
