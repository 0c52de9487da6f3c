"""What is measured only where the outcome is a number or a time to an event."""
