"""What a temperature adds to the cost of a flow's step."""

from pathlib import Path

from benchmarks.lbm import own_speed, spread

HEATED = {"fluid.conductivity": 0.02, "boundary.x_min.temperature": 1, "initial.temperature": "sin(x/9 + y/7 + z/5)"}
BUOYANT = HEATED | {"fluid.expansion": 1e-3, "fluid.acceleration": [0, -1e-3, 0]}
LATTICES = {"D3Q19, TRT": {}, "D3Q27, cumulant": {"lattice.collision": "cumulant", "lattice.stencil": "D3Q27"}}


def cost(folder: Path, rounds: int) -> None:
    print(
        f"\nThe time of a step at 192³ on one core, over that without heat: median (least to most) of {rounds} rounds\n"
    )
    print("| lattice | precision | with a temperature | and with buoyancy |\n|---|---|---|---|")
    for name, lattice in LATTICES.items():
        for precision in ("f64", "f32"):
            speeds = [
                [
                    own_speed(folder, precision, 1, 1, {**lattice, **more, "time.steps": 48})
                    for more in ({}, HEATED, BUOYANT)
                ]
                for _ in range(rounds)
            ]
            ratios = [spread([own[0] / own[n] for own in speeds], 2) for n in (1, 2)]
            print(f"| {name} | {precision} | {' | '.join(ratios)} |", flush=True)
