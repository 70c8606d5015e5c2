"""The command vlasotile-scaling, which scripts/scaling runs."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from vlasotile import _programs
from vlasotile._command import positive_count, run_command
from vlasotile._errors import InputError
from vlasotile._scaling import direct, record, scheduler
from vlasotile._scaling import folder as files
from vlasotile._scaling.jobs import jobs_of
from vlasotile._scaling.plan import SUITE, Member, Plan, plan_of
from vlasotile._scaling.point import Run
from vlasotile._scaling.report import report_plan
from vlasotile._scaling.results import read_result
from vlasotile._wording import counted


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"needs KEY=VALUE, such as parallel.variant={text}")
    return key, value


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="vlasotile-scaling",
        description="Run a scaling study, here or on a cluster, and write its tables and plots. "
        "The same command resumes a study that was interrupted.",
        epilog="Exit status: 0 finished or waiting in the queue, 1 a run failed or is missing, or "
        "checksums disagree, 2 bad input, 130 interrupted.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("study", metavar="STUDY.toml", type=Path, help="or the folder of one that has been started")
    add("-o", "--output", metavar="DIR", type=Path, help="default: output/<stem of STUDY>")
    add("--machine", metavar="PROFILE.toml", type=Path, help="submit to this cluster")
    add("--in-allocation", action="store_true", help="run on the nodes that this shell holds")
    add("--max-nodes", metavar="N", type=positive_count, help="leave out the points on more nodes")
    compared = "compare each row with the one that has this value; may be repeated"
    add(
        "--baseline", metavar="KEY=VALUE", type=_setting, action="append", default=[], help=compared
    )
    add("--build", metavar="DIR", type=Path, help=_programs.HELP)
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--dry-run", action="store_true", help="check; print the points, or the jobs and their cost"
    )
    add("--collect", action="store_true", help="report the runs so far, and start none")
    add("--retry", action="store_true", help="also run again what has failed")
    add("--overwrite", action="store_true", help="first remove the study's results in DIR")
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    advice = "give the command again, without --overwrite, to go on"
    return run_command(lambda: _perform(plan_of(options), options), advice)


def _perform(plan: Plan, options: argparse.Namespace) -> int:
    for member in plan.members:
        _check(member, options)
    if options.dry_run:
        _print_plan(plan)
        return 0
    if not options.collect:
        if plan.suite:
            record.copy_whole(plan.suite, plan.folder / SUITE)
        for member in plan.members:
            _prepare(member, options)
        for member in plan.members:
            _start(member, options)
    return report_plan(plan)


def _check(member: Member, options: argparse.Namespace) -> None:
    """Refuse what cannot work, before any member writes or submits anything."""
    study, folder = member.study, member.folder
    files.refuse_foreign(folder)
    if options.collect:
        if not (folder / files.RECORD).exists():
            raise InputError(f"{folder} holds no study to collect; give its folder with -o")
        return record.refuse_other_conditions(folder, study, None)
    if options.in_allocation and not options.dry_run:
        nodes = max(point.layout.nodes for point in study.points)
        scheduler.require_allocation(study.machine, nodes, "--max-nodes")
    elif study.machine.is_cluster:
        scheduler.refuse_unfit_folder(study.machine, folder)
    programs = member.programs(options.build)
    programs.require(*study.programs)
    if not (options.overwrite or options.dry_run):
        record.refuse_other_conditions(folder, study, programs)
    if not member.is_from_folder:
        runs = study.runs if options.dry_run else _runs_to_do(member, options)
        direct.check_cases(study, runs, programs)
    return None


def _prepare(member: Member, options: argparse.Namespace) -> None:
    study, folder, programs = member.study, member.folder, member.programs(options.build)
    with files.locked(folder):
        if options.overwrite or options.in_allocation:
            _refuse_queued_jobs(member)
        if options.overwrite:
            if (folder / files.PROGRAMS).resolve() in programs.solver.resolve().parents:
                raise InputError(
                    f"--overwrite would remove {programs.solver}; give another --build"
                )
            files.remove(folder)
        record.keep_copies(folder, study, programs)


def _refuse_queued_jobs(member: Member) -> None:
    machine = record.recorded_machine(member.folder) or member.study.machine
    if queued := scheduler.queued_jobs(machine, member.folder):
        remedy = "cancel" if machine.submit else "scancel"
        raise InputError(
            f"{member.folder} has jobs in the queue; {remedy} {' '.join(queued.values())}"
        )


def _start(member: Member, options: argparse.Namespace) -> None:
    study, folder = member.study, member.folder
    with files.locked(folder):
        runs = _runs_to_do(member, options)
        if study.machine.is_cluster and not options.in_allocation:
            scheduler.submit(study.machine, jobs_of(study, runs), folder)
        else:
            mpiexec = record.read_record(folder)["mpiexec"]
            direct.run_all(study, runs, folder, mpiexec)


def _runs_to_do(member: Member, options: argparse.Namespace) -> list[Run]:
    if options.overwrite:
        return member.study.runs
    wanted = ("pending", "failed") if options.retry else ("pending",)
    return [run for run in member.study.runs if read_result(member.folder, run).status in wanted]


def _print_plan(plan: Plan) -> None:
    totals, node_hours = [], 0.0
    for study, folder in ((member.study, member.folder) for member in plan.members):
        total = f"# {len(study.runs)} runs of {len(study.points)} points"
        total += f" in {study.name}" if plan.suite else ""
        if study.machine.is_cluster:
            jobs = jobs_of(study, study.runs)
            print(*(job.script(folder) for job in jobs), sep="\n")
            node_hours += (own := sum(job.node_hours for job in jobs))
            total += f": {counted(len(jobs), 'job')}, at most {own:.1f} node-hours"
        else:
            print(*(f"{study.describe(point)} ({point.kind})" for point in study.points), sep="\n")
        totals.append(total)
    if plan.suite and node_hours:
        totals.append(f"# at most {node_hours:.1f} node-hours in all")
    print(*totals, sep="\n")


if __name__ == "__main__":
    sys.exit(main())
