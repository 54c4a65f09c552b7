"""What the wall model and the subgrid model add to the cost of a step."""

from pathlib import Path

from benchmarks.lbm import own_speed, spread

TURBULENT = {
    "fluid.viscosity": 1e-5,
    "lattice.collision": "cumulant",
    "lattice.stencil": "D3Q27",
    "time.steps": 48,
    "domain.max": [128, 128, 128],
}


def cost(folder: Path, rounds: int) -> None:
    print(f"\nA step at 128³ on one core, over that with neither model: median (least to most) of {rounds} rounds\n")
    print("| precision | with the wall model | and with the subgrid model |\n|---|---|---|")
    variants: list[dict[str, object]] = [{"lattice.wall_model": "none"}, {"lattice.smagorinsky": 0}, {}]
    for precision in ("f64", "f32"):
        speeds = [[own_speed(folder, precision, 1, 1, TURBULENT | more) for more in variants] for _ in range(rounds)]
        ratios = [spread([own[0] / own[n] for own in speeds], 2) for n in (1, 2)]
        print(f"| {precision} | {' | '.join(ratios)} |", flush=True)
