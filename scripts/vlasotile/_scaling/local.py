"""Runs the program on this machine: the dry runs that check a study, and its runs."""

import re
import subprocess
import sys
from pathlib import Path

from vlasotile._errors import InputError
from vlasotile._launch import TimeLimitError, cause_of_failure, launcher, run_to_end
from vlasotile._scaling.folder import EXIT_STATUS, LOG, RUNS, TIMED_OUT, rank_command, write_whole
from vlasotile._scaling.point import CMAKE_TARGETS, Point, Run
from vlasotile._scaling.results import read_result
from vlasotile._scaling.study import Study

#: A dry run refuses a bad key at once, and then takes a time that grows with the grid.
_CHECK_SECONDS = 4
_BAD_INPUT = 2


def require_programs(study: Study, build: Path) -> None:
    for name in study.programs:
        if not (build / name).is_file():
            raise InputError(
                f"{build / name} is missing; build the CMake target {CMAKE_TARGETS[name]} "
                "(those of bench/ need -DVLASOTILE_BENCHMARKS=ON), or give another --build"
            )


def check_cases(study: Study, runs: list[Run], build: Path) -> None:
    """Refuse the study if the program refuses one of its distinct cases."""
    by_size = sorted((run.point for run in runs), key=lambda point: point.layout.ranks)
    largest = {point.case_arguments: point for point in by_size}
    if len(largest) > 1:
        print(f"checking {len(largest)} cases", file=sys.stderr)
    for point in largest.values():
        try:
            done = _dry_run(study, point, build)
        except TimeLimitError:
            continue
        if done.returncode == 0:
            continue
        cause = cause_of_failure(done.stderr).removeprefix("command line: ")
        if done.returncode == _BAD_INPUT or not study.machine.uses_slurm:
            raise InputError(f"the program refuses {study.describe(point)}: {cause}")
        # A login node may be unable to start a program that is built for the compute nodes.
        print(f"warning: the cases go unchecked, as a dry run failed: {cause}", file=sys.stderr)
        return


def _dry_run(study: Study, point: Point, build: Path) -> subprocess.CompletedProcess[str]:
    options = ["--dry-run", "--ranks", str(point.layout.ranks)]
    command = [str(build.resolve() / point.program), str(study.case), *point.case_arguments]
    # Alone, Open MPI 4 would start a daemon that the program has no use for.
    alone = {"OMP_NUM_THREADS": "1", "OMPI_MCA_ess_singleton_isolated": "1"}
    return run_to_end(command + options, point.variables | alone, _CHECK_SECONDS)


def run_all(study: Study, runs: list[Run], folder: Path, build: Path) -> None:
    mpiexec = _mpiexec_of(build)
    for number, run in enumerate(runs, 1):
        _run_one(study, run, folder, mpiexec)
        result = read_result(folder, run)
        outcome = f"{result.summary['loop_seconds']:.3g} s" if result.summary else result.status
        progress = f"[{number}/{len(runs)}] {study.describe(run.point)}: {outcome}"
        print(f"{progress} ({run.point.kind})", file=sys.stderr)


def _run_one(study: Study, run: Run, folder: Path, mpiexec: str) -> None:
    words, variables = launcher(mpiexec, run.point.layout.ranks, run.point.layout.threads)
    run_folder = folder / RUNS / run.name
    run_folder.mkdir(parents=True, exist_ok=True)
    (run_folder / EXIT_STATUS).unlink(missing_ok=True)
    with (run_folder / LOG).open("w") as log:
        command = [*words, *rank_command(study, run)]
        try:
            status = run_to_end(
                command, variables, study.timeout_seconds, cwd=folder, stdout=log, stderr=log
            ).returncode
        except TimeLimitError:
            status = TIMED_OUT
    write_whole(run_folder / EXIT_STATUS, f"{status}\n")


def _mpiexec_of(build: Path) -> str:
    """Return the launcher that CMake found beside the program's MPI library."""
    cache = build / "CMakeCache.txt"
    entries = cache.read_text(errors="replace") if cache.exists() else ""
    found = re.search(r"^MPIEXEC_EXECUTABLE:\w+=(/.+)", entries, re.M)
    return found[1] if found else "mpiexec"
