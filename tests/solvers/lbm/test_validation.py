import pytest

from validation import forces, lbm, moving, openings, thinning

QUICK = lbm.QUICK | openings.QUICK | thinning.QUICK | forces.QUICK | moving.QUICK


@pytest.mark.parametrize("name", QUICK)
def test_reference_case(name, tmp_path):
    comparisons = list(QUICK[name](tmp_path))
    assert comparisons
    assert [row for row in comparisons if not row.passes] == []
