"""The commands as functions on AnnData objects, one to a file."""
