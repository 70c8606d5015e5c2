"""A restart that cannot keep what the folder holds says so before it changes anything."""

import pytest
from launch import warnings_about
from runs import OUT, refused_submission, submit


@pytest.mark.usefixtures("at_step_20")
def test_lost_rows_are_reported():
    every_step = "output.diagnostics_every=1"
    submit("time.steps=24", every_step)
    lines = (OUT / "diagnostics.csv").read_text().splitlines(keepends=True)
    (OUT / "diagnostics.csv").write_text("".join(lines[:-2]))
    assert len(warnings_about("a gap", submit("time.steps=26", every_step))) == 1
    assert not warnings_about("a gap", submit("time.steps=28", every_step))


@pytest.mark.usefixtures("at_step_20")
def test_steps_that_are_past_cannot_be_traced():
    assert warnings_about("trace_steps", submit("time.steps=22", "output.trace_steps=[3,4]"))
    submit("time.steps=24", "output.trace_steps=[23,24]")
    assert not warnings_about("trace_steps", submit("time.steps=26", "output.trace_steps=[23,24]"))


def test_a_shorter_run_does_not_replace_one_that_died_without_a_checkpoint():
    submit("time.steps=20", "checkpoint.enabled=false")
    (OUT / "summary.json").unlink()
    assert "a longer run" in refused_submission("time.steps=3")
