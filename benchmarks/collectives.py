"""The collective accelerator, through the preload, beside Open MPI's own components: on a node and across vcluster."""

import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

from benchmarks.lbm import spread
from validation.collectives import PRELOAD, variables, vcluster
from validation.program import PROGRAM, environment, launcher

RIVALS = {"coll/sm": {"OMPI_MCA_coll_sm_priority": "100"}, "coll/han": {"OMPI_MCA_coll_han_priority": "100"}}
MIB = 1 << 20


def measure(folder: Path, launch: list[str], options: list[str], env: dict[str, str]) -> Any:
    command = [*launch, *PRELOAD, str(PROGRAM), "bench", "collectives", f"--output={folder}", *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment() | env)
    return json.loads((folder / "collectives.json").read_text())["measurements"]


def on_one_node(folder: Path, rounds: int) -> None:
    options = [
        "--only=barrier,broadcast,allreduce,allgather",
        f"--sizes=8,256,4096,65536,{MIB},{4 * MIB}",
        "--rounds=7",
    ]
    runs: dict[str, list[Any]] = {name: [] for name in ["default", *RIVALS]}
    for _ in range(rounds):
        for name, results in runs.items():
            results.append(measure(folder, launcher(2), options, RIVALS.get(name, {})))
    print(f"\nTwo ranks of one node: median (least to most) of {rounds} runs\n")
    print("| collective | bytes | default, µs | Tacit, µs | speed-up | over coll/sm | over coll/han |")
    print("|---|---|---|---|---|---|---|")
    for n, row in enumerate(runs["default"][0]):
        times = [
            f"{1e6 * statistics.median(run[n][who]['seconds']['median'] for run in runs['default']):.2f}"
            for who in ("host", "preload")
        ]
        gains = [spread([run[n]["preload"]["speed_up"]["median"] for run in results], 2) for results in runs.values()]
        print("| " + " | ".join([row["collective"], str(row["bytes"]), *times, *gains]) + " |")


def across_nodes(folder: Path, rounds: int) -> None:
    print(f"\nAcross vcluster: median (least to most) of {rounds} rounds\n")
    print("| case | who | ms | speed-up | bytes sent | in payloads |\n|---|---|---|---|---|---|")
    broadcast = ("1 MiB broadcast, 8 × 1 ranks, 100 Mbit/s", vcluster(8, 1, "100mbit"), "broadcast", MIB)
    allreduce = ("8 B allreduce, 2 × 4 ranks, 1 Gbit/s", vcluster(2, 4, "1gbit"), "allreduce", 8)
    without_shm = "tacit_without_shared_memory"
    for (case, launch, collective, size), env, contenders in [
        (broadcast, {}, {"host": "default", "preload": "Tacit"}),
        (broadcast, variables({"multicast": "eth0"}), {"preload": "Tacit, multicast"}),
        (allreduce, {}, {"host": "default", "preload": "Tacit", without_shm: "Tacit, no shared memory"}),
        (allreduce, RIVALS["coll/han"], {"host": "coll/han"}),
    ]:
        (row,) = measure(folder, launch, [f"--only={collective}", f"--sizes={size}", f"--rounds={rounds}"], env)
        for key, who in contenders.items():
            score = row[key]
            time = spread([1e3 * seconds for seconds in score["seconds"].values()], 0 if size == MIB else 2)
            gain = "" if key == "host" else spread(list(score["speed_up"].values()), 1)
            print(
                f"| {case} | {who} | {time} | {gain} | {score['wire_bytes']:.0f} | {score['wire_bytes'] / size:.2f} |"
            )


def speed(folder: Path, rounds: int) -> None:
    on_one_node(folder, rounds)
    across_nodes(folder, rounds)
