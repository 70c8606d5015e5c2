"""Runs the program in the background, alone or side by side, and stops it with a checkpoint."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, TypeVar

from vlasotile._errors import InputError, RunError
from vlasotile._launch import cause_of_failure, end_process, launcher
from vlasotile._programs import Programs
from vlasotile._resources import allowed_cores, usable_cores

Name = TypeVar("Name")

_POLL_SECONDS = 0.01
#: Stops a job if this script is signalled, or if Python dies and so ends the pipe without a line.
_WATCHDOG = 'trap \'kill -USR1 "$0"; exit\' HUP INT TERM; read -r _ || kill -USR1 "$0"'
#: With these, MPI would take the program for a task of the job step that Python runs in, or would
#: place its ranks on the other nodes of the allocation.
_OF_THE_SCHEDULER = re.compile("SLURM|PBS_|LSB_|PE_HOSTFILE|PMI_|PMIX_(?!MCA_)|OMPI_COMM_WORLD_")


@dataclass(frozen=True)
class Slot:
    """The part of this machine in which one job runs at a time."""

    ranks: int = 1
    #: Of each rank. None leaves the program free to take fewer than `most_threads`.
    threads: int | None = None
    most_threads: int = 1
    #: None is the whole machine.
    processors: frozenset[int] | None = None


def share_machine(
    runs: int, ranks: int = 1, threads: int | None = None, jobs: int | None = None
) -> list[Slot]:
    """Return `jobs` slots, or as many as the cores hold, each with cores of its own."""
    for name, count in (("ranks", ranks), ("threads", threads), ("jobs", jobs)):
        if (count is not None or name == "ranks") and not (
            hasattr(count, "__index__") and (count or 0) >= 1
        ):
            raise InputError(f"{name} must be a whole number of 1 or more, not {count!r}")
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    threads = threads or (int(asked) if asked.isdecimal() else None)
    count = max(1, min(runs, jobs or usable_cores() // (ranks * (threads or 1))))
    most_threads = threads or max(1, usable_cores() // (count * ranks))
    cores = allowed_cores()
    if count == 1 or count * ranks * most_threads > len(cores):
        return [Slot(ranks, threads, most_threads)] * count
    shares = (cores[n * len(cores) // count : (n + 1) * len(cores) // count] for n in range(count))
    return [Slot(ranks, threads, most_threads, frozenset().union(*share)) for share in shares]


@dataclass(frozen=True)
class Ending:
    """How a job ended. `printed` is its standard output without the lines of progress."""

    status: int
    printed: str
    warnings: list[str]
    cause: str

    def exception(self, message: str) -> InputError | RunError:
        return InputError(message) if self.status == 2 else RunError(message)


class _Log:
    """A stream of a job. As a file, unlike a pipe, it cannot fill up or break."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self._read_bytes = file, 0

    def new_lines(self) -> list[str]:
        size = os.fstat(self.file.fileno()).st_size
        data = os.pread(self.file.fileno(), size - self._read_bytes, self._read_bytes)
        whole = data[: data.rfind(b"\n") + 1]
        self._read_bytes += len(whole)
        return whole.decode(errors="replace").splitlines()


class Job:
    """One start of the program. It has its own session, so a Ctrl-C reaches only Python."""

    def __init__(self, programs: Programs, arguments: Sequence[str], slot: Slot) -> None:
        #: The step, and the last one; None until the run has begun, or without --progress.
        self.progress: tuple[int, int] | None = None
        self.warnings: list[str] = []
        self._printed: list[str] = []
        self._other_errors: list[str] = []
        self._is_stopping = False
        with ExitStack() as stack:
            self._out = _Log(stack.enter_context(tempfile.TemporaryFile()))
            self._err = _Log(stack.enter_context(tempfile.TemporaryFile()))
            session = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            words, variables = _launch_words(programs, slot)
            # The jobs of Open MPI 4 share a session folder, which one removes under another.
            # Those of Open MPI 5 leave theirs behind.
            variables["OMPI_MCA_orte_tmpdir_base"] = variables["TMPDIR"] = session
            try:
                with _on_processors(slot.processors):
                    self._process = subprocess.Popen(
                        [*words, *arguments],
                        env=_inherited_variables(slot) | variables,
                        stdin=subprocess.DEVNULL,
                        stdout=self._out.file,
                        stderr=self._err.file,
                        start_new_session=True,
                    )
            except (OSError, ValueError) as error:
                raise RunError(f"cannot start {words[0]}: {error}") from error
            stack.callback(end_process, self._process)
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHDOG, str(self._process.pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                # Only the main thread gets a KeyboardInterrupt. For others the script takes Ctrl-C.
                start_new_session=threading.current_thread() is threading.main_thread(),
            )
            self._clean_up = stack.pop_all()

    def poll(self) -> Ending | None:
        """Take in what has been printed, and return the ending once there is one."""
        status = self._process.poll()
        had_begun = self.progress is not None
        for line in self._out.new_lines():
            if line.startswith('{"step": '):
                state = json.loads(line)
                self.progress = state["step"], state["steps"]
            else:
                self._printed.append(line)
        for line in self._err.new_lines():
            kept = self.warnings if line.startswith("warning: ") else self._other_errors
            kept.append(line.removeprefix("warning: "))
        if self._is_stopping and self.progress and not had_begun:
            self.stop()  # A launcher may drop a signal that comes before its ranks.
        if status is None:
            return None
        return Ending(status, "\n".join(self._printed), self.warnings, self._cause(status))

    def stop(self) -> None:
        """Ask for a checkpoint and a stop at the end of the step."""
        self._is_stopping = True
        self._process.send_signal(signal.SIGUSR1)

    def close(self) -> None:
        """End the program at once if it still runs."""
        if self._watchdog.returncode is None:
            self._watchdog.communicate(b"\n")
        if self._process.poll() is None:
            end_process(self._process, grace_seconds=2)
        self._clean_up.close()

    def _cause(self, status: int) -> str:
        cause = cause_of_failure("\n".join(self._other_errors))
        if "not expected" in cause and ("--progress" in cause or "--print-case" in cause):
            return "the program vlasotile is older than this package; install both from one release"
        if status == -signal.SIGKILL:
            return "the program was killed, perhaps for lack of memory"
        ended = f"by signal {-status}" if status < 0 else f"with status {status}"
        return cause or f"the program ended {ended}"


