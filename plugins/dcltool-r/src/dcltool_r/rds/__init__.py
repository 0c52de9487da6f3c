"""Bioconductor's containers in .rds files."""
