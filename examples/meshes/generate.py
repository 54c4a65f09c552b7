"""Writes the examples' meshes beside this file. The tests and benchmarks build theirs from the same pieces."""

import itertools
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]  # a mesh has the shape (triangles, 3 corners, 3 coordinates)


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def normals(mesh: Array) -> Array:
    return np.cross(mesh[:, 1] - mesh[:, 0], mesh[:, 2] - mesh[:, 0])


def volume(mesh: Array) -> float:
    return float(np.sum(normals(mesh) * mesh[:, 0]) / 6)


def facing(mesh: Array, outwards: Array) -> Array:
    """Turns the triangles over that face away from their direction."""
    wrong = np.sum(normals(mesh) * outwards, axis=1) < 0
    return np.where(wrong[:, None, None], mesh[:, ::-1], mesh)


def binary_stl(mesh: Array, header: bytes = b"Tacit") -> bytes:
    records = np.zeros(len(mesh), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["normal"], records["corners"] = unit(normals(mesh)), mesh
    return header.ljust(80) + len(mesh).to_bytes(4, "little") + records.tobytes()


def icosphere(divisions: int) -> Array:
    """Of radius 1, with 20 × 4^divisions triangles."""
    golden = (1 + 5**0.5) / 2
    corners = [np.roll([0, a, b], turn) for a in (-1, 1) for b in (-golden, golden) for turn in range(3)]
    triples = np.array(list(itertools.combinations(corners, 3)))
    sides = np.linalg.norm(triples - np.roll(triples, 1, axis=1), axis=2)
    mesh = unit(triples[sides.max(axis=1) < 2.1])
    mesh = facing(mesh, mesh.mean(axis=1))
    for _ in range(divisions):
        middles = unit(mesh + np.roll(mesh, -1, axis=1))
        mesh = np.concatenate(
            [middles, *(np.stack([mesh[:, n], middles[:, n], middles[:, n - 1]], 1) for n in range(3))]
        )
    return mesh


def loft(rings: Array) -> Array:
    """A closed skin over convex rings of points, each anticlockwise as seen from the next."""
    turned = np.roll(rings, -1, axis=1)
    halves = [np.stack([rings[:-1], turned[:-1], turned[1:]], 2), np.stack([rings[:-1], turned[1:], rings[1:]], 2)]
    caps = [[ring[0], ring[n], ring[n + 1]] for ring in (rings[0, ::-1], rings[-1]) for n in range(1, len(ring) - 1)]
    return np.concatenate([*(half.reshape(-1, 3, 3) for half in halves), np.array(caps)])


def heat_sink() -> Array:
    """In millimetres: four fins along x, whose roots reach into a base. The base lies 1 above the plane y = 0."""

    def block(bottom: float, top: float, left: float, right: float) -> Array:
        corners = [(bottom, left), (top, left), (top, right), (bottom, right)]
        return loft(np.array([[(x, y, z) for y, z in corners] for x in (0, 20)], dtype=np.float64))

    return np.concatenate([block(1, 3, -9, 9), *(block(2, 12, z - 0.75, z + 0.75) for z in (-8.25, -2.75, 2.75, 8.25))])


def car() -> Array:
    """After the body of Ahmed, Ramm and Faltin, without stilts. In metres: its nose is at x = 0, the road at z = 0."""
    length, width, height, clearance, nose_radius = 1.044, 0.389, 0.288, 0.05, 0.1
    slant_length, slant = 0.222, np.radians(25)

    def ring(x: float, inset: float = 0, drop: float = 0) -> list[list[float]]:
        y, bottom, top = width / 2 - inset, clearance + inset, clearance + height - inset - drop
        return [[x, -y, bottom], [x, y, bottom], [x, y, top], [x, -y, top]]

    nose = [ring(nose_radius * (1 - np.cos(a)), nose_radius * (1 - np.sin(a))) for a in np.linspace(0, np.pi / 2, 17)]
    tail = [ring(length - slant_length * np.cos(slant)), ring(length, drop=slant_length * np.sin(slant))]
    return loft(np.array(nose + tail))


def surface_net(level: Callable[[Array], Array], axes: list[Array]) -> Array:
    """Where a function is 0: a vertex in each cell of a grid, and two triangles across each edge that changes sign."""
    nodes = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    inside = level(nodes) < 0
    vertices = (nodes[1:, 1:, 1:] + nodes[:-1, :-1, :-1]) / 2
    steps = np.eye(3, dtype=int)
    for _ in range(3):  # Newton's method
        slope = np.stack([level(vertices + 1e-6 * step) - level(vertices - 1e-6 * step) for step in steps], -1) / 2e-6
        vertices = vertices - (level(vertices) / (np.sum(slope**2, axis=-1) + 1e-9))[..., None] * slope
    triangles = []
    for axis in range(3):
        u, v = steps[axis - 2], steps[axis - 1]
        for node in np.argwhere(np.diff(inside, axis=axis)):
            a, b, c, d = (vertices[tuple(cell)] for cell in (node - u - v, node - v, node, node - u))
            triangles += [[a, b, c], [a, c, d]] if inside[tuple(node)] else [[c, b, a], [d, c, a]]
    return np.array(triangles)


def branch() -> Array:
    """A pipe of radius 0.5 along x that forks into two of 0.4 at y = ±1. It ends just beyond x = 0 and x = 6."""

    def level(points: Array) -> Array:
        x, y, z = np.moveaxis(points, -1, 0)
        along = np.clip((x - 1.5) / 3, 0, 1)
        offset, slope = along**2 * (3 - 2 * along), 2 * along * (1 - along)
        left, right = (np.hypot((y - side * offset) / np.hypot(1, slope), z) - (0.5 - 0.1 * offset) for side in (1, -1))
        fillet = 0.2 * offset + 1e-9
        joined = np.minimum(left, right) - np.maximum(fillet - abs(left - right), 0) ** 2 / (4 * fillet)
        return np.asarray(np.maximum(joined, abs(x - 3) - 3.2))

    spacing = 0.115
    return surface_net(level, [3 + spacing * np.arange(-30, 31), *(spacing * np.arange(0.5 - n, n) for n in (15, 7))])


def cut_open(mesh: Array, point: Array, outwards: Array, radius: float) -> Array:
    """Takes off what lies beyond a disc, which leaves a flat hole."""
    height = (mesh - point) @ outwards
    is_beyond = (height > 0) & (np.linalg.norm(np.cross(mesh - point, outwards), axis=-1) < radius)
    return np.asarray((mesh - (is_beyond * height)[..., None] * outwards)[~is_beyond.all(axis=1)])


def artery() -> Array:
    """A carotid bifurcation in millimetres, with three open ends: the common artery, the internal and the external."""
    ends = {3.2: np.array([-16.0, 0, 0]), 2.6: np.array([18.0, 9, 2]), 2.2: np.array([18.0, -8, -2])}  # by radius

    def level(points: Array) -> Array:
        distances = []
        for radius, end in ends.items():
            along = np.clip(points @ unit(end), 0, np.linalg.norm(end) + 1)
            widening = (3 - radius) * np.exp(-((along / 8) ** 2))
            distances.append(np.linalg.norm(points - along[..., None] * unit(end), axis=-1) - radius - widening)
        return np.asarray(-0.4 * np.logaddexp.reduce(-np.array(distances) / 0.4))

    mesh = surface_net(level, [np.arange(low, high, 0.7) for low, high in ((-22, 24), (-13, 15), (-6.1, 7))])
    for radius, end in ends.items():
        mesh = cut_open(mesh, end, unit(end), 1.5 * radius)
    return mesh


def bed() -> Array:
    """Overlapping spheres that leave a fifth of the periodic unit cube free."""
    count, radius = 75, 0.138
    centres = np.random.default_rng(1).random((count, 3))
    for _ in range(300):  # the spheres push each other apart, which spreads the pores evenly
        apart = (centres[:, None] - centres[None, :] + 0.5) % 1 - 0.5
        distance = np.linalg.norm(apart, axis=2, keepdims=True)
        centres = (centres + 0.2 * np.sum(apart / (distance + 1e-12) * np.maximum(2 * radius - distance, 0), 1)) % 1
    ball = icosphere(1)
    ball *= radius * (4 / 3 * np.pi / volume(ball)) ** (1 / 3)
    return np.concatenate([ball + centre for centre in centres])


def rushton() -> Array:
    """A Rushton turbine of 100 mm about z, with its disc at z = 0, and a shaft that rises 210 mm. In millimetres."""

    def prism(outline: Array, bottom: float, top: float) -> Array:
        return loft(np.array([[[x, y, z] for x, y in outline] for z in (bottom, top)]))

    def circle(radius: float, corners: int) -> Array:
        angles = 2 * np.pi * np.arange(corners) / corners
        return np.asarray(radius * np.stack([np.cos(angles), np.sin(angles)], axis=1))

    blade = np.array([[25, -1], [50, -1], [50, 1], [25, 1]])
    blades = [prism(blade @ [[cos, sin], [-sin, cos]], -10, 10) for cos, sin in circle(1, 6)]
    return np.concatenate([prism(circle(37.5, 48), -1, 1), prism(circle(5, 16), -5, 210), *blades])


if __name__ == "__main__":
    for name, mesh in {
        "sphere": icosphere(3),
        "car": car(),
        "branch": branch(),
        "artery": artery(),
        "bed": bed(),
        "rushton": rushton(),
        "heat-sink": heat_sink(),
    }.items():
        Path(__file__).with_name(f"{name}.stl").write_bytes(binary_stl(mesh))
        print(f"{name}.stl: {len(mesh)} triangles, volume {volume(mesh):.6g}")
