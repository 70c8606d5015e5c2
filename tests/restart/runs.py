"""Runs of driven.toml, and their comparison with one that was never broken."""

import functools
import os
import re
import shutil
import signal
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from launch import PROGRAM, contents, refusal, run, started, summary_of, wait_for_exit, wait_until

CASE = Path(__file__).resolve().with_name("driven.toml")
OUT = Path("out")
ENDLESS = "time.steps=100000000"
# The time is up at once, and each submission takes a step.
ONE_STEP = "checkpoint.stop_after_minutes=1e-9"
TO_STEP_20 = ("time.steps=20", "checkpoint.every_steps=7")
FINISHED_RUNS = tempfile.TemporaryDirectory()


def submit(*arguments, folder=OUT, **options):
    """What a job script does, whether or not it is the first."""
    return run(CASE, "--restart", "-o", folder, *arguments, **options)


def refused_submission(*arguments, **options):
    return refusal(CASE, "--restart", "-o", OUT, *arguments, **options)


def first_step(done):
    restarted = re.search(r"restarted at step (\d+)", done.stdout)
    return int(restarted[1]) if restarted else 0


@functools.cache
def finished_run(*arguments):
    """The folder of an unbroken run on one rank. Tests share it, and so must not change it."""
    folder = Path(tempfile.mkdtemp(dir=FINISHED_RUNS.name))
    run(CASE, "-o", folder, *arguments)
    return folder


def checkpoint(step, folder=OUT):
    return folder / f"checkpoints/checkpoint_{step:06}.h5"


def checkpoint_steps(folder=OUT):
    return sorted(int(path.stem.split("_")[1]) for path in folder.glob("checkpoints/*.h5"))


def results_in(folder):
    """The bytes of every file but those that tell how the run was made."""
    return {
        name: data
        for name, data in contents(folder).items()
        if name not in ("config.toml", "summary.json") and not name.startswith("checkpoints")
    }


def set_aside(folder=OUT):
    """Take away what the runs have set aside, and return each file's bytes by its old name."""
    found = {
        name.split("/", 1)[1]: data
        for name, data in contents(folder / "set-aside").items()
        if data is not None
    }
    shutil.rmtree(folder / "set-aside")
    return found


def assert_as_unbroken(*arguments, folder=OUT, further_snapshots=()):
    unbroken = finished_run(*arguments)
    found, expected = results_in(folder), results_in(unbroken)
    further = {f"snapshots/data_{step:06}.h5" for step in further_snapshots}
    assert found.keys() == expected.keys() | further
    if further:
        del expected["snapshots/index.xmf"]
    assert [name for name in expected if found[name] != expected[name]] == []
    for key in ("status", "steps", "time", "checksum"):
        assert summary_of(folder)[key] == summary_of(unbroken)[key]
    assert not list(folder.rglob("*.partial"))


def assert_as_unbroken_so_far(*arguments, folder=OUT):
    """The snapshots and rows of a run that was cut short are those of an unbroken one."""
    unbroken = finished_run(*arguments)
    for snapshot in folder.glob("snapshots/*.h5"):
        assert snapshot.read_bytes() == (unbroken / "snapshots" / snapshot.name).read_bytes()
    if (rows := folder / "diagnostics.csv").exists():
        assert (unbroken / rows.name).read_bytes().startswith(rows.read_bytes())


def assert_goes_on(folder=OUT):
    """Give an endless run that was broken off an end, a little past its last results."""
    newest = checkpoint_steps(folder)[-1]
    snapshots = [int(path.stem.split("_")[1]) for path in folder.glob("snapshots/*.h5")]
    end = f"time.steps={max(newest, *snapshots) + 11}"
    assert first_step(submit(end, folder=folder)) == newest
    assert_as_unbroken(end, folder=folder)


class Job:
    """A submission that is under way."""

    def __init__(self, process):
        self.process = process

    def wait_for(self, condition):
        wait_until(lambda: self.process.poll() is not None or condition())
        assert self.process.poll() is None, self.process.communicate()

    def ranks(self):
        """The process ids of the ranks that this job started, the launcher left out."""
        parents = {}
        for path in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                parents[int(path.name)] = int((path / "stat").read_text().split(")")[-1].split()[1])
        family = [self.process.pid]
        for member in family:
            family += sorted(child for child, parent in parents.items() if parent == member)
        return [member for member in family if runs_the_program(member)]

    @contextmanager
    def paused(self):
        """Suspend the ranks between two writes for the block, and then ask them to stop."""
        ranks = self.ranks()
        while True:
            send(signal.SIGSTOP, ranks)
            self.wait_for(lambda: Path(f"/proc/{ranks[0]}/stat").read_text().split()[2] == "T")
            if not list(OUT.rglob("*.partial")):
                break
            send(signal.SIGCONT, ranks)
        try:
            yield
        finally:
            send(signal.SIGUSR1, ranks)
            send(signal.SIGCONT, ranks)

    def end(self, status=0):
        """Require that exit status, and return what was printed, which `done` also keeps."""
        self.done = wait_for_exit(self.process, status)
        return self.done


def runs_the_program(process_id):
    try:
        return Path(f"/proc/{process_id}/exe").samefile(PROGRAM)
    except OSError:
        return False


def send(number, process_ids):
    for process_id in process_ids:
        with suppress(ProcessLookupError):
            os.kill(process_id, number)


@contextmanager
def submitted(*arguments, **options):
    with started(CASE, "--restart", "-o", OUT, *arguments, **options) as process:
        yield Job(process)


@contextmanager
def under_way(*arguments, **options):
    """An endless run that has passed step 10."""
    with submitted(ENDLESS, *arguments, **options) as job:
        job.wait_for((OUT / "snapshots/data_000010.h5").exists)
        yield job
