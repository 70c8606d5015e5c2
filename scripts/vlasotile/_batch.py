"""Runs many cases side by side, each into its own folder, as scans and convergence studies do."""

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from vlasotile._case import Case
from vlasotile._errors import InputError, ResultsError
from vlasotile._feedback import warn
from vlasotile._initial import tidy_initial_files
from vlasotile._job import Ending, Job, JobPool, share_machine
from vlasotile._read.config import config_if_readable
from vlasotile._read.summary import read_summary
from vlasotile._resources import available_memory_bytes, usable_cores
from vlasotile._solve import run_arguments
from vlasotile._temporary import TemporaryFolder

#: A dry run that takes longer has a large grid, whose run will say if it is too large.
_CHECK_SECONDS = 15
#: Of the available memory, the most that the runs may plan to take together.
_MEMORY_SHARE = 0.8
#: Of a run's part of the progress, what is left for the caller's work on it.
_ANALYSIS_SHARE = 0.125


@dataclass(frozen=True)
class BatchOptions:
    """`flags` are those of `folder_flags`, and the others those of `share_machine`."""

    flags: list[str]
    ranks: int = 1
    threads: int | None = None
    jobs: int | None = None


@dataclass(frozen=True)
class Outcome:
    """How one run ended. `failure` is empty if it finished, or stopped with a checkpoint."""

    failure: str
    warnings: list[str]
    is_stopped: bool
    #: A refused run has left its folder as it was.
    is_refused: bool


class _OutOfTimeError(Exception):
    pass


def check_cases(probes: Sequence[Case], others: Sequence[Case], options: BatchOptions) -> int:
    """Return how many runs fit in the memory together, judging by dry runs of the `probes`.

    Raises InputError if the program takes none of the cases.
    """
    deadline = time.monotonic() + _CHECK_SECONDS

    def watch(_: object) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTimeError

    def arguments(case: Case) -> list[str]:
        return [*case.arguments(scratch.path), "--dry-run", "--json", f"--ranks={options.ranks}"]

    scratch, cases = TemporaryFolder(), [*probes, *others]
    # The slots of the runs, whose threads the memory depends on. A dry run plans on one rank.
    slots = share_machine(len(cases), options.ranks, options.threads, options.jobs)
    slots = [replace(slot, ranks=1) for slot in slots]
    endings: dict[int, Ending] = {}
    try:
        for group in (range(len(probes)), range(len(probes), len(cases))):
            with JobPool(cases[0].programs, slots) as pool:
                endings |= pool.run({n: partial(arguments, cases[n]) for n in group}, watch)
            if plans := [json.loads(end.printed) for end in endings.values() if end.status == 0]:
                needed = options.ranks * max(plan["memory_bytes_per_rank"] for plan in plans)
                return int(
                    max(1, min(len(cases), _MEMORY_SHARE * available_memory_bytes() / needed))
                )
    except _OutOfTimeError:
        if not options.jobs and usable_cores() > options.ranks:
            warn(
                [
                    "the dry runs are slow, so the memory is unknown and the runs go one at a "
                    "time; give a number of jobs for more"
                ]
            )
        return 1
    raise endings[0].exception(cases[0].reworded(endings[0].cause))


def check_restart(cases: Mapping[Path, Case], *, may_extend: bool) -> None:
    """Raise InputError if the runs in these folders are of other physics, or go past the end.

    They share their case, so the one with the most steps stands for all.
    """
    steps = {folder: config.steps for folder in cases if (config := config_if_readable(folder))}
    if not steps:
        return
    folder = max(steps, key=steps.__getitem__)
    with tidy_initial_files(folder):
        words = cases[folder].arguments(folder, restart=True)
        cases[folder].ask([*words, f"--output={folder}", "--restart", "--dry-run"])
    wanted = cases[folder].resolved().steps
    if may_extend:
        # A run that is unfinished may also be given an earlier end.
        has_summary = (folder / "summary.json").exists()
        steps[folder] = read_summary(folder)["steps"] if has_summary else 0
    if wanted < steps[folder] or (wanted > steps[folder] and not may_extend):
        raise InputError(
            f"{folder} holds a run of {steps[folder]} steps, and this case has {wanted}; keep the "
            "end as it was, or pass --overwrite"
        )


@contextmanager
def run_batch(
    cases: Mapping[Path, Case],
    options: BatchOptions,
    most_jobs: int,
    show_progress: Callable[[float], object] = lambda _: None,
) -> Iterator[Iterator[tuple[Path, Outcome]]]:
    """Provide each run's folder and outcome as it ends. Leaving stops the rest with checkpoints.

    `show_progress` gets the count of runs that are done, with the fractions of those that go on.
    """
    slots = share_machine(
        len(cases) if options.jobs else most_jobs, options.ranks, options.threads, options.jobs
    )
    started = analysed = 0

    def arguments(folder: Path) -> list[str]:
        nonlocal started
        started += 1
        stack.enter_context(tidy_initial_files(folder))
        return run_arguments(cases[folder], folder, options.flags)

    def watch(jobs: dict[Path, Job]) -> None:
        steps = (job.progress or (0, 1) for job in jobs.values())
        stepped = started - sum(1 - step / max(last, 1) for step, last in steps)
        show_progress((1 - _ANALYSIS_SHARE) * stepped + _ANALYSIS_SHARE * analysed)

    def outcomes() -> Iterator[tuple[Path, Outcome]]:
        nonlocal analysed
        for folder, ending in pool.run({each: partial(arguments, each) for each in cases}, watch):
            yield folder, _outcome(cases[folder], folder, ending)
            analysed += 1
        show_progress(len(cases))

    with ExitStack() as stack, JobPool(next(iter(cases.values())).programs, slots) as pool:
        yield outcomes()


def _outcome(case: Case, folder: Path, ending: Ending) -> Outcome:
    messages, is_stopped = list(ending.warnings), False
    if ending.status == 0:
        with suppress(ResultsError):
            summary = read_summary(folder)
            # A run that had already finished prints none of its warnings again.
            messages += summary.get("warnings", [])
            is_stopped = summary["status"] == "stopped"
    failure = case.reworded(ending.cause) if ending.status else ""
    return Outcome(
        failure, list(dict.fromkeys(map(case.reworded, messages))), is_stopped, ending.status == 2
    )


def claim_folder(folder: Path, flags: list[str], patterns: Sequence[str]) -> None:
    """Raise InputError if files match, unless the flags say what to do with them."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is not a folder; choose another with --output")
    if not flags and any(any(folder.glob(pattern)) for pattern in (*patterns, "config.toml")):
        raise InputError(
            f"{folder} holds results; pass --restart to go on from them, --overwrite to replace "
            "them, or choose another folder with --output"
        )
