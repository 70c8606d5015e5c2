"""SIGKILL at seeded instants. bench/kill-soak sets the two variables, to ask for many more."""

import itertools
import os
import random
import shutil
import signal
import time
from contextlib import suppress
from unittest.mock import ANY

import h5py
import numpy as np
from launch import messages, run, wait_until, warnings_about
from runs import (
    CASE,
    OUT,
    TO_STEP_20,
    assert_as_unbroken,
    assert_as_unbroken_so_far,
    checkpoint_steps,
    finished_run,
    first_step,
    runs_the_program,
    send,
    submit,
    submitted,
)

KILLS = int(os.environ.get("VLASOTILE_KILLS", "5"))
SEED = int(os.environ.get("VLASOTILE_KILL_SEED", "1"))
# Most of such a run is spent writing, and its one checkpoint is replaced again and again.
BUSY = ["time.steps=61", "checkpoint.every_steps=7", "checkpoint.keep=1"]
VARIANTS = ["persistent", "blocking-forloop", "task-last"]


def files_now():
    with suppress(OSError):
        return {(path, path.stat().st_size) for path in OUT.rglob("*")}


def kill_a_submission(choose):
    """Kill one rank or all, a moment after the folder has changed some times, which suits a machine
    of any speed. Returns False if the run finished first."""
    ranks = choose.randint(1, 4)
    variant = f"parallel.variant={choose.choice(VARIANTS)}"
    threads = choose.randint(1, 2)
    changes, delay = choose.randint(1, 25), choose.uniform(0, 0.002)
    victims = choose.choice([range(ranks), [choose.randrange(ranks)]])
    seen = files_now()
    with submitted(*BUSY, variant, ranks=ranks, threads=threads) as job:
        process_ids = []

        def has_ended():
            return job.process.poll() is not None

        while len(process_ids) < ranks and not has_ended():
            time.sleep(0.005)
            process_ids = job.ranks()
        for _ in range(changes):
            wait_until(lambda seen=seen: has_ended() or files_now() != seen)
            seen = files_now()
        time.sleep(delay)
        if not has_ended():
            send(signal.SIGKILL, filter(runs_the_program, (process_ids[i] for i in victims)))
        done = job.end(status=ANY)
    wait_until(lambda: not any(map(runs_the_program, process_ids)))
    assert not messages(done, "error")
    assert not warnings_about("damaged", done)
    return done.returncode != 0


def assert_finished_files_are_whole():
    unbroken = finished_run(*BUSY)
    assert_as_unbroken_so_far(*BUSY)
    if (OUT / "fields.h5").exists():
        with h5py.File(OUT / "fields.h5") as found, h5py.File(unbroken / "fields.h5") as expected:
            count = np.isfinite(found["time"]).sum()
            for name in ("time", "E", "ions_mean_f"):
                assert np.array_equal(found[name][:count], expected[name][:count])


def test_kills_at_any_instant_lose_nothing():
    kills = in_a_write = 0
    for attempt in itertools.count():
        assert attempt < 10 * KILLS, "the runs finish before they can be killed"
        saved = checkpoint_steps()
        was_killed = kill_a_submission(random.Random(f"{SEED} {attempt}"))
        assert max(checkpoint_steps(), default=0) >= max(saved, default=0)
        assert_finished_files_are_whole()
        if (OUT / "summary.json").exists():
            (OUT / ".lock").unlink(missing_ok=True)
            assert_as_unbroken(*BUSY)
            shutil.rmtree(OUT)
            continue
        assert was_killed
        kills += 1
        in_a_write += any(OUT.rglob("*.partial"))
        if kills == KILLS:
            break
    newest = max(checkpoint_steps(), default=0)
    assert first_step(submit(*BUSY, ranks=2)) == newest
    assert_as_unbroken(*BUSY)
    print(f"seed {SEED}: {kills} kills, {in_a_write} of them with a file half written")


def test_an_overwrite_that_is_cut_short_leaves_no_run_that_seems_finished(at_step_20):
    obstacle = OUT / "snapshots/data_000015.h5"
    (obstacle / "cannot be removed").mkdir(parents=True)
    run(CASE, "-o", OUT, "--overwrite", status=1)
    shutil.rmtree(obstacle)
    submit("time.steps=20")
    assert_as_unbroken(*TO_STEP_20)
