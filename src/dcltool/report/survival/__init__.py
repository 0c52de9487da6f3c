"""The words and figures for an outcome that is a time to an event."""
