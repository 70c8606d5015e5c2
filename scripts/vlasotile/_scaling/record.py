"""Makes a study's folder stand alone: it keeps copies of all that the runs were made from."""

import filecmp
import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from vlasotile._errors import InputError
from vlasotile._programs import Programs
from vlasotile._scaling.folder import AS_RUN, CASE, PROGRAMS, RECORD, initial_files, write_whole
from vlasotile._scaling.machine import Machine, load_machine
from vlasotile._scaling.study import Study

STUDY = f"{AS_RUN}/study.toml"
_PROFILE = f"{AS_RUN}/machine.toml"
_REMEDY = "give another folder with -o, or start again with --overwrite"
#: Options of sbatch that bear on neither the nodes nor the software.
_CLERICAL = ("--account", "--begin", "--comment", "--dependency", "--job-name", "--mail-", "--time")


def read_record(folder: Path) -> dict[str, Any]:
    """Return the content of study.json; nothing if there is none."""
    if not (folder / RECORD).exists():
        return {}
    try:
        return dict(json.loads((folder / RECORD).read_text()))
    except (ValueError, TypeError):
        raise InputError(f"{folder / RECORD} is damaged; {_REMEDY}") from None


def recorded_machine(folder: Path) -> Machine | None:
    """Return the machine of the folder's runs; None if the folder keeps no copies."""
    if not (folder / STUDY).exists():
        return None
    about = read_record(folder).get("machine", {})
    try:
        if (folder / _PROFILE).exists():
            return replace(load_machine(folder / _PROFILE), name=about["name"])
        return Machine(about["name"], False, int(about["cores_per_node"]))
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{folder / RECORD} is damaged; {_REMEDY}") from None


def refuse_other_conditions(folder: Path, study: Study, programs: Programs | None) -> None:
    """Refuse to mix runs of different cases, machines or, if they are given, programs."""
    if not (recorded := read_record(folder)):
        return
    conditions = _conditions(study)
    # Release 0.1.0 did not record the jobs' settings.
    recorded.setdefault("job setting", conditions["job setting"])
    for key, value in conditions.items():
        if (earlier := recorded.get(key)) != value:
            which = ""
            if isinstance(earlier, dict) and isinstance(value, dict):
                which = f" ({', '.join(of for of in value if earlier.get(of) != value[of])})"
            raise InputError(f"the runs in {folder} are of another {key}{which}; {_REMEDY}")
    for name, source in _files_read_by_runs(study, programs).items() if programs else ():
        kept = folder / name
        if kept.exists() and source.exists() and not filecmp.cmp(source, kept, shallow=False):
            raise InputError(
                f"{source} has changed since the runs in {folder}; --collect reports them, and "
                f"{folder} in place of the study goes on with the old one; or {_REMEDY}"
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
        "job setting": {
            "sbatch": [option for option in machine.sbatch if not option.startswith(_CLERICAL)],
            "setup": machine.setup,
            "launcher": list(machine.launcher),
            "submit": list(machine.submit),
        },
    }


def _files_read_by_runs(study: Study, programs: Programs) -> dict[str, Path]:
    """Return the source of each, by the path of its copy within the folder."""
    files = {CASE: study.case}
    files |= {f"{PROGRAMS}/{name}": programs.path(name) for name in study.programs}
    for point in study.points:
        files |= dict(initial_files(study, point).values())
    return files


def keep_copies(folder: Path, study: Study, programs: Programs) -> None:
    """Record the conditions, and copy the inputs, so that no edit or build reaches a job."""
    # Copies of the programs no longer tell which launcher suits them.
    mpiexec = read_record(folder).get("mpiexec") or programs.mpiexec
    about = {"name": study.name, "max_nodes": study.max_nodes, "mpiexec": mpiexec}
    write_whole(folder / RECORD, json.dumps(_conditions(study) | about, indent=2) + "\n")
    for name, source in _files_read_by_runs(study, programs).items():
        if not (folder / name).exists():
            copy_whole(source, folder / name)
    if study.machine.profile:
        copy_whole(study.machine.profile, folder / _PROFILE)
    # The study may have gained points.
    copy_whole(study.source, folder / STUDY)


def copy_whole(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    Path(shutil.copy(source, f"{target}.partial")).replace(target)
