"""Equilibria from files, general shapes and the slab, against what is known exactly."""

import gzip
import re

import numpy as np
import pytest
from scipy.integrate import cumulative_simpson
from scipy.optimize import newton
from scipy.special import ive, wofz

from tests.solvers.flux_tube.cases import COARSE, CYCLONE, eigenvalue
from validation.flux_tube import grid
from validation.program import set_options
from validation.runner import read_columns

NO_SURFACE = re.sub(r"(safety_factor|shear|inverse_aspect_ratio) = .*\n", "", CYCLONE.read_text())
NO_STEPS = {**grid(1, 32, 16, 12), "linear.ky": [0.3], "time.steps": 0}
MU0 = 4e-7 * np.pi


class Solovev:
    """psi = c x², where x² = (R Z/kappa)² + (R² - axis²)²/4. F is constant, and the pressure linear in psi."""

    axis, kappa, c, current, edge, lift = 1.7, 1.6, 0.12, 3.4, 0.85, 0.05
    pressure_slope = -2 * c * (1 + 1 / kappa**2) / MU0

    def flux(self, r, z):
        return self.c * ((r * z / self.kappa) ** 2 + (r**2 - self.axis**2) ** 2 / 4)

    def point(self, x, t):
        r = np.sqrt(self.axis**2 + 2 * x * np.cos(t))
        return r, self.kappa * x * np.sin(t) / r

    def field(self, x, t):
        r, z = self.point(x, t)
        slopes = (slope(lambda h: self.flux(r + h, z)), slope(lambda h: self.flux(r, z + h)))
        return np.hypot(self.current, np.hypot(*slopes)) / r

    def tangents(self, x, t):
        return slope(lambda h: np.array(self.point(x + h, t))), slope(lambda h: np.array(self.point(x, t + h)))

    def toroidal_angle(self, x, t):
        """Along a field line, from the first t on."""
        (r_x, z_x), (r_t, z_t) = self.tangents(x, t)
        rate = self.current * (r_x * z_t - r_t * z_x) / (self.point(x, t)[0] * 2 * self.c * x)
        return cumulative_simpson(rate, x=t, initial=0)

    def q(self, x):
        return self.toroidal_angle(max(x, 1e-3), np.linspace(0, np.pi, 201))[-1] / np.pi

    def text(self, sign=1, field=1, unit=1, pascals=1, size=(65, 97)):
        r, z = np.linspace(0.9, 2.5, size[0]), np.linspace(-1.3, 1.3, size[1])
        shares, edge = np.linspace(0, 1, size[0]), self.c * self.edge**2
        scale, offset, ones = sign * unit, -0.3, np.ones(size[0])
        head = [1.6, 2.6, 1.7, 0.9, self.lift, self.axis, self.lift, offset, offset + scale * edge, 2 * field]
        boundary = np.column_stack(self.point(self.edge, np.linspace(0, 2 * np.pi, 41))) + [0, self.lift]
        lists = [
            head + [0] * 10,
            field * self.current * ones,
            self.pressure_slope * edge * (shares - 1) / pascals,
            0 * ones,
            self.pressure_slope / scale * ones,
            offset + scale * self.flux(r, z[:, None]).ravel(),
            [sign * field * self.q(self.edge * np.sqrt(share)) for share in shares],
        ]
        heading = f"{'  SOLOVEV  1 ms':48}{3:4}{size[0]:4}{size[1]:4}\n"
        return heading + "".join(map(in_fives, lists)) + f"{41:5}{0:5}\n" + in_fives(boundary.ravel())


def slope(function, step=1e-4):
    return (function(step) - function(-step)) / (2 * step)


def in_fives(values):
    return "".join("".join(f"{value:16.9E}" for value in values[n : n + 5]) + "\n" for n in range(0, len(values), 5))


@pytest.fixture
def on_file(run, tmp_path):
    def call(contents, settings=None, **how):
        (tmp_path / "g000001").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        keys = {"geometry.model": "eqdsk", "geometry.file": "g000001", "geometry.surface": 0.5}
        return run(NO_SURFACE, NO_STEPS | keys | (settings or {}), **how)

    return call


def geometry_of(done):
    return read_columns(done.folder / "tables/geometry.csv")


