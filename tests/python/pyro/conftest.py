"""pyrokinetics needs an older NumPy and xarray than the other tests, so `make test` runs these in build/pyro-env."""

from pathlib import Path

import pytest


def pytest_collection_modifyitems(items):
    """pyrokinetics and its libraries warn all the time. Tacit's own warnings stay errors."""
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.filterwarnings("ignore", "error:::tacit_sim"))
