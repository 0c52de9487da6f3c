"""What is measured only where the outcome is a class."""
