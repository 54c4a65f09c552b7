import pytest

from tests.run.cases import write_cases


@pytest.fixture
def out(tmp_path):
    """The output folder, beside the small cases and their inputs."""
    write_cases(tmp_path)
    return tmp_path / "out"
