"""Writes and submits Slurm jobs: one for each node count, so that its rows share their nodes."""

import math
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from vlasotile._errors import InputError
from vlasotile._launch import LaunchError, cause_of_failure, run_to_end
from vlasotile._scaling.folder import EXIT_STATUS, JOBS, LOG, RUNS, rank_command, write_whole
from vlasotile._scaling.point import Run
from vlasotile._scaling.study import Study

_ANSWER_SECONDS = 120
_GRACE_SECONDS = 30

# The test for an exit status lets a requeued job go on where it was stopped.
_RUN_FUNCTION = f"""\
run() {{
  local place={RUNS}/$1 status=0
  shift
  if [[ -s $place/{EXIT_STATUS} ]]; then return; fi
  mkdir -p "$place"
  timeout --kill-after={_GRACE_SECONDS} "$seconds" "$@" </dev/null >"$place/{LOG}" 2>&1 || status=$?
  echo "$status" >"$place/{EXIT_STATUS}"
}}"""


def refuse_unfit_folder(folder: Path) -> None:
    """Slurm reads the whole path of a job's log as a pattern, and the job dies if it is wrong."""
    if {"%", "\\"} & set(path := str(folder.resolve())):
        raise InputError(f"Slurm misreads a % or \\ in {path}; give another folder with -o")


def jobs_of(runs: Sequence[Run]) -> dict[str, list[Run]]:
    jobs: dict[str, list[Run]] = {}
    for run in runs:
        jobs.setdefault(f"nodes-{run.point.layout.nodes}", []).append(run)
    return jobs


def job_script(study: Study, job: str, runs: Sequence[Run], folder: Path) -> str:
    minutes = math.ceil(len(runs) * (study.timeout_seconds + _GRACE_SECONDS) / 60)
    options = [
        f"--job-name=vlasotile-{job}",
        f"--nodes={runs[0].point.layout.nodes}",
        f"--ntasks-per-node={max(run.point.layout.ranks_per_node for run in runs)}",
        "--exclusive",
        f"--time={minutes}",
        f"--output={job}.%j.log",
        *study.machine.sbatch,
    ]
    lines = [
        "#!/bin/bash -l",
        *map(_directive, options),
        "set -e",
        study.machine.setup,
        f"cd -- {shlex.quote(str(folder.resolve()))}",
        f"seconds={study.timeout_seconds:g}",
        _RUN_FUNCTION,
        *(shlex.join(["run", run.name, *_step(study, run)]) for run in runs),
    ]
    return "\n".join(lines) + "\n"


def _directive(option: str) -> str:
    """sbatch reads these lines itself: it knows quotes and backslashes, and expands nothing."""
    name, equals, value = option.partition("=")
    if shlex.quote(value) != value and equals:
        value = '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return f"#SBATCH {name}{equals}{value}"


def _step(study: Study, run: Run) -> list[str]:
    layout = run.point.layout
    return [
        "srun",
        f"--nodes={layout.nodes}",
        f"--ntasks={layout.ranks}",
        f"--ntasks-per-node={layout.ranks_per_node}",
        f"--cpus-per-task={layout.threads}",
        f"--threads-per-core={layout.threads_per_core}",
        "--kill-on-bad-exit=1",
        *study.machine.srun,
        *rank_command(study, run),
    ]


def submit(study: Study, runs: Sequence[Run], folder: Path) -> None:
    """Submit the runs, but for those whose node count still has a job in the queue."""
    queued = queued_jobs(folder)
    place = folder / JOBS
    place.mkdir(exist_ok=True)
    for job, its_runs in jobs_of(runs).items():
        if job in queued:
            continue
        for run in its_runs:
            (folder / RUNS / run.name / EXIT_STATUS).unlink(missing_ok=True)
        (place / f"{job}.sh").write_bytes(os.fsencode(job_script(study, job, its_runs, folder)))
        answer = _ask(["sbatch", "--parsable", f"{job}.sh"], place).strip().splitlines()
        if not answer or not answer[-1].partition(";")[0].isdigit():
            raise LaunchError(f"sbatch gave no job number for {place / job}.sh; look at squeue")
        write_whole(place / f"{job}.id", answer[-1] + "\n")
        print(f"submitted {place / job}.sh as job {answer[-1]}")


def queued_jobs(folder: Path) -> dict[str, str]:
    """Return the number of each job of the folder that waits or runs."""
    queued = {}
    listings: dict[str, list[str]] = {}
    for path in sorted((folder / JOBS).glob("*.id")):
        number, _, cluster = path.read_text().strip().partition(";")
        if cluster not in listings:
            # Asking for a job by number is an error once Slurm has forgotten it.
            command = ["squeue", "--noheader", "--all", f"--user={os.getuid()}", "--format=%i"]
            command += [f"--clusters={cluster}"] if cluster else []
            listings[cluster] = _ask(command, folder).split()
        if number in listings[cluster]:
            queued[path.stem] = number
    return queued


def _ask(command: list[str], place: Path) -> str:
    # The user's defaults for squeue could hide a job, which would then be submitted twice.
    unset = [f"--unset={name}" for name in os.environ if name.startswith("SQUEUE_")]
    try:
        done = run_to_end(["env", *unset, *command], {}, _ANSWER_SECONDS, cwd=place)
    except LaunchError as error:
        raise LaunchError(f"{command[0]} gave no answer: {error}") from None
    if done.returncode == 127:
        raise LaunchError(f"{command[0]} was not found; use --machine on the cluster's login node")
    if done.returncode != 0:
        raise LaunchError(f"{shlex.join(command)} failed: {cause_of_failure(done.stderr)}")
    return done.stdout
