"""What `qc` measures and checks, blind to the outcome except where it looks for confounding."""
