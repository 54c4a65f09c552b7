"""The flux-tube equations once more, in s-alpha geometry: whole arrays, explicit ghosts, a bracket by direct sums."""

import math
import tomllib

import numpy as np

FIRST = np.array([1, -8, 0, 8, -1]) / 12
SECOND = np.array([-1, 16, -30, 16, -1]) / 12
FOURTH = np.array([1, -4, 6, -4, 1])
UPWIND = np.array([-2, 15, -60, 20, 30, -3, 0]) / 60
Z, SPECIES, MU, KY, KX, V = range(6)


def bessel(order, x):
    angles = (np.arange(200) + 0.5) * np.pi / 200
    return np.cos(order * angles - x[..., None] * np.sin(angles)).mean(-1)


def on(axis, values):
    return np.reshape(values, [-1 if n == axis else 1 for n in range(6)])


def banded(size, weights):
    return sum(weight * np.eye(size, k=n - len(weights) // 2) for n, weight in enumerate(weights))


class Oracle:
    """Arrays have the axes (z, species, mu, ky, kx, v)."""

    def __init__(self, case_text):
        case = self.case = tomllib.loads(case_text)
        shape, grid, box = case["geometry"], case["grid"], case["nonlinear"]
        self.eta = {"parallel": 0.1, "velocity": 0, "perpendicular": 0, "upwind": False} | case.get("dissipation", {})
        self.beta = case.get("fields", {}).get("beta", 0) / 2

        def of_species(key, default):
            return on(SPECIES, [species.get(key, default) for species in case["species"]])

        self.e, self.m, self.n, self.t = (of_species(key, 1) for key in ("charge", "mass", "density", "temperature"))
        self.nu = of_species("collision_frequency", 0)
        self.u = np.sqrt(self.t / self.m)
        turns, nz, nmu = grid.get("turns", 1), grid["z_points"], grid["mu_points"]
        self.dz, self.dv = 2 * np.pi * turns / nz, 2 * grid["v_max"] / (grid["vpar_points"] - 1)
        z = on(Z, -np.pi * turns + self.dz * np.arange(nz))
        v = self.v = on(V, np.linspace(-grid["v_max"], grid["v_max"], grid["vpar_points"]))
        w = on(MU, np.linspace(0, grid["v_max"], nmu))
        self.mu, self.nx = w**2 / 2, box["kx_modes"] // 2
        dkx = 2 * np.pi * abs(shape["shear"]) * box["ky_min"] / box.get("box_multiple", 1)
        self.kx = on(KX, dkx * np.arange(-self.nx, self.nx + 1))
        self.ky = on(KY, box["ky_min"] * np.arange(box["ky_modes"]))
        self.shift = int(math.copysign(box.get("box_multiple", 1) * turns, shape["shear"]))
        self.twist = -2j * np.pi * turns * box.get("twist_phase", 0)

        slant = shape["shear"] * z - shape.get("alpha", 0) * np.sin(z)
        self.b = 1 - shape["inverse_aspect_ratio"] * np.cos(z)
        self.db, self.along = shape["inverse_aspect_ratio"] * np.sin(z), 1 / shape["safety_factor"]
        self.k2 = (self.kx + slant * self.ky) ** 2 + self.ky**2
        self.larmor = self.k2 * self.m * self.t / (self.e * self.b) ** 2
        self.v_perp, energy = w * np.sqrt(self.b), v**2 / 2 + self.mu * self.b
        self.j0, self.j1 = (bessel(order, self.v_perp * np.sqrt(self.larmor)) for order in (0, 1))
        self.f0 = np.exp(-energy) / (2 * np.pi) ** 1.5
        self.weight = 2 * np.pi * self.dv * self.b * w * w.flat[1] * on(MU, [1, 401 / 360, 709 / 720] + [1] * (nmu - 3))
        bend = -np.sin(z) * self.kx - (np.cos(z) + slant * np.sin(z)) * self.ky
        self.drift = self.t / self.e * (v**2 + self.mu * self.b) * bend
        gradients = of_species("density_gradient", 0) + of_species("temperature_gradient", 0) * (energy - 1.5)
        self.drive = -self.t / self.e * self.ky * gradients
        self.energy = energy
        self.shape = np.broadcast_shapes(self.j0.shape, v.shape)

    def integral(self, values):
        return (self.weight * values).sum((MU, V), keepdims=True)

    def mean(self, values):
        return (values / self.b).sum(Z, keepdims=True) / (1 / self.b).sum()

    def fields(self, g):
        def over_species(values):
            return values.sum(SPECIES, keepdims=True)

        p = over_species(self.e**2 * self.n / self.t * (1 - np.i0(self.larmor) * np.exp(-self.larmor)))
        p = p + self.case.get("fields", {}).get("debye_length_squared", 0) * self.k2 + (self.k2 == 0)
        r = over_species(self.e * self.n * self.integral(self.j0 * g))
        adiabatic = self.case.get("adiabatic")
        a = abs((self.e * self.n).sum()) / adiabatic.get("temperature", 1) if adiabatic else 0
        if adiabatic and adiabatic["species"] == "electrons":
            r = r + a * (self.ky == 0) * self.mean(r / (p + a)) / self.mean(p / (p + a))
        skin = over_species(self.e**2 * self.n / self.m * self.integral(self.v**2 * self.j0**2 * self.f0))
        current = over_species(self.e * self.n * self.u * self.integral(self.v * self.j0 * g))
        return r / (p + a), self.beta * current / (self.k2 + self.beta * skin + (self.k2 == 0))

    def along_z(self, values, weights, outflow):
        """`outflow(side)` says for which v the ghosts past the end of a chain are extrapolated."""
        ghosts = []
        for side in (-1, 1):
            inner = values[::-side]  # from the end inwards
            beyond = outflow(side) * np.stack([inner[0], 2 * inner[0] - inner[1], 0 * inner[0]])
            for j, i in np.ndindex(values.shape[KY], values.shape[KX]):
                if 0 <= (partner := i + side * self.shift * j) <= 2 * self.nx:
                    beyond[:, :, :, j, i] = values[::side][:3, :, :, j, partner] * np.exp(side * self.twist * j)
            ghosts.append(beyond[::side])
        padded = np.concatenate([ghosts[0], values, ghosts[1]])[3 - len(weights) // 2 :]
        return sum(weight * padded[n : n + len(values)] for n, weight in enumerate(weights))

    def bracket(self, chi, g):
        def whole_plane(values):
            return np.concatenate([values[:, :, :, :0:-1, ::-1].conj(), values], KY)

        chi, g, ny = whole_plane(chi), whole_plane(g), self.ky.size - 1
        ky = on(KY, np.concatenate([-self.ky.ravel()[:0:-1], self.ky.ravel()]))
        total = np.zeros((*self.shape[:KY], 4 * ny + 1, 4 * self.nx + 1, self.v.size), complex)
        for j, i in np.ndindex(g.shape[KY], g.shape[KX]):
            cross = self.kx.flat[i] * ky - ky.flat[j] * self.kx
            total[:, :, :, j : j + 2 * ny + 1, i : i + 2 * self.nx + 1] -= (
                cross * chi[:, :, :, j : j + 1, i : i + 1] * g
            )
        return total[:, :, :, 2 * ny : 3 * ny + 1, self.nx : 3 * self.nx + 1]

    def collisions(self, h):
        nmu, nv, v = self.shape[MU], self.shape[V], self.v.ravel()
        along_v = banded(nv, SECOND) / self.dv**2 + v[:, None] * banded(nv, FIRST) / self.dv
        mirror = np.vstack([np.eye(nmu)[2:0:-1], np.eye(nmu)])
        rate = -self.larmor * h
        for iz, v_perp in enumerate(self.v_perp.reshape(-1, nmu)):
            first, second = ((banded(nmu + 2, weights) @ mirror)[2:] for weights in (FIRST, SECOND))
            along_mu = second / v_perp[1] ** 2 + 3 * np.eye(nmu)
            along_mu[0] += second[0] / v_perp[1] ** 2
            along_mu[1:] += (1 / v_perp[1:] + v_perp[1:])[:, None] * first[1:] / v_perp[1]
            operator = np.kron(np.eye(nmu), along_v) + np.kron(along_mu, np.eye(nv))
            if self.case.get("collisions", {}).get("model") != "lenard-bernstein":
                operator = self.conserve(operator, iz, h, rate)
            rate[iz] += np.einsum("manb,snjib->smjia", operator.reshape(nmu, nv, nmu, nv), h[iz])
        return self.nu * rate

    def conserve(self, operator, iz, h, rate):
        """Adds Dougherty's terms to the rate, and returns the operator that is exact beside them at b = 0."""
        f0, weight = self.f0[iz], self.weight[iz] + 0 * self.v[0]
        energy = self.energy[iz] - (weight * f0 * self.energy[iz]).sum() / (weight * f0).sum()
        projections = []
        for damping, moment in enumerate([1 + 0 * f0, self.v[0] + 0 * f0, energy]):
            dual = weight * moment / (weight * f0 * moment**2).sum()
            projections.append(np.outer(moment * f0, dual))
            rate[iz] += damping * self.j0[iz] * moment * f0 * (dual * self.j0[iz] * h[iz]).sum((1, 4), keepdims=True)
        rate[iz] += (self.j1 * self.v_perp * self.f0 * self.integral(self.j1 * self.v_perp * h))[iz]
        rest = np.eye(len(operator)) - sum(projections)
        return rest @ operator @ rest - projections[1] - 2 * projections[2]

    def parts(self, g):
        phi, a = self.fields(g)
        f = g - self.e * self.u / self.t * self.v * self.f0 * self.j0 * a
        return f, f + self.e / self.t * self.f0 * self.j0 * phi, self.j0 * (phi - self.u * self.v * a), phi

    def rate(self, g):
        f, h, chi, phi = self.parts(g)
        ends = self.case["grid"].get("chain_ends", "outflow")

        def of_f(weights):
            return self.along_z(f, weights, lambda side: (side * self.v > 0) * (ends != "zero"))

        slope = np.where(self.v > 0, of_f(UPWIND), -of_f(UPWIND[::-1])) if self.eta["upwind"] else of_f(FIRST)
        slope += self.e / self.t * self.f0 * self.along_z(self.j0 * phi, FIRST, lambda side: ends == "outflow")
        edge = (self.kx / self.kx.max()) ** 4 + (self.ky / self.ky.max()) ** 4
        return (
            -self.u * self.v * self.along * slope / self.dz
            + self.u * self.mu * self.along * self.db * (f @ banded(self.v.size, FIRST).T) / self.dv
            - 1j * self.drift * h
            + 1j * self.drive * self.e / self.t * self.f0 * chi
            - self.bracket(chi, g)
            + self.collisions(h)
            - self.eta["parallel"] * of_f(FOURTH)
            - self.eta["velocity"] * f @ banded(self.v.size, FOURTH)
            - self.eta["perpendicular"] * edge * f
        )

    def step(self, g, dt):
        """By Gill's tableau."""
        root = math.sqrt(0.5)
        k1 = dt * self.rate(g)
        k2 = dt * self.rate(g + k1 / 2)
        k3 = dt * self.rate(g + (root - 0.5) * k1 + (1 - root) * k2)
        k4 = dt * self.rate(g - root * k2 + (1 + root) * k3)
        return g + (k1 + 2 * (1 - root) * k2 + 2 * (1 + root) * k3 + k4) / 6

    def heat_fluxes(self, g):
        f, _, chi, _ = self.parts(g)
        by_mode = self.mean(self.integral(self.t * self.n * self.energy * -1j * self.ky * chi * f.conj())).real
        return 2 * by_mode.sum((Z, MU, KY, KX, V))
