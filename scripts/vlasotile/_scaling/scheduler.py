"""Talks to a cluster's scheduler: Slurm, or the one whose commands the profile names."""

import getpass
import os
import re
import shlex
from pathlib import Path

from vlasotile._errors import InputError, RunError
from vlasotile._launch import cause_of_failure, run_to_end
from vlasotile._scaling.folder import EXIT_STATUS, JOBS, RUNS, write_whole
from vlasotile._scaling.jobs import Job
from vlasotile._scaling.machine import Machine, filled_in

_ANSWER_SECONDS = 120


class NoSchedulerError(RunError):
    """The scheduler's commands are not on this machine."""


def refuse_unfit_folder(machine: Machine, folder: Path) -> None:
    """Slurm reads the whole path of a job's log as a pattern, and the job dies if it is wrong."""
    if not machine.submit and {"%", "\\"} & set(path := str(folder.resolve())):
        raise InputError(f"Slurm misreads a % or \\ in {path}; give another folder with -o")


def require_allocation(machine: Machine, nodes: int, option: str) -> None:
    """Refuse to start runs outside an allocation, or in one that has too few nodes."""
    if count := os.environ.get("SLURM_JOB_NUM_NODES", ""):
        held = int(count) if count.isdecimal() else nodes
    elif node_file := os.environ.get("PBS_NODEFILE"):
        held = len(set(Path(node_file).read_text().split()))
    elif machine.launcher:
        return  # Of another scheduler, nothing is known.
    else:
        raise InputError("this shell is in no allocation; get one with salloc or sbatch first")
    if held < nodes:
        raise InputError(
            f"{nodes} nodes are needed, and the allocation has {held}; give {option} {held}"
        )


def submit(machine: Machine, jobs: list[Job], folder: Path) -> None:
    """Submit the jobs, but for those whose node count still has one in the queue."""
    queued = queued_jobs(machine, folder) if jobs else {}
    place = folder / JOBS
    place.mkdir(exist_ok=True)
    for job in (job for job in jobs if job.name not in queued):
        for run in job.runs:
            (folder / RUNS / run.name / EXIT_STATUS).unlink(missing_ok=True)
        script, record = place / f"{job.name}.sh", place / f"{job.name}.id"
        if script.exists() and record.exists():
            earlier = script.with_suffix(f".{_job_number(record.read_text())}.sh")
            if not earlier.exists():
                script.rename(earlier)
        script.write_bytes(os.fsencode(job.script(folder)))
        answer = _ask(job.submit_command, place).strip().rpartition("\n")[2]
        if not _job_number(answer):
            raise RunError(
                f"{job.submit_command[0]} gave no job number for {script}; look at the queue"
            )
        write_whole(record, answer + "\n")
        print(f"submitted {script} as job {answer}, for at most {job.node_hours:.3g} node-hours")


def queued_jobs(machine: Machine, folder: Path) -> dict[str, str]:
    """Return the number of each job of the folder that waits or runs, by the job's name."""
    queued = {}
    listings: dict[tuple[str, ...], list[str]] = {}
    for path in sorted((folder / JOBS).glob("*.id")):
        answer = path.read_text().strip()
        command = _queue_command(machine, cluster=answer.partition(";")[2])
        if command not in listings:
            listings[command] = re.findall(r"^\s*(\d+)", _ask(list(command), folder), re.M)
        if (number := _job_number(answer)) in listings[command]:
            queued[path.stem] = number
    return queued


def _job_number(answer: str) -> str:
    """Such as 123 of "123;cluster", "123.server" or "Job <123> is submitted"."""
    found = re.search(r"\d+", answer)
    return found[0] if found else ""


def _queue_command(machine: Machine, cluster: str) -> tuple[str, ...]:
    if machine.queue:
        return tuple(filled_in(machine.queue, {"user": getpass.getuser()}))
    # Asking for a job by number is an error once Slurm has forgotten it.
    command = ("squeue", "--noheader", "--all", f"--user={os.getuid()}", "--format=%i")
    return (*command, f"--clusters={cluster}") if cluster else command


def _ask(command: list[str], place: Path) -> str:
    # The user's defaults for squeue could hide a job, which would then be submitted twice.
    unset = [f"--unset={name}" for name in os.environ if name.startswith("SQUEUE_")]
    try:
        done = run_to_end(["env", *unset, *command], {}, _ANSWER_SECONDS, cwd=place)
    except RunError as error:
        raise RunError(f"{command[0]} gave no answer: {error}") from None
    if done.returncode == 127:
        raise NoSchedulerError(
            f"{command[0]} was not found; use --machine on the cluster's login node"
        )
    if done.returncode != 0:
        raise RunError(f"{shlex.join(command)} failed: {cause_of_failure(done.stderr)}")
    return done.stdout
