"""Results as text, figures and HTML. Nothing is decided here."""
