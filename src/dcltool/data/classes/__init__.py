"""What a file holds of an outcome that is a class."""
