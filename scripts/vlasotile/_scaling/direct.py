"""Starts the program without a scheduler: for dry runs, on this machine, or in an allocation."""

import subprocess
import sys
from pathlib import Path

from vlasotile._errors import InputError
from vlasotile._launch import TimeLimitError, cause_of_failure, launcher, run_to_end
from vlasotile._programs import Programs
from vlasotile._scaling.folder import EXIT_STATUS, LOG, RUNS, TIMED_OUT, rank_command, write_whole
from vlasotile._scaling.jobs import FAILURES_THAT_END_A_JOB, launcher_of
from vlasotile._scaling.machine import Machine
from vlasotile._scaling.point import Layout, Point, Run
from vlasotile._scaling.results import read_result
from vlasotile._scaling.study import Study

#: A dry run refuses a bad key at once, and then takes a time that grows with the grid.
_CHECK_SECONDS = 4
BAD_INPUT = 2


def check_cases(study: Study, runs: list[Run], programs: Programs) -> None:
    """Refuse the study if the program refuses one of its distinct cases."""
    by_size = sorted((run.point for run in runs), key=lambda point: point.layout.ranks)
    largest = {point.case_arguments: point for point in by_size}
    if len(largest) > 1:
        print(f"checking {len(largest)} cases", file=sys.stderr)
    for point in largest.values():
        try:
            done = _dry_run(study, point, programs)
        except TimeLimitError:
            continue
        if done.returncode == 0:
            continue
        cause = cause_of_failure(done.stderr).removeprefix("command line: ")
        if done.returncode == BAD_INPUT or not study.machine.is_cluster:
            raise InputError(f"the program refuses {study.describe(point)}: {cause}")
        # A login node may be unable to start a program that is built for the compute nodes.
        print(f"warning: the cases go unchecked, as a dry run failed: {cause}", file=sys.stderr)
        return


def _dry_run(study: Study, point: Point, programs: Programs) -> subprocess.CompletedProcess[str]:
    options = ["--dry-run", "--ranks", str(point.layout.ranks)]
    command = [str(programs.path(point.program).resolve()), str(study.case), *point.case_arguments]
    # Alone, Open MPI 4 would start a daemon that the program has no use for.
    alone = {"OMP_NUM_THREADS": "1", "OMPI_MCA_ess_singleton_isolated": "1"}
    return run_to_end(command + options, point.variables | alone, _CHECK_SECONDS)


def launch_words(
    machine: Machine, layout: Layout, mpiexec: str
) -> tuple[list[str], dict[str, str]]:
    """Return the words before the command of a rank, and the variables that they need."""
    if not machine.is_cluster:
        return launcher(mpiexec, layout.ranks, layout.threads)
    after_setup = (
        ["bash", "-c", f'set -e\n{machine.setup}\nexec "$@"', "bash"] if machine.setup else []
    )
    return [*after_setup, *launcher_of(machine, layout)], {}


def run_all(study: Study, runs: list[Run], folder: Path, mpiexec: str) -> None:
    failures_in_a_row = 0
    for number, run in enumerate(runs, 1):
        _run_one(study, run, folder, mpiexec)
        result = read_result(folder, run)
        outcome = f"{result.summary['loop_seconds']:.3g} s" if result.summary else result.status
        progress = f"[{number}/{len(runs)}] {study.describe(run.point)}: {outcome}"
        print(f"{progress} ({result.kind})", file=sys.stderr)
        failures_in_a_row = 0 if result.summary else failures_in_a_row + 1
        if study.machine.is_cluster and failures_in_a_row == FAILURES_THAT_END_A_JOB:
            print(f"{failures_in_a_row} runs in a row have failed; stopping", file=sys.stderr)
            return


def _run_one(study: Study, run: Run, folder: Path, mpiexec: str) -> None:
    words, variables = launch_words(study.machine, run.point.started, mpiexec)
    run_folder = folder / RUNS / run.name
    run_folder.mkdir(parents=True, exist_ok=True)
    (run_folder / EXIT_STATUS).unlink(missing_ok=True)
    seconds = study.timeout_seconds(run.point.layout.nodes)
    with (run_folder / LOG).open("w") as log:
        command = [*words, *rank_command(study, run)]
        try:
            done = run_to_end(command, variables, seconds, cwd=folder, stdout=log, stderr=log)
            status = done.returncode
        except TimeLimitError:
            status = TIMED_OUT
    write_whole(run_folder / EXIT_STATUS, f"{status}\n")
