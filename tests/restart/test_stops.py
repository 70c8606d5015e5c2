"""What makes a run write a checkpoint, or stop."""

import signal
from functools import partial

import pytest
from launch import bits_of, csv_rows, error_of, rows_of, summary_of
from runs import (
    ENDLESS,
    ONE_STEP,
    OUT,
    assert_as_unbroken,
    assert_goes_on,
    checkpoint_steps,
    finished_run,
    first_step,
    send,
    submit,
    submitted,
    under_way,
)

# Without other output, nothing but the vote of the ranks can end a span.
ONE_SPAN = ["output.snapshot_every=0", "output.fields_every=0"]


def assert_stopped(done):
    assert "--restart goes on from there" in done.stdout
    assert summary_of(OUT)["status"] == "stopped"
    assert checkpoint_steps()[-1] == summary_of(OUT)["steps"]


@pytest.mark.parametrize(
    ("number", "ranks"),
    [(signal.SIGUSR1, 1), (signal.SIGTERM, 1), (signal.SIGINT, 1), (signal.SIGUSR1, 3)],
    ids=["SIGUSR1", "SIGTERM", "SIGINT", "SIGUSR1 through the launcher"],
)
def test_a_signal_stops_the_run_with_a_checkpoint(number, ranks):
    # A shell starts its background jobs with SIGINT ignored.
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with under_way(ranks=ranks, preexec_fn=heed_interrupts) as job:
        job.process.send_signal(number)
        assert_stopped(job.end())
    assert_goes_on()


@pytest.mark.parametrize(
    ("number", "way"),
    [
        (signal.SIGUSR1, ["parallel.variant=persistent"]),
        (signal.SIGTERM, ["parallel.variant=task-last", "scheme.method=unsplit"]),
    ],
    ids=["SIGUSR1", "SIGTERM"],
)
def test_a_signal_to_one_rank_stops_all_within_a_span(number, way):
    with submitted(ENDLESS, *ONE_SPAN, *way, ranks=3, threads=2) as job:
        diagnostics = OUT / "diagnostics.csv"
        job.wait_for(lambda: diagnostics.exists() and csv_rows(diagnostics))
        send(number, job.ranks()[-1:])
        assert_stopped(job.end())
    settings = [f"time.steps={summary_of(OUT)['steps'] + 5}", *ONE_SPAN, *way]
    submit(*settings)
    assert_as_unbroken(*settings)


def test_a_signal_without_checkpoints_is_a_failure_and_the_next_submission_starts_again():
    with under_way("checkpoint.enabled=false") as job:
        job.process.send_signal(signal.SIGUSR1)
        assert "checkpoint.enabled" in error_of(job.end(status=1))
    assert summary_of(OUT)["status"] == "failed"
    assert checkpoint_steps() == []
    assert first_step(submit(ENDLESS, ONE_STEP)) == 0
    submit()
    assert_as_unbroken()


def test_a_run_stops_when_its_minutes_are_up():
    assert_stopped(submit(ENDLESS, *ONE_SPAN, "checkpoint.stop_after_minutes=0.3/60", ranks=2))


def test_a_stop_writes_only_a_checkpoint():
    assert_stopped(submit(ONE_STEP))
    assert [row["step"] for row in rows_of(OUT)] == [0]
    assert [path.name for path in OUT.glob("snapshots/*.h5")] == ["data_000000.h5"]


def test_the_clock_calls_for_checkpoints_and_the_run_goes_on():
    submit(*ONE_SPAN, "checkpoint.every_minutes=1e-12", "checkpoint.keep=99", ranks=2)
    assert checkpoint_steps() == list(range(1, 32))
    assert_as_unbroken(*ONE_SPAN)


def test_the_newest_checkpoints_of_a_cadence_are_kept():
    submit("checkpoint.every_steps=0.7/dt", "checkpoint.keep=3", "time.steps=30")
    assert checkpoint_steps() == [21, 28, 30]
    submit("checkpoint.keep=1")
    assert checkpoint_steps() == [31]
    assert_as_unbroken()


@pytest.mark.parametrize(
    ("options", "ranks"), [([], 1), ([], 3), (["--reference"], 1)], ids=["1", "3", "reference"]
)
def test_a_solution_that_turns_non_finite_stops_at_once_and_keeps_its_checkpoint(options, ranks):
    blow_up = ["field.external=t > 1.2 ? 1e308*(1 + sin(k*x)/2) : 0", *options]
    done = submit(*blow_up, ENDLESS, "checkpoint.every_steps=4", ranks=ranks, status=1)
    # The tiled solver sees the kick coming that the reference goes on to make.
    cause = "no longer finite at step 1" if options else "at step 10 (t = 1.25) the field"
    assert cause in error_of(done)
    assert summary_of(OUT)["status"] == "failed"
    assert summary_of(OUT)["steps"] in (10, 11)
    assert checkpoint_steps() == [4, 8]
    assert first_step(submit(*blow_up, "time.steps=9")) == 8
    assert bits_of(OUT) == bits_of(finished_run(*blow_up, "time.steps=9"))
