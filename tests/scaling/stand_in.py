"""Stands in for the program, the launchers, Slurm and PBS, by the name that it is called under.

Each call is appended to $STAND_IN_FOLDER/calls. The program reports 8 / cores + 1 seconds, and
obeys the variables whose names begin with FAKE_.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

name, *arguments = [Path(sys.argv[0]).name, *sys.argv[1:]]
folder = Path(os.environ["STAND_IN_FOLDER"])
queue = folder / "queue"


def start_ranks(ranks):
    command = arguments[arguments.index("env") :]
    os.execvpe("env", command, {**os.environ, "FAKE_RANKS": ranks})


def solve():
    fake = {key[5:]: value for key, value in os.environ.items() if key.startswith("FAKE_")}
    if "ERROR" in fake:
        sys.exit(f"error: {fake['ERROR']}")
    time.sleep(float(fake.get("SLEEP", 0)))
    ranks, threads = int(fake["RANKS"]), int(os.environ["OMP_NUM_THREADS"])
    seconds = 8 / ranks / threads + 1
    for word in fake.get("FAST", "").split():
        seconds /= 2 if word in arguments else 1
    if "WARNING" in fake:
        print(f"warning: {fake['WARNING']}", file=sys.stderr)
    tile = next((json.loads(word[14:]) for word in arguments if "parallel.tile=" in word), None)
    summary = {
        "status": "finished",
        "ranks": ranks,
        "threads": threads,
        "variant": "persistent",
        "field_solver": "spectral",
        "tile": tile or [64, int(fake.get("HEIGHT", 64))],
        "simd": fake.get("SIMD", "avx2"),
        "steps": 10,
        "checksum": fake.get("CHECKSUM", "same"),
        "loop_seconds": seconds,
        "updates_per_second": 1000 / seconds,
        "phases": {phase: {"mean": 0.5} for phase in ("reduction", "ghost_wait", "idle")},
        "shares": {"compute": 1 - 0.5 / seconds, "reduction": 0.5 / seconds},
        "case": Path(arguments[0]).read_text(),
    }
    Path(arguments[-1], "summary.json").write_text(json.dumps(summary))


if "--json" in arguments:
    print(json.dumps({"steps": 3, "threads": 4}))
if "--version" in arguments or "--dry-run" in arguments:
    sys.exit()
with (folder / "calls").open("a") as calls:
    print(json.dumps({"name": name, "arguments": arguments, "env": dict(os.environ)}), file=calls)

if name in ("mpiexec", "mpirun"):
    start_ranks(arguments[1])
elif name == "srun":
    start_ranks(next(word[9:] for word in arguments if word.startswith("--ntasks=")))
elif name in ("sbatch", "qsub"):
    subprocess.run(["bash", "-n", arguments[-1]], check=True)
    number = 100 + len((folder / "calls").read_text().splitlines())
    job = f"{number}.server7" if name == "qsub" else number
    with queue.open("a") as jobs:
        print(job, file=jobs)
    print(job)
elif name in ("squeue", "qselect"):
    print(queue.read_text())
else:
    solve()
