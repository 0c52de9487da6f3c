"""Gene sets among selected features."""
