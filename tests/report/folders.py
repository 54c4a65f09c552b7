"""Synthetic folders of runs and scans."""

import csv
import json

import h5py
import numpy as np

HOSTILE = """</title></pre><script>throw 1</script><img src=x> &amp; "a", 'b' {} Schäfer 渦"""


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")


def edit_json(path, **changes):
    write_json(path, json.loads(path.read_text(encoding="utf-8")) | changes)


def write_csv(path, names, rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([names, *rows])


def write_history(folder, values, name="post.drag"):
    write_csv(folder / "history.csv", ["step", "time", name], [(n, n / 100, value) for n, value in enumerate(values)])


def write_snapshots(folder, cells=(40, 20), count=3, dtype="f8"):
    """Rigid rotation about z, with a vorticity of 0, 2, 4 and so on; a body fills the lowest corner."""
    (folder / "fields").mkdir(exist_ok=True)
    scales = [(np.arange(size) + 0.5) / 20 for size in cells]
    x, y = np.meshgrid(*scales[::-1], indexing="ij")[::-1][:2]
    solid = (x < 0.2) & (y < 0.2)
    files = [{"name": f"flow_{n}.hdf", "time": n / 2} for n in range(count)]
    for n, entry in enumerate(files):
        with h5py.File(folder / "fields" / entry["name"], "w") as file:
            file.update(zip("xyz", scales, strict=False))
            file["velocity"] = (n * np.stack([-y, x, 0 * x], axis=-1) * ~solid[..., None]).astype(dtype)
            file["vorticity"] = (np.ones_like(x)[..., None] * [0, 0, 2 * n]).astype(dtype)
            file["pressure"] = (n * (x - x.mean())).astype(dtype)
            file["solid"] = solid.astype("u1")
    write_json(folder / "fields/flow.hdf.series", {"file-series-version": "1.0", "files": files})


def write_timeline(folder, name="sweep", tasks=3):
    """In each of two steps, a message is in flight during the first half of the work."""
    events = []
    for rank, step in np.ndindex(2, 2):
        task = {"name": name, "pid": rank, "tid": 0, "args": {"step": step}}
        events += [task | {"ph": "X", "ts": 100 * (step + n / tasks), "dur": 99 / tasks} for n in range(tasks)]
        message = task | {"name": "halo", "id": f"{rank}.{step}"}
        events += [message | {"ph": "b", "ts": 100 * step}, message | {"ph": "e", "ts": 100 * step + 50}]
    write_json(folder / "timeline.json", {"tacit_format": "trace", "format_version": [1, 0], "traceEvents": events})


def make_run(folder, title="A whirl", name="post"):
    folder.mkdir()
    (folder / "case.toml").write_text(f"title = '''{title}'''\n", encoding="utf-8")
    write_history(folder, np.sin(np.arange(101) / 5), f"{name}.drag")
    write_snapshots(folder)
    write_timeline(folder, name)
    write_csv(folder / "lines/cut.csv", ["x", "y", "pressure"], [(0.5, n / 10, n * n) for n in range(11)])
    pictures = [
        {"title": "Speed", "array": "velocity", "derive": "magnitude", "signed": False},
        {"title": "Vorticity", "array": "vorticity", "derive": "normal", "signed": True},
        {"title": name, "array": "pressure", "derive": "none", "signed": True},
    ]
    panels = [{"title": "Pressure", "columns": ["pressure"]}]
    plots = {
        "tacit_format": "plots",
        "format_version": [1, 0],
        "solver": "lbm",
        "title": title,
        "last_step": 200,
        "end_time": 2.0,
        "average_from": 0.5,
        "facts": [[name, title]],
        "headline": [{"label": f"{name}: {key}", "result": ["bodies", name, key]} for key in ["drag", "force", "St"]],
        "histories": [{"title": name, "columns": [f"{name}.drag"]}],
        "fields": {"series": "fields/flow.hdf.series", "mask": "solid", "pictures": pictures},
        "profiles": [{"title": name, "file": "lines/cut.csv", "coordinates": ["x", "y"], "panels": panels}],
    }
    write_json(folder / "plots.json", plots)
    performance = {"loop_seconds": 4.0, "communication_seconds": 2.0, "exposed_communication_seconds": 1.0}
    results = {"bodies": {name: {"drag": 3.25, "force": [1, -2e-7], "St": None}}, "modes": [{"converged": True}]}
    summary = {"format": 1, "status": "finished", "steps": 100, "time": 1.0}
    write_json(folder / "summary.json", summary | {"performance": performance, "results": results})
    return folder


def write_as_levels(path, dimensions):
    """Stores a snapshot anew: its fine cells in two boxes of level 2, and each fourth one elsewhere, on level 0."""
    with h5py.File(path) as file:
        arrays = {
            name: np.array(file[name], ndmin=3 + (name == "velocity")) for name in ("velocity", "pressure", "solid")
        }
    arrays["vorticity"] = arrays["pressure"][..., None] * [0, 1, -1]
    depth = len(arrays["solid"])
    coarse_top = (depth - 1) // 4
    boxes = {
        0: [[4, 9, 0, 4, 0, coarse_top], [0, 3, 3, 4, 0, coarse_top]],
        1: [],
        2: [[8, 15, 0, 11, 0, depth - 1], [0, 7, 0, 11, 0, depth - 1]],
        3: [],
    }
    with h5py.File(path, "w") as file:
        cells = [10, 5, depth // 4][:dimensions]
        file.attrs.update(levels=4, domain_min=[0.0] * dimensions, domain_cells=cells, cell_size=0.2)
        for level, listed in boxes.items():
            file[f"level{level}/boxes"] = np.array(listed, "i4").reshape(-1, 6)
            for name, fine in arrays.items():
                values = fine[::4, ::4, ::4] if level == 0 else fine
                parts = [values[z : top + 1, y : back + 1, x : end + 1] for x, end, y, back, z, top in listed]
                flat = [part.reshape(-1, *fine.shape[3:]) for part in parts or [values[:0]]]
                file[f"level{level}/{name}"] = np.concatenate(flat)


def make_scan(folder, first_values, title="A scan"):
    """Two curves. The second run has failed, and the last is yet to come."""
    folder.mkdir()
    rows = []
    for n, (first, second) in enumerate((first, second) for first in first_values for second in ["'-x", HOSTILE]):
        status = {1: "failed", 2 * len(first_values) - 1: "pending"}.get(n, "finished")
        rows.append([first, second, f"run #{n}?", status, *([n / 10, 1] if status == "finished" else ["", ""])])
        if status != "pending":
            (folder / rows[-1][2]).mkdir()
            (folder / rows[-1][2] / "report.html").touch()
    keys = ["fluid.viscosity", "title"]
    write_csv(folder / "scan.csv", [*keys, "folder", "status", "bodies.a,b.drag", "mass_drift"], rows)
    scan = {"tacit_format": "scan", "format_version": [1, 0], "title": title, "keys": keys}
    write_json(folder / "scan.json", scan | {"headline": [{"label": "Drag", "column": "bodies.a,b.drag"}]})
    return folder
