"""The commands, as functions on AnnData objects."""
