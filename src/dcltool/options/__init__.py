"""The commands and their options, each declared once. This loads no numerical library."""