@pytest.mark.parametrize("flux", [0.1, 0.8])
def test_a_surface_of_a_file_has_the_metric_and_the_drift_of_the_whole_equilibrium(on_file, flux):
    exact = Solovev()
    done = on_file(exact.text(), {"geometry.surface": flux})
    x, t = exact.edge * np.sqrt(flux), np.linspace(0, np.pi, 2001)
    r, z = exact.point(x, t)
    (r_x, z_x), (r_t, z_t) = exact.tangents(x, t)
    major, radius, radius_x = (r[0] + r[-1]) / 2, (r[0] - r[-1]) / 2, (r_x[0] - r_x[-1]) / 2
    field, kappa = exact.current / major, z.max() / radius
    assert done.results["surface"] == pytest.approx(
        {
            "major_radius": major,
            "field": field,
            "inverse_aspect_ratio": radius / major,
            "safety_factor": exact.q(x),
            "shear": radius / radius_x * slope(lambda h: np.log(exact.q(x + h)), 1e-3),
            "elongation": kappa,
            "triangularity": (major - r[z.argmax()]) / radius,
            "shift": (r_x[0] + r_x[-1]) / 2 / radius_x,
            "minor_radius": np.ptp(exact.point(exact.edge, t)[0]) / 2,
        },
        rel=1e-3,
        abs=1e-3,
    )
    flux_slope = 2 * exact.c * x / radius_x
    gradient = MU0 * major * exact.pressure_slope * flux_slope / field**2
    assert (done.results["pressure_gradient"], done.summary["warnings"]) == (pytest.approx(gradient, rel=1e-3), [])

    def along_normal(function):
        """∇function · ∇r/|∇r|²"""
        by_x = slope(lambda h: function(x + h, t), 1e-3)
        by_t = np.gradient(function(x, t), t, edge_order=2)
        return (by_x - by_t * (r_x * r_t + z_x * z_t) / (r_t**2 + z_t**2)) / radius_x

    expected = {
        "B": exact.field(x, t) / field,
        "gxx": radius_x**2 * (r_t**2 + z_t**2) / (r_x * z_t - r_t * z_x) ** 2,
        "slant": flux_slope / field * along_normal(exact.toroidal_angle),
        "normal": major * along_normal(exact.field) / exact.field(x, t),
    }
    found = {name: column[16:] for name, column in geometry_of(done).items()}
    found["slant"] = found["gxy"] / found["gxx"]
    found["normal"] = found["Ky"] - found["Kx"] * found["slant"]
    for name, values in expected.items():
        there = np.interp(found["z"], np.arctan2(z / kappa, r - major), values)
        assert found[name] == pytest.approx(there, abs=3e-3 * np.abs(values).max()), name


def test_signs_units_and_ways_of_saving_do_not_matter(on_file):
    exact = Solovev()
    plain = exact.text()
    expected = geometry_of(on_file(plain))
    heading, _, body = plain.partition("\n")
    for contents in (
        exact.text(sign=-1),
        exact.text(field=-1, unit=2 * np.pi),
        gzip.compress((plain.replace("\n", "\r\n") + "\0 &OUT1 /").encode()),
        heading + "\n" + body.replace("E", "D").replace(" 0.000000000D+00", "-1.000000000-120"),
    ):
        done = on_file(contents)
        assert done.summary["warnings"] == []
        assert all(geometry_of(done)[name] == pytest.approx(column, abs=1e-4) for name, column in expected.items())


def test_profiles_that_contradict_each_other_are_warned_of(on_file):
    assert "PRES whose slope is 0.001 times" in on_file(Solovev().text(pascals=1e3)).summary["warnings"][0]
    assert "QPSI" in on_file(Solovev().text(unit=1.2)).summary["warnings"][0]


