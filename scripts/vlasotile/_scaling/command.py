"""The command vlasotile-scaling, which scripts/scaling runs."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from vlasotile._command import fail, run_command
from vlasotile._errors import InputError
from vlasotile._figures.layout import save_picture
from vlasotile._scaling import folder as files
from vlasotile._scaling import local, slurm
from vlasotile._scaling.analysis import rows_of
from vlasotile._scaling.machine import load_machine, this_machine
from vlasotile._scaling.plots import figures_of
from vlasotile._scaling.point import Run
from vlasotile._scaling.results import Result, disagreement, read_result
from vlasotile._scaling.study import Study, load_study
from vlasotile._scaling.tables import results_csv, table_markdown


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="vlasotile-scaling",
        description="Run a scaling study, here or through Slurm, and write its tables and plots. "
        "The same command resumes a study that was interrupted.",
        epilog="Exit status: 0 finished or waiting for Slurm, 1 a run failed or is missing, or "
        "checksums disagree, 2 bad input, 130 interrupted.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("study", metavar="STUDY.toml", type=Path)
    add("-o", "--output", metavar="DIR", type=Path, help="default: output/<stem of STUDY>")
    add("--machine", metavar="PROFILE.toml", type=Path, help="submit to this Slurm cluster")
    add("--build", metavar="DIR", type=Path, help="use the programs there; default: build")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--dry-run", action="store_true", help="check; print the points or job scripts")
    add("--collect", action="store_true", help="report the runs so far, and start none")
    add("--retry", action="store_true", help="also run again what has failed")
    add("--overwrite", action="store_true", help="first remove the study's results in DIR")
    return parser.parse_args(arguments)


def study_of(options: argparse.Namespace) -> Study:
    machine = load_machine(options.machine) if options.machine else this_machine()
    return load_study(options.study, machine)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    advice = "give the command again, without --overwrite, to go on"
    return run_command(lambda: _perform(options), advice)


def _perform(options: argparse.Namespace) -> int:
    study = study_of(options)
    folder: Path = options.output or Path("output", study.name)
    build: Path = options.build or Path("build")
    files.refuse_foreign(folder)
    if study.machine.uses_slurm:
        slurm.refuse_unfit_folder(folder)
    if options.collect:
        if not (folder / files.RECORD).exists():
            raise InputError(f"{folder} holds no study to collect; give its folder with -o")
        files.refuse_other_conditions(folder, study, None)
        return _report(study, folder)

    local.require_programs(study, build)
    if options.dry_run:
        local.check_cases(study, study.runs, build)
        _print_plan(study, folder)
        return 0
    if not options.overwrite:
        files.refuse_other_conditions(folder, study, build)
    local.check_cases(study, _runs_to_do(study, folder, options), build)
    with files.locked(folder):
        if options.overwrite:
            _clear(folder, build)
        files.prepare(folder, study, build)
        runs = _runs_to_do(study, folder, options)
        if study.machine.uses_slurm:
            slurm.submit(study, runs, folder)
        else:
            local.run_all(study, runs, folder, build)
        return _report(study, folder)


def _runs_to_do(study: Study, folder: Path, options: argparse.Namespace) -> list[Run]:
    if options.overwrite:
        return study.runs
    wanted = ("pending", "failed") if options.retry else ("pending",)
    return [run for run in study.runs if read_result(folder, run).status in wanted]


def _clear(folder: Path, build: Path) -> None:
    if queued := slurm.queued_jobs(folder):
        raise InputError(f"{folder} has jobs in the queue; scancel {' '.join(queued.values())}")
    if build.resolve() == (folder / files.PROGRAMS).resolve():
        raise InputError(f"--overwrite would remove {build}; give another --build")
    files.remove(folder)


def _print_plan(study: Study, folder: Path) -> None:
    if study.machine.uses_slurm:
        for job, runs in slurm.jobs_of(study.runs).items():
            print(slurm.job_script(study, job, runs, folder))
    else:
        for point in study.points:
            print(f"{study.describe(point)} ({point.kind})")
    print(f"# {len(study.runs)} runs of {len(study.points)} points")


def _report(study: Study, folder: Path) -> int:
    # Asked first, so that a job that ends meanwhile is not taken for one that left runs undone.
    queued = slurm.queued_jobs(folder)
    results = [read_result(folder, run) for run in study.runs]
    files.write_whole(folder / files.RESULTS, results_csv(results))
    files.remove(folder, files.REPORTS)
    if pair := disagreement(results):
        runs = " and ".join(f"{r.run.name} ({study.describe(r.run.point)})" for r in pair)
        return fail(
            f"no table is written: the runs {runs} must have the same bits, but their checksums "
            f"differ; see {folder / files.RESULTS}"
        )
    if any(result.status != "pending" for result in results):
        rows = rows_of(study, results)
        table = table_markdown(study, rows)
        files.write_whole(folder / files.TABLE, table)
        figures = figures_of(study, rows)
        for name, figure in figures.items():
            save_picture(figure, folder / name)
        print(f"{table}\nwrote {', '.join([files.RESULTS, files.TABLE, *figures])} in {folder}")
    return _exit_status(results, queued, folder)


def _exit_status(results: list[Result], queued: dict[str, str], folder: Path) -> int:
    status = 0
    if queued:
        print(f"jobs in the queue: {' '.join(queued.values())}; --collect reports their runs")
    if failed := sum(result.status == "failed" for result in results):
        status = fail(f"{failed} of {len(results)} runs failed; --retry runs them again")
    pending = slurm.jobs_of([result.run for result in results if result.status == "pending"])
    if undone := sum(len(runs) for job, runs in pending.items() if job not in queued):
        logs = f" (see the logs in {folder / files.JOBS})" if (folder / files.JOBS).exists() else ""
        remedy = "without --collect, the study goes on"
        status = fail(f"{undone} of {len(results)} runs are not done{logs}; {remedy}")
    return status


if __name__ == "__main__":
    sys.exit(main())
