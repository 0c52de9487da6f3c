"""What the outcomes that put patients in an order share: a number, and a time to an event."""
