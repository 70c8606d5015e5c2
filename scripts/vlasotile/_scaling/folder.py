"""The files in the output folder of a study."""

import fcntl
import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vlasotile._errors import InputError
from vlasotile._programs import SLOW_NETWORK
from vlasotile._scaling.fields import as_toml
from vlasotile._scaling.point import Point, Run
from vlasotile._scaling.study import Study
from vlasotile._scaling.study_keys import EMULATION_VARIABLES

RECORD = "study.json"
RUNS = "runs"
JOBS = "jobs"
PROGRAMS = "programs"
AS_RUN = "as-run"
CASE = f"{AS_RUN}/case.toml"
RESULTS = "results.csv"
TABLE = "table.md"
FINDINGS = "findings.md"
#: Each is written with each of the suffixes.
SCALING_PLOT, HEAT_MAP, TIMES_PLOT, SHARES_PLOT = PLOTS = ("scaling", "heatmap", "times", "shares")
PLOT_SUFFIXES = (".png", ".pdf")
REPORTS = (TABLE, *(plot + suffix for plot in PLOTS for suffix in PLOT_SUFFIXES))
_CONTENTS = (RUNS, JOBS, PROGRAMS, AS_RUN, RESULTS, FINDINGS, *REPORTS)

#: In the folder of a run. The exit status is written last, so a run without one is still to do.
LOG = "log.txt"
EXIT_STATUS = "exit_status"
#: As timeout(1) reports it.
TIMED_OUT = 124


def initial_files(study: Study, point: Point) -> dict[str, tuple[str, Path]]:
    """Return the path of the folder's copy and the source, for each key that names such a file."""
    files: dict[str, tuple[str, Path]] = {}
    for origin, values in (("case", study.case_values), ("override", point.overrides)):
        start = study.case.parent if origin == "case" else Path()
        for key, text in values.items():
            if key.startswith("species.") and key.endswith(".initial"):
                files.pop(f"{key}_file", None)
            if key.startswith("species.") and key.endswith(".initial_file") and text:
                digest = hashlib.sha256(f"{origin} {text}".encode()).hexdigest()[:10]
                source = start / str(text)
                files[key] = (f"{AS_RUN}/initial-{digest}{source.suffix}", source)
    return files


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
    if point.is_emulated:
        # Any other that the user's shell has set would change the emulation unseen.
        unset = [
            word for name in EMULATION_VARIABLES if name not in variables for word in ("-u", name)
        ]
    copies = (f"{key}={as_toml(copy)}" for key, (copy, _) in initial_files(study, point).items())
    return [
        *("env", *unset, *(f"{name}={value}" for name, value in variables.items())),
        *(f"{PROGRAMS}/{point.program}", CASE, *point.case_arguments, *copies),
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
