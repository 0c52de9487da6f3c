"""Recipes, models, targets and splits, on arrays only."""
