"""What a file holds of an outcome that is a number or a time to an event."""
