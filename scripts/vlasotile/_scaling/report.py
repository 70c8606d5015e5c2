"""Writes the tables and plots of the runs so far, and says what is missing."""

from collections.abc import Callable, Sequence

from vlasotile._command import fail
from vlasotile._figures.layout import save_picture
from vlasotile._scaling import folder as files
from vlasotile._scaling import scheduler
from vlasotile._scaling.analysis import Row, rows_of
from vlasotile._scaling.granularity import granularity_report
from vlasotile._scaling.jobs import jobs_of
from vlasotile._scaling.plan import Member, Plan
from vlasotile._scaling.plots import figures_of
from vlasotile._scaling.results import Result, disagreement, read_result, with_traced_times
from vlasotile._scaling.richard import richard_report
from vlasotile._scaling.study_keys import GRANULARITY_REPORT, RICHARD_REPORT
from vlasotile._scaling.tables import results_csv, table_markdown

_REPORTS: dict[str, Callable[[Sequence[list[Row]]], str]] = {
    RICHARD_REPORT: richard_report,
    GRANULARITY_REPORT: granularity_report,
}


def report_plan(plan: Plan) -> int:
    """Return the command's exit status."""
    statuses, rows_of_studies = [], []
    for member in plan.members:
        status, rows = _report(member)
        statuses.append(status)
        rows_of_studies.append(rows)
    files.remove(plan.folder, (files.FINDINGS,))
    if plan.report and any(row.times for rows in rows_of_studies for row in rows):
        text = _REPORTS[plan.report](rows_of_studies)
        files.write_whole(plan.folder / files.FINDINGS, text)
        print(f"\n{text}\nwrote {plan.folder / files.FINDINGS}")
    return max(statuses)


def _report(member: Member) -> tuple[int, list[Row]]:
    study, folder = member.study, member.folder
    # Asked first, so that a job that ends meanwhile is not taken for one that left runs undone.
    try:
        queued = scheduler.queued_jobs(study.machine, folder)
    except scheduler.NoSchedulerError:
        queued = {}  # The folder has been copied from the cluster.
    results = [read_result(folder, run) for run in study.runs]
    if study.timed_steps == "traced":
        results = [with_traced_times(folder, result) for result in results]
    files.write_whole(folder / files.RESULTS, results_csv(results))
    files.remove(folder, files.REPORTS)
    if pair := disagreement(results):
        runs = " and ".join(f"{r.run.name} ({study.describe(r.run.point)})" for r in pair)
        return fail(
            f"no table is written: the runs {runs} must have the same bits, but their checksums "
            f"differ; see {folder / files.RESULTS}"
        ), []
    rows = rows_of(study, results)
    if any(result.status != "pending" for result in results):
        table = table_markdown(study, rows)
        files.write_whole(folder / files.TABLE, table)
        names = [files.RESULTS, files.TABLE]
        for plot, figure in figures_of(study, rows).items():
            names += [
                save_picture(figure, folder / (plot + end)).name for end in files.PLOT_SUFFIXES
            ]
        print(f"{table}\nwrote {', '.join(names)} in {folder}")
    return _exit_status(member, results, queued), rows


def _exit_status(member: Member, results: list[Result], queued: dict[str, str]) -> int:
    status = 0
    if queued:
        print(f"jobs in the queue: {' '.join(queued.values())}; --collect reports their runs")
    if failed := sum(result.status == "failed" for result in results):
        status = fail(f"{failed} of {len(results)} runs failed; --retry runs them again")
    pending = jobs_of(member.study, [of.run for of in results if of.status == "pending"])
    if undone := sum(len(job.runs) for job in pending if job.name not in queued):
        jobs = member.folder / files.JOBS
        logs = f" (see the logs in {jobs})" if jobs.exists() else ""
        remedy = "without --collect, the study goes on"
        status = fail(f"{undone} of {len(results)} runs are not done{logs}; {remedy}")
    return status
