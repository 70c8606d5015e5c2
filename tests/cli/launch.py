"""Starts the real program, and reads what it printed and wrote. Every pytest suite imports this.

CTest gives the program's path and the MPI launcher through the environment.
"""

import csv
import json
import os
import re
import shlex
import subprocess
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import h5py

from vlasotile._launch import end_process

ROOT = Path(__file__).resolve().parents[2]
CONFIGS = ROOT / "configs"
LANDAU = CONFIGS / "landau.toml"
PROGRAM = Path(os.environ.setdefault("VLASOTILE", str(ROOT / "build/vlasotile"))).resolve()
MPIEXEC = os.environ.get("VLASOTILE_MPIEXEC", "mpiexec -n {ranks}")
# Only a hang should reach it. On a busy machine each message may cost a time slice.
TIMEOUT_SECONDS = 600
SESSIONS = tempfile.TemporaryDirectory()


def mpiexec(ranks):
    return shlex.split(MPIEXEC.replace("{ranks}", str(ranks)))


@contextmanager
def started(*arguments, ranks=1, threads=1, environment=None, wrapper=(), **options):
    """The running program, which is ended on leaving. A variable set to None is unset."""
    launcher = mpiexec(ranks) if ranks > 1 else []
    # Alone, Open MPI 4 would start a daemon that the program has no use for. Without one, all
    # runs would share a session folder, which the first to end removes.
    defaults = {
        "OMP_NUM_THREADS": threads,
        "OMPI_MCA_ess_singleton_isolated": "1",
        "OMPI_MCA_orte_tmpdir_base": SESSIONS.name,
    }
    variables = {**os.environ, **defaults, **(environment or {})}
    with subprocess.Popen(
        [*launcher, *wrapper, PROGRAM, *arguments],
        env={name: str(value) for name, value in variables.items() if value is not None},
        stdin=subprocess.DEVNULL,
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    ) as process:
        try:
            yield process
        finally:
            end_process(process, TIMEOUT_SECONDS)


def wait_for_exit(process, status):
    """Require that exit status, and return what was printed."""
    stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert process.returncode == status, f"exit status {process.returncode}\n{stdout}{stderr}"
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(*arguments, status=0, **options):
    with started(*arguments, **options) as process:
        return wait_for_exit(process, status)


def refusal(*arguments, ranks=1, **options):
    """The error of a run that exits with status 2, prints nothing else and changes no file."""
    before = contents(".")
    done = run(*arguments, ranks=ranks, status=2, **options)
    message = error_of(done)
    assert contents(".") == before, "the refused run changed a file"
    assert done.stdout == "", done.stdout
    # The launcher adds lines of its own.
    assert ranks > 1 or done.stderr == message + "\n", done.stderr
    return message


@cache
def runnable_variants():
    """Those listed, but for any that this OpenMP runtime cannot run on one thread."""
    listed = [line.split()[0] for line in run("--list-variants").stdout.splitlines()]
    refused = re.findall(r'^left out +parallel.variant: "(.+?)"', run("--self-test").stdout, re.M)
    return [name for name in listed if name not in refused]


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.0005)


def messages(done, kind):
    """The lines of standard error that begin with "error" or "warning", without the launcher's."""
    return [line for line in done.stderr.splitlines() if line.startswith(f"{kind}: ")]


def error_of(done):
    (message,) = messages(done, "error")
    return message


def warnings_about(subject, done):
    return [line for line in messages(done, "warning") if subject in line]


def csv_rows(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def rows_of(folder):
    """The rows of diagnostics.csv, as numbers."""
    rows = csv_rows(Path(folder, "diagnostics.csv"))
    return [{name: float(text) for name, text in row.items()} for row in rows]


def f_of(folder, step, species="electrons"):
    with h5py.File(Path(folder, f"snapshots/data_{step:06}.h5")) as file:
        return file[f"data/{step}/meshes/{species}_f"][...]


def bits_of(folder):
    """What two runs share if they agree to the last bit: the checksum of f and the diagnostics."""
    return summary_of(folder)["checksum"], Path(folder, "diagnostics.csv").read_bytes()


def summary_of(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def contents(folder):
    """Everything under a folder: the bytes of each file, and None for each folder."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in Path(folder).rglob("*")
    }
