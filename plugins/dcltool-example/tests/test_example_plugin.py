import numpy as np
import pytest
from dcltool_example.kruskal import Kruskal

from dcltool.testing import contract


@pytest.mark.parametrize("check", contract("dcltool-example"), ids=str)
def test_contract(check):
    check()


def test_repeated_visits_add_no_evidence():
    # Ranks 1-3 against 4-6: H = 12 / (6 * 7) * (6**2 + 15**2) / 3 - 3 * 7 = 27 / 7.
    subjects = np.repeat(np.arange(6), 4)
    fitted = Kruskal().fit(subjects[:, None].astype(float), subjects // 3, groups=subjects)
    assert fitted.scores_ == pytest.approx([27 / 7])
