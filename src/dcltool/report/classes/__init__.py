"""The wording and the figures of an outcome that is a class."""
