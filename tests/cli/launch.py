"""Starts the real program. CTest gives its path and the MPI launcher through the environment."""

import json
import os
import re
import select
import shlex
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from vlasotile._launch import end_process

CONFIGS = Path(__file__).resolve().parents[2] / "configs"
LANDAU = CONFIGS / "landau.toml"
PROGRAM = Path(os.environ.get("VLASOTILE_PROGRAM", CONFIGS.parent / "build/vlasotile")).resolve()
MPIEXEC = os.environ.get("VLASOTILE_MPIEXEC", "mpiexec -n {ranks}")
# Only a hang should reach it. On a busy machine each message may cost a time slice.
TIMEOUT_SECONDS = 600
SESSIONS = tempfile.TemporaryDirectory()


@contextmanager
def started(*arguments, ranks=1, environment=None, wrapper=(), **options):
    """The running program, which is ended on leaving. A variable set to None is unset."""
    launcher = shlex.split(MPIEXEC.replace("{ranks}", str(ranks))) if ranks > 1 else []
    # Alone, Open MPI 4 would start a daemon that the program has no use for. Without one, all
    # runs would share a session folder, which the first to end removes.
    defaults = {
        "OMP_NUM_THREADS": "1",
        "OMPI_MCA_ess_singleton_isolated": "1",
        "OMPI_MCA_orte_tmpdir_base": SESSIONS.name,
    }
    variables = {**os.environ, **defaults, **(environment or {})}
    with subprocess.Popen(
        [*launcher, *wrapper, PROGRAM, *arguments],
        env={name: value for name, value in variables.items() if value is not None},
        stdin=subprocess.DEVNULL,
        **options,
    ) as process:
        try:
            yield process
        finally:
            end_process(process, TIMEOUT_SECONDS)


def run(*arguments, status=0, **options):
    """Run to the end, require that exit status, and return what was printed."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with started(*arguments, **pipes, **options) as process:
        stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert process.returncode == status, f"exit status {process.returncode}\n{stdout}{stderr}"
    return subprocess.CompletedProcess(process.args, status, stdout, stderr)


def runnable_variants():
    """Those listed, but for any that this OpenMP runtime cannot run on one thread."""
    listed = [line.split()[0] for line in run("--list-variants").stdout.splitlines()]
    refused = re.findall(r'^left out +parallel.variant: "(.+?)"', run("--self-test").stdout, re.M)
    return [name for name in listed if name not in refused]


def read_until(descriptor, pattern):
    """Read from a running program until the compiled pattern matches, and return it all."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    text = ""
    while not pattern.search(text):
        ready, _, _ = select.select([descriptor], [], [], max(0, deadline - time.monotonic()))
        more = os.read(descriptor, 4096) if ready else b""
        assert more, f"no {pattern.pattern!r} in {text!r}"
        text += more.decode()
    return text


def messages(done, kind):
    """The lines of standard error that begin with "error" or "warning", without the launcher's."""
    return [line for line in done.stderr.splitlines() if line.startswith(f"{kind}: ")]


def summary_of(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def contents(folder):
    """Everything under a folder: the bytes of each file, and None for each folder."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in Path(folder).rglob("*")
    }
