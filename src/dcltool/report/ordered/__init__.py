"""What the reports of a number and of a time to an event share."""
