"""What the later steps may ask of a fitted preprocessor, of one modality or of several."""

from typing import Any

import numpy as np


class Prepared:
    """What every fitted preprocessor says of its features. As it stands, they are one modality."""

    kept_: np.ndarray
    mid_: np.ndarray
    fill_: np.ndarray
    center_: np.ndarray
    spread_: np.ndarray

    @property
    def fills_low(self) -> bool:
        """Whether a gap is taken for a value that was too low to detect."""
        return bool((self.fill_ < self.mid_).any())

    @property
    def ignored(self) -> np.ndarray:
        """Mask of the kept features that always get their median, since the laboratory to which
        the model was calibrated did not measure them."""
        return vars(self).get("ignored_", np.zeros(len(self.mid_), dtype=bool))

    @property
    def medians(self) -> np.ndarray:
        """The kept features' training medians, as `transform` returns them."""
        return (self.mid_ - self.center_) / self.spread_

    @property
    def parts(self) -> dict[int, Any]:
        """The preprocessor of each modality, by its code."""
        return {0: self}

    @property
    def modality(self) -> np.ndarray | None:
        """The code of each kept feature's modality, if there are any."""
        return None

    @property
    def libraries(self) -> dict[int, np.ndarray]:
        """For each of the `parts` that is counts, the mask of the input features that give a
        sample's depth."""
        found = {}
        for code, part in self.parts.items():
            if part.normalize_ == "tmm":
                found[code] = self.columns_of(code)
                found[code][found[code].copy()] = part.reference_ > 0
        return found

    def columns_of(self, code: int) -> np.ndarray:
        """Mask of the input features of one of the `parts`."""
        return np.ones(len(self.kept_), dtype=bool)

    def lacking(self, X: np.ndarray) -> np.ndarray:
        """Mask of the gaps that are there because a sample lacks a whole modality."""
        return np.zeros(X.shape, dtype=bool)
