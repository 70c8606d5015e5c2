"""Users move, edit and remove results while the run goes on."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import h5py
import pytest
from launch import contents, error_of, summary_of, warnings_about
from runs import (
    ENDLESS,
    OUT,
    assert_goes_on,
    checkpoint_steps,
    set_aside,
    submit,
    submitted,
    under_way,
)

RESTORED_FILES = ["diagnostics.csv", "fields.h5", "config.toml", "snapshots/index.xmf"]


@contextmanager
def paused_run(status=0):
    """An endless run that is paused for the block, and then must stop with that exit status."""
    with under_way("checkpoint.every_steps=7") as job:
        with job.paused():
            yield job
        job.end(status)


@contextmanager
def far_from_any_output(*arguments, **options):
    """An endless run that has written its first snapshot, and is not due to write again."""
    rare = [f"output.{output}_every=1e7" for output in ("snapshot", "fields", "diagnostics")]
    with submitted(ENDLESS, *rare, *arguments, **options) as job:
        job.wait_for((OUT / "snapshots/index.xmf").exists)
        yield job


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_run_whose_folder_was_replaced_writes_nothing_more(ranks):
    with far_from_any_output(ranks=ranks) as job:
        with job.paused():
            shutil.rmtree(OUT)
            submit()
            of_second_run = contents(OUT)
        assert "during the run" in error_of(job.end(status=1))
    assert contents(OUT) == of_second_run


def test_a_run_notices_the_loss_of_its_folder_long_before_its_next_output():
    with far_from_any_output() as job:
        OUT.rename("moved")
        assert "during the run" in error_of(job.end(status=1))
    assert not OUT.exists()


def test_a_folder_that_was_moved_amid_its_writes_can_be_gone_on_with():
    with under_way("checkpoint.every_steps=7") as job:
        OUT.rename("moved")
        assert "during the run" in error_of(job.end(status=1))
    assert not OUT.exists()
    assert_goes_on(Path("moved"))


@pytest.mark.parametrize("name", RESTORED_FILES)
def test_a_file_that_was_saved_by_rename_is_kept_and_the_runs_own_is_put_back(name):
    with paused_run() as job:
        Path("edited").write_bytes(b"the user's version")
        Path("edited").replace(OUT / name)
    assert len(warnings_about(f"{OUT / name} was", job.done)) == 1
    assert set_aside() == {name: b"the user's version"}
    assert_goes_on()


def test_files_that_were_removed_are_written_again():
    with paused_run() as job:
        for name in RESTORED_FILES:
            (OUT / name).unlink()
    assert len(warnings_about("was moved or removed", job.done)) == 2
    assert (OUT / "config.toml").exists()
    assert_goes_on()


@pytest.mark.parametrize("name", ["diagnostics.csv", "fields.h5"])
def test_a_file_that_was_cut_short_in_place_fails_the_run(name):
    with paused_run(status=1) as job:
        os.truncate(OUT / name, 10)
    assert f"another program changed {OUT / name}" in error_of(job.done)
    assert summary_of(OUT)["status"] == "failed"


def test_an_edit_in_place_that_keeps_the_length_is_found_at_the_end():
    with paused_run(status=1) as job, (OUT / "diagnostics.csv").open("r+") as file:
        file.write("STEP")
    assert "another program changed" in error_of(job.done)


def test_an_array_that_was_added_to_the_fields_in_place_stays():
    with paused_run(), h5py.File(OUT / "fields.h5", "r+") as file:
        file["mine"] = [1, 2, 3]
    with h5py.File(OUT / "fields.h5") as file:
        assert list(file["mine"]) == [1, 2, 3]


def test_values_of_the_fields_that_were_changed_in_place_fail_the_run():
    with paused_run(status=1) as job, h5py.File(OUT / "fields.h5", "r+") as file:
        file["E"][0, 5] = 0
    assert "another program changed" in error_of(job.done)


def test_what_a_program_writes_to_fields_that_it_keeps_open_is_not_lost():
    with paused_run() as job:
        file = h5py.File(OUT / "fields.h5", "r+")
    with file:
        file["mine"] = [1, 2, 3]
    assert len(warnings_about("open for writing", job.done)) == 1
    with h5py.File(OUT / "set-aside/1/fields.h5") as kept:
        assert list(kept["mine"]) == [1, 2, 3]


def test_a_run_that_has_lost_a_snapshot_saves_itself_and_fails():
    with paused_run(status=1) as job:
        (OUT / "snapshots/data_000000.h5").rename("taken.h5")
    assert "data_000000.h5 was moved, removed or cut short" in error_of(job.done)
    assert summary_of(OUT)["status"] == "failed"
    assert summary_of(OUT)["steps"] == checkpoint_steps()[-1]
    Path("taken.h5").rename(OUT / "snapshots/data_000000.h5")
    assert_goes_on()
