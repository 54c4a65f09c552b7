import shutil

import matplotlib.pyplot as plt
import pytest

import tacit_sim
from validation.program import EXAMPLES, ROOT


def test_a_flow_from_an_array_to_a_plot(execute_notebook):
    notebook = execute_notebook(EXAMPLES / "notebooks/flow.ipynb")
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.get("data", {}) for output in outputs]
    assert sum("image/png" in data for data in shown) == 3
    assert any("Water between grains" in data.get("text/html", "") for data in shown)
    assert any(" % |" in str(output) for output in outputs)  # the progress bar

    run = tacit_sim.open("grains.out")
    assert (run.summary["converged"], run.summary["verdict"], run.summary["warnings"]) == (True, "sound", [])
    # By Darcy's law, the permeability is the viscosity times the mean velocity, over the acceleration of 1.
    mean_velocity = run.fields().velocity.sel(component="x").mean().item()
    assert run.results["permeability"] == pytest.approx(1e-6 * mean_velocity, rel=1e-3, abs=0)


@pytest.mark.parametrize("page", ["python.md", "tridiagonal.md", "tutorial.md"])
def test_the_first_python_of_a_page_works(page):
    shutil.copytree(ROOT / "tests/data/lbm-refined-1", "cylinder.out")
    code = (ROOT / "docs" / page).read_text().partition("```python\n")[2].partition("```")[0]
    assert "tacit_sim" in code
    exec(code)
    plt.close("all")
