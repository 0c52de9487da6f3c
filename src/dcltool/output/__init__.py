"""Figures, text and the report. These read results and compute none."""
