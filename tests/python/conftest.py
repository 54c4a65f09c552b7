"""The package is that of python/, and drives the program of build/release."""

import sys

import matplotlib
import nbformat
import pytest
from nbclient import NotebookClient

from tests.conftest import NO_GPU
from validation.program import MPI_ENVIRONMENT, PROGRAM, ROOT

matplotlib.use("agg")


@pytest.fixture(scope="module", autouse=True)
def package_environment():
    """Also for the Pythons that the program and the notebooks start."""
    places = {"TACIT": PROGRAM, "TACIT_PYTHON": sys.executable, "PYTHONPATH": ROOT / "python"}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (MPI_ENVIRONMENT | NO_GPU | places).items():
            patch.setenv(name, str(value))
        yield


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def execute_notebook(tmp_path):
    """Runs all cells of a notebook in the test's folder, and returns it with their outputs. An error fails the test."""

    def call(path):
        notebook = nbformat.read(path, as_version=4)
        client = NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}})
        client.create_kernel_manager().transport = "ipc"
        client.km.ip = str(tmp_path / "kernel")
        return client.execute(cleanup_kc=True)

    return call