def _inherited_variables(slot: Slot) -> dict[str, str]:
    """More ranks than this machine has cores may spread over an allocation."""
    if slot.ranks > usable_cores():
        return dict(os.environ)
    return {name: text for name, text in os.environ.items() if not _OF_THE_SCHEDULER.match(name)}


def _launch_words(programs: Programs, slot: Slot) -> tuple[list[str], dict[str, str]]:
    # Alone, Open MPI 4 would start a daemon that the program has no use for.
    words: list[str] = []
    variables = {"OMPI_MCA_ess_singleton_isolated": "1"}
    if slot.ranks > 1:
        # Jobs that do not fill the machine would all be bound to its first cores.
        fills_machine = slot.ranks * slot.most_threads == len(allowed_cores()) and (
            sum(map(len, allowed_cores())) == os.cpu_count()
        )
        words, variables = launcher(
            programs.mpiexec, slot.ranks, slot.most_threads, bind=fills_machine
        )
        del variables["OMP_NUM_THREADS"]
    if slot.threads:
        variables["OMP_NUM_THREADS"] = str(slot.threads)
    else:
        variables["OMP_THREAD_LIMIT"] = os.environ.get("OMP_THREAD_LIMIT") or str(slot.most_threads)
    return [*words, str(programs.solver.absolute())], variables


@contextmanager
def _on_processors(processors: frozenset[int] | None) -> Iterator[None]:
    """Confine this thread, and so the processes that it starts."""
    if processors is None or not hasattr(os, "sched_setaffinity"):
        yield
        return
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, processors)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


class JobPool:
    """Runs jobs in its slots.

    On leaving the `with` block, as on an interrupt, those that still run write a checkpoint and
    stop. A second interrupt ends them at once.
    """

    def __init__(self, programs: Programs, slots: Sequence[Slot]) -> None:
        self._programs, self._slots = programs, slots
        self._jobs: dict[int, Job] = {}

    def __enter__(self) -> JobPool:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            for job in self._jobs.values():
                job.stop()
            while not all(job.poll() for job in self._jobs.values()):
                time.sleep(_POLL_SECONDS)
        finally:
            for job in self._jobs.values():
                job.close()

    def run(
        self,
        tasks: Mapping[Name, Callable[[], Sequence[str]]],
        watch: Callable[[dict[Name, Job]], None] = lambda _: None,
    ) -> Iterator[tuple[Name, Ending]]:
        """Start the tasks in order, and yield each as it ends.

        A task returns its arguments, or raises InputError, which counts as the program's refusal.
        `watch` sees the running jobs after each poll. Free slots are filled before each yield, so
        they stay busy while the caller analyses a run.
        """
        waiting = list(tasks)[::-1]
        names: dict[int, Name] = {}
        ended: list[tuple[Name, Ending]] = []
        while waiting or self._jobs or ended:
            endings = {place: job.poll() for place, job in self._jobs.items()}
            watch({names[place]: job for place, job in self._jobs.items()})
            for place, ending in endings.items():
                if ending:
                    self._jobs.pop(place).close()
                    ended.append((names[place], ending))
            for place, slot in enumerate(self._slots):
                if waiting and place not in self._jobs:
                    names[place] = waiting.pop()
                    try:
                        self._jobs[place] = Job(self._programs, tasks[names[place]](), slot)
                    except InputError as error:
                        ended.append((names[place], Ending(2, "", [], str(error))))
            if ended:
                yield ended.pop(0)
            else:
                time.sleep(_POLL_SECONDS)
