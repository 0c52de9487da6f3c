"""A user's own scikit-learn estimator in a slot of the recipe, with no plugin."""
