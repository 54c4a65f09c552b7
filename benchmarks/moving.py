"""What a rotor that sweeps a tenth of the box adds to a step."""

from collections.abc import Mapping
from pathlib import Path

from benchmarks.lbm import own_speed, spread

BOX = {"domain.max": [128, 128, 128], "time.steps": 48}
CUMULANT = {"lattice.collision": "cumulant", "lattice.stencil": "D3Q27"}
HALF_SIDES = {"paddle": (31.9, 2), "square rotor": (22.6, 22.6)}  # both sweep a cylinder of radius 32 and height 65


def rotor(x: float, y: float) -> Mapping[str, object]:
    shape = {"shape": "box", "min": [64 - x, 64 - y, 31.5], "max": [64 + x, 64 + y, 96.5]}
    return {"body": [{"name": "rotor", **shape, "angular_velocity": [0, 0, 0.0015]}]}


def rotors(folder: Path, rounds: int) -> None:
    print(f"\nA step at 128³ on one core, over that without a rotor: median (least to most) of {rounds} rounds\n")
    print(f"| lattice | precision | {' | '.join(HALF_SIDES)} |\n|---|---|---|---|")
    for name, lattice in (("D3Q19 TRT", {}), ("D3Q27 cumulant", CUMULANT)):
        for precision in ("f64", "f32"):
            ratios: dict[str, list[float]] = {shape: [] for shape in HALF_SIDES}
            for _ in range(rounds):
                empty = own_speed(folder, precision, 1, 1, BOX | lattice)
                for shape, sides in HALF_SIDES.items():
                    ratios[shape].append(
                        empty / own_speed(folder, precision, 1, 1, {**BOX, **lattice, **rotor(*sides)})
                    )
            print(f"| {name} | {precision} | {' | '.join(spread(found, 2) for found in ratios.values())} |", flush=True)
