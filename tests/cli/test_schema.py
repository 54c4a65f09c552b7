"""`tacit schema`. case_keys_test.cpp holds its keys and their types to the reader's."""

import json
import subprocess
import tomllib

import pytest
from jsonschema import Draft7Validator

from tests.conftest import NO_GPU
from validation.program import EXAMPLES, PROGRAM, ROOT, environment

CASES = sorted([*EXAMPLES.glob("*.toml"), *ROOT.glob("tests/cases/**/*.toml"), *ROOT.glob("tests/data/**/case.toml")])


@pytest.fixture(scope="module")
def schema():
    schema = json.loads(subprocess.check_output([PROGRAM, "schema"], env=environment() | NO_GPU))
    Draft7Validator.check_schema(schema)
    return schema


def faults(schema, text):
    return {error.json_path: error.message for error in Draft7Validator(schema).iter_errors(tomllib.loads(text))}


def test_every_example_and_test_case_passes(schema):
    assert len(CASES) > 25
    for case in CASES:
        assert not faults(schema, case.read_text()), f"{case}; the head of docs/case-keys.md says how rows give types"


def test_formulas_and_any_letter_case_pass(schema):
    assert not faults(schema, 'solver = "LBM"\nconstants.U = "2*pi"\nlattice = {stencil = "d2q9", velocity = "1/U"}')


@pytest.mark.parametrize(
    ("solver", "line", "place"),
    [
        ("lbm", "fluid.viscocity = 1", "$.fluid"),
        ("lbm", "fliud.viscosity = 1", "$"),
        ("lbm", "fluid.viscosity = true", "$.fluid.viscosity"),
        ("lbm", "fluid.viscosity = [1, 2]", "$.fluid.viscosity"),
        ("lbm", "fluid = 1", "$.fluid"),
        ("lbm", "domain.min = 0", "$.domain.min"),
        ("lbm", 'domain.periodic = ["w"]', "$.domain.periodic[0]"),
        ("lbm", 'boundary.x_min.type = "inlet"', "$.boundary.x_min.type"),
        ("lbm", 'body.name = "ball"', "$.body"),
        ("lbm", "body = [{radius = 1}]", "$.body[0]"),
        ("lbm", 'checkpoint.at_end = "true"', "$.checkpoint.at_end"),
        ("lbm", "linear.ky = 0.3", "$"),
        ("flux-tube", 'geometry.model = "torus"', "$.geometry.model"),
        ("flux-tube", "species = [{name = 1}]", "$.species[0].name"),
        ("global", "geometry.shear = 1", "$.geometry"),
        ("fluid", "", "$.solver"),
    ],
)
def test_a_wrong_key_or_type_fails_in_its_place(schema, solver, line, place):
    assert list(faults(schema, f'solver = "{solver}"\n{line}')) == [place]


def test_a_key_has_the_description_and_the_choices_of_the_reference(schema):
    key = schema["properties"]["lattice"]["properties"]["collision"]
    assert key["description"].startswith("Default: chosen\n\n")
    assert "for high Reynolds numbers" in key["description"]
    assert key["anyOf"][0]["enum"] == ["trt", "srt", "cumulant"]
