"""The search behind `discover`: Gaussian discriminants, their rankings, and the choice."""
