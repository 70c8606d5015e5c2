"""The output folder of a study, which holds all that is needed to resume it."""

import fcntl
import filecmp
import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vlasotile._errors import InputError
from vlasotile._scaling.point import SLOW_NETWORK, Run
from vlasotile._scaling.study import Study

RECORD = "study.json"
RUNS = "runs"
JOBS = "jobs"
PROGRAMS = "programs"
RESULTS = "results.csv"
TABLE = "table.md"
SCALING_PLOT = "scaling.png"
HEAT_MAP = "heatmap.png"
TIMES_PLOT = "times.png"
REPORTS = (TABLE, SCALING_PLOT, HEAT_MAP, TIMES_PLOT)
_CONTENTS = (RUNS, JOBS, PROGRAMS, RESULTS, *REPORTS)

#: In the folder of a run. The exit status is written last, so a run without one is still to do.
LOG = "log.txt"
EXIT_STATUS = "exit_status"
#: As timeout(1) reports it.
TIMED_OUT = 124

_REMEDY = "give another folder with -o, or start again with --overwrite"


def rank_command(study: Study, run: Run) -> list[str]:
    """Return what each rank executes, from the study's folder.

    Paths are relative because LD_PRELOAD cannot hold a space, nor the program's path after env
    an equals sign. Going through env keeps the slow network out of the launcher.
    """
    point = run.point
    variables = study.machine.environment | point.variables
    unset = []
    if point.network:
        preloaded = [f"{PROGRAMS}/{SLOW_NETWORK}", variables.get("LD_PRELOAD")]
        variables["LD_PRELOAD"] = ":".join(filter(None, preloaded))
        unset = ["-u", "VLASOTILE_NETWORK_BANDWIDTH", "-u", "VLASOTILE_NETWORK_DELAYS"]
    return [
        *("env", *unset, *(f"{name}={value}" for name, value in variables.items())),
        *(f"{PROGRAMS}/{point.program}", str(study.case), *point.case_arguments),
        *("--quiet", "--overwrite", "--output", f"{RUNS}/{run.name}"),
    ]


def write_whole(path: Path, content: str) -> None:
    partial = path.with_name(path.name + ".partial")
    partial.write_text(content, encoding="utf-8", errors="backslashreplace")
    partial.replace(path)


def refuse_foreign(folder: Path) -> None:
    """Refuse a folder in which a study would replace files that no study wrote."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give another with -o")
    if not (folder / RECORD).exists():
        for name in _CONTENTS:
            if (folder / name).exists():
                raise InputError(f"{folder} holds {name} but no study; give another folder with -o")


def refuse_other_conditions(folder: Path, study: Study, build: Path | None) -> None:
    """Refuse to mix runs of different cases, machines or, if one is given, builds."""
    if not (folder / RECORD).exists():
        return
    try:
        recorded = dict(json.loads((folder / RECORD).read_text()))
    except (ValueError, TypeError):
        raise InputError(f"{folder / RECORD} is damaged; {_REMEDY}") from None
    for key, value in _conditions(study).items():
        if recorded.get(key) != value:
            raise InputError(f"the runs in {folder} are of another {key}; {_REMEDY}")
    for name in study.programs:
        kept = folder / PROGRAMS / name
        if build and kept.exists() and not filecmp.cmp(build / name, kept, shallow=False):
            raise InputError(
                f"{build / name} has changed since the runs in {folder}; --collect reports them, "
                f"and --build {folder / PROGRAMS} goes on with the old one; or {_REMEDY}"
            )


def _conditions(study: Study) -> dict[str, Any]:
    machine = study.machine
    return {
        "format": 1,
        "case": hashlib.sha256(study.case.read_bytes()).hexdigest(),
        "machine": {
            "name": machine.name,
            "cores_per_node": machine.cores_per_node,
            "srun": list(machine.srun),
            "environment": machine.environment,
        },
    }


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another study is at work in {folder}; wait for its end") from None
        except OSError:
            pass  # Lustre and NFS may offer no locks.
        yield


def remove(folder: Path, names: tuple[str, ...] = _CONTENTS) -> None:
    for path in (folder / name for name in names):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def prepare(folder: Path, study: Study, build: Path) -> None:
    """Record the conditions, and copy the programs, so that no rebuild reaches a waiting job."""
    write_whole(folder / RECORD, json.dumps(_conditions(study), indent=2) + "\n")
    for name in study.programs:
        kept = folder / PROGRAMS / name
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            Path(shutil.copy(build / name, f"{kept}.partial")).replace(kept)
