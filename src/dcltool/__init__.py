"""Biomarker discovery on AnnData, with every step refitted inside each validation fold."""

import lazy_loader

__version__ = "0.1.0"

# The names are in __init__.pyi, and are imported on first use: torch, scanpy and scikit-learn take
# seconds each.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
