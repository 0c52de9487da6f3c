"""The built-in plugins, a folder for each kind, and the mathematics that they share."""