@pytest.mark.parametrize(
    ("damage", "surface", "words"),
    [
        (lambda text: text[: text.index("\n", 50000)], 0.5, "numbers of PSIRZ; it is cut short"),
        (lambda text: text[: text.index("   41    0")], 0.5, "NBBBS"),
        (lambda text: text.replace("  65  97", "  65  96"), 0.5, "not as its first line says"),
        (lambda text: text.replace("3.400000000E+00", "            NaN", 1), 0.5, '"NaN" in line 6'),
        (lambda text: "z,B\n1,2\n", 0.5, "give a G-EQDSK file"),
        (lambda text: "", 0.5, "give a G-EQDSK file"),
        (lambda text: text, 1.0, "outside the plasma"),
        (lambda text: text, -0.1, "outside the plasma"),
        (lambda text: text.replace("-2.133000000E-01", " 2.133000000E+00", 1), 0.9, "not closed"),
    ],
)
def test_a_bad_file_or_surface_is_refused_with_its_cause(tacit, tmp_path, damage, surface, words):
    (tmp_path / "g1").write_text(damage(Solovev().text()))
    (tmp_path / "case.toml").write_text(NO_SURFACE)
    keys = {"geometry.model": "eqdsk", "geometry.file": "g1", "geometry.surface": surface}
    assert words in tacit("check", "case.toml", *set_options(keys), status=2).stderr


@pytest.mark.parametrize(("model", "key"), [("eqdsk", "shear"), ("vmec", "safety_factor"), ("eqdsk", "elongation")])
def test_a_shape_beside_a_file_is_refused_as_the_files_own(tacit, tmp_path, model, key):
    (tmp_path / "case.toml").write_text(NO_SURFACE)
    keys = {"geometry.model": model, "geometry.file": "g1", "geometry.surface": 0.5, f"geometry.{key}": 2}
    refusal = tacit("check", "case.toml", *set_options(keys), status=2).stderr
    assert f"geometry.{key} = 2 stands beside geometry.file, whose equilibrium sets" in refusal


def test_a_general_shape_has_the_gradient_of_its_formula_and_the_modes_of_its_mirror_image(run):
    even = {"elongation": 1.5, "elongation_shear": 0.1, "triangularity": 0.2, "squareness": 0.06}
    even |= {"squareness_shear": 0.1, "shift": -0.1}
    odd = {"tilt": 0.1, "tilt_shear": 0.05, "ovality": -0.07, "ovality_shear": 0.1, "vertical_shift": 0.05}

    def shaped(sign):
        shape = even | {key: sign * value for key, value in odd.items()} | {"model": "miller"}
        keys = {f"geometry.{key}": value for key, value in shape.items()}
        return run(CYCLONE, COARSE | keys | {"grid.z_points": 60, "linear.ky": [0.3], "time.end": 100})

    def point(r, t):
        def term(name):
            return (even | odd)[name] + (even | odd)[f"{name}_shear"] * (r / 0.18 - 1)

        angle = t + np.arcsin(0.2) * np.sin(t) - term("squareness") * np.sin(2 * t)
        angle += term("tilt") + term("ovality") * np.cos(t)
        height = 1.5 * (1 + 0.1 * (r / 0.18 - 1)) * r * np.sin(t)
        return np.array([1 - 0.1 * (r - 0.18) + r * np.cos(angle), 0.05 * (r - 0.18) + height])

    upright = shaped(1)
    found = geometry_of(upright)
    (r_r, z_r), (r_t, z_t) = slope(lambda h: point(0.18 + h, found["z"])), slope(lambda h: point(0.18, found["z"] + h))
    assert found["gxx"] == pytest.approx((r_t**2 + z_t**2) / (r_r * z_t - r_t * z_r) ** 2, rel=1e-6)
    assert eigenvalue(shaped(-1)) == pytest.approx(eigenvalue(upright), rel=2e-3)


def test_a_slab_without_shear_has_the_root_of_its_dispersion_relation(run):
    ky, parallel = 0.6, 0.8

    def dispersion(omega):
        zeta, b = omega / (np.sqrt(2) * parallel), ky**2
        z, gamma0, gamma1 = 1j * np.sqrt(np.pi) * wofz(zeta), ive(0, b), ive(1, b)
        drive = -ky * (2.2 * gamma0 + 15 * (b * (gamma1 - gamma0) - gamma0 / 2)) * z
        drive -= ky * 15 * gamma0 * zeta * (1 + zeta * z)
        return 2 + (omega * gamma0 * z - drive) / (np.sqrt(2) * parallel)

    root = newton(dispersion, -1.5 + 0.5j)
    keys = {"geometry.model": "slab", "geometry.safety_factor": -1 / parallel, "species.ion.temperature_gradient": 15}
    done = run(NO_SURFACE, keys | grid(1, 32, 48, 16) | {"linear.ky": [ky], "time.end": 200})
    assert eigenvalue(done) == pytest.approx(complex(root.imag, -root.real), rel=0.01)
