"""Users move, edit and remove results, and then restart."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from launch import contents, csv_rows, error_of, run, warnings_about
from runs import (
    CASE,
    ONE_STEP,
    OUT,
    assert_as_unbroken,
    checkpoint,
    finished_run,
    refused_submission,
    set_aside,
    submit,
)

pytestmark = pytest.mark.usefixtures("at_step_20")

DIAGNOSTICS = OUT / "diagnostics.csv"
FIELDS = OUT / "fields.h5"


def edit_lines(change, line_end="\n", encoding="utf-8"):
    lines = change(DIAGNOSTICS.read_text().splitlines())
    DIAGNOSTICS.write_bytes("".join(line + line_end for line in lines).encode(encoding))


def fall_back_to_step_14():
    """As if the run had been killed just before its second checkpoint."""
    checkpoint(20).unlink()
    (OUT / "summary.json").unlink()


@pytest.mark.parametrize(
    "save",
    [
        lambda: edit_lines(list, "\r"),
        lambda: edit_lines(list, "\r\n", "utf-8-sig"),
        lambda: edit_lines(list, "\n\n"),
        lambda: DIAGNOSTICS.write_text(DIAGNOSTICS.read_text().rstrip()),
        lambda: edit_lines(lambda lines: [",".join(line.split(",")[::-1]) for line in lines]),
        lambda: edit_lines(lambda lines: ['"' + lines[0].replace(",", '","') + '"', *lines[1:]]),
    ],
    ids=["CR", "BOM and CRLF", "blank lines", "no last line end", "columns moved", "quoted header"],
)
def test_diagnostics_are_read_as_editors_save_them(save):
    save()
    assert not warnings_about("diagnostics.csv", submit())
    assert_as_unbroken()


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda: edit_lines(lambda lines: [lines[0], *lines[:0:-1]]), "sort its rows by step"),
        (lambda: edit_lines(lambda lines: [lines[0], *sorted(lines[1:])]), "sort its rows by step"),
        (lambda: edit_lines(sorted), 'names no column "step"'),
        (lambda: edit_lines(lambda lines: [line.replace(",", ";") for line in lines]), "semicolon"),
        (lambda: edit_lines(list, encoding="utf-16"), "UTF-16"),
        (lambda: edit_lines(lambda lines: [f"{line},{line}" for line in lines]), "two columns"),
        (
            lambda: edit_lines(lambda lines: [*lines[:2], "a note", *lines[2:]]),
            "line 3 has 1 cells",
        ),
    ],
    ids=["reversed", "sorted as text", "header sorted", "semicolons", "UTF-16", "twice", "note"],
)
def test_diagnostics_that_cannot_be_gone_on_with_are_refused_with_the_cause(save, cause):
    save()
    assert cause in refused_submission()


def test_a_column_of_notes_is_carried_over_and_those_of_dropped_rows_are_kept():
    edit_lines(lambda lines: [lines[0] + ",note", *(line + ',"a, ""b""\nc"' for line in lines[1:])])
    edited = DIAGNOSTICS.read_bytes()
    assert len(warnings_about("diagnostics.csv has cells", submit())) == 1
    assert set_aside() == {"diagnostics.csv": edited}
    notes = {int(row["step"]) < 20: row["note"] for row in csv_rows(DIAGNOSTICS)}
    assert notes == {True: 'a, "b"\nc', False: "nan"}


def test_a_deleted_column_is_named():
    edit_lines(lambda lines: [line.rsplit(",", 1)[0] for line in lines])
    assert len(warnings_about("has lost its column", submit())) == 1


@pytest.mark.parametrize("name", ["diagnostics.csv", "fields.h5", "snapshots"])
def test_a_missing_result_is_named_also_when_there_is_nothing_to_do(name):
    (OUT / name).rename("taken")
    for end in ("time.steps=20", "time.steps=24"):
        assert len(warnings_about(f"{OUT / name} is missing", submit(end))) == 1


def test_a_missing_snapshot_is_named_once():
    (OUT / "snapshots/data_000010.h5").unlink()
    (warning,) = warnings_about("snapshots", submit("time.steps=22"))
    assert "has lost 1 of its snapshots, first data_000010.h5" in warning
    assert not warnings_about("snapshots", submit())


def test_fields_without_an_array_or_with_one_of_another_shape_are_refused_with_its_name():
    with h5py.File(FIELDS, "r+") as file:
        rows = file["E"][...]
        del file["E"]
    assert "its array E is gone" in refused_submission()
    with h5py.File(FIELDS, "r+") as file:
        file["E"] = rows[1:]
    assert "its array E has the shape" in refused_submission()


def test_what_was_added_to_the_fields_is_carried_over():
    with h5py.File(FIELDS, "r+") as file:
        file.create_dataset("analysis/energy", data=np.arange(5000.0), compression="gzip")
        file["field"] = h5py.SoftLink("/E")
        file["elsewhere"] = h5py.ExternalLink("other.h5", "/E")
        file.attrs["author"] = "someone"
        file["E"].attrs["range"] = [1, 2]
    assert not warnings_about("fields.h5", submit())
    with h5py.File(FIELDS) as file, h5py.File(finished_run() / FIELDS.name) as unbroken:
        assert (file["analysis/energy"][...] == np.arange(5000.0)).all()
        assert file.get("elsewhere", getlink=True).filename == "other.h5"
        assert (file.attrs["author"], list(file["E"].attrs["range"])) == ("someone", [1, 2])
        assert (file["field"][...] == unbroken["E"][...]).all()


@pytest.mark.parametrize("name", ["mine", "group/mine"])
def test_fields_with_references_are_kept_as_they_were(name):
    with h5py.File(FIELDS, "r+") as file:
        file[name] = 2 * file["x"][...]
        file[name].dims[0].attach_scale(file["x"])
    edited = FIELDS.read_bytes()
    assert len(warnings_about("references", submit())) == 1
    assert set_aside() == {"fields.h5": edited}
    with h5py.File(FIELDS) as file:
        assert (file[name][...] == 2 * file["x"][...]).all()
        assert (len(file[name].dims[0]), file["E"].dims[1][0]) == (0, file["x"])


def test_fields_of_release_0_1_gain_their_dimension_scales():
    with h5py.File(FIELDS, "r+") as file:
        for array in file.values():
            array.attrs.clear()
    assert not warnings_about("fields.h5", submit())
    assert_as_unbroken()


@pytest.mark.parametrize("name", ["config.toml", "snapshots/index.xmf"])
def test_an_edited_file_that_is_written_anew_is_kept(name):
    edited = (OUT / name).read_bytes() + b"# a note\n"
    (OUT / name).write_bytes(edited)
    assert len(warnings_about(f"{name} has been edited", submit())) == 1
    assert set_aside() == {name: edited}
    assert_as_unbroken()


def test_a_value_that_was_changed_in_the_config_after_a_kill_is_kept():
    fall_back_to_step_14()
    edited = (OUT / "config.toml").read_text().replace("snapshot_every = 10", "snapshot_every = 5")
    (OUT / "config.toml").write_text(edited)
    submit()
    assert set_aside() == {"config.toml": edited.encode()}


def test_a_layout_that_was_changed_in_the_config_after_a_kill_is_named():
    fall_back_to_step_14()
    config = OUT / "config.toml"
    config.write_text(config.read_text().replace('simd = "auto"', 'simd = "baseline"'))
    (warning,) = warnings_about("config.toml", submit())
    assert 'has parallel.simd = "baseline", from an edit' in warning
    assert_as_unbroken()


def test_columns_that_a_restart_stops_writing_are_not_taken_for_the_users():
    fall_back_to_step_14()
    assert not warnings_about("set-aside", submit("output.modes=2"))


def test_snapshots_that_were_removed_with_their_index_are_missed_after_a_kill():
    fall_back_to_step_14()
    shutil.rmtree(OUT / "snapshots")
    assert len(warnings_about("snapshots is missing", submit())) == 1


def test_a_finished_run_without_checkpoints_is_checked_too():
    shutil.rmtree(OUT / "checkpoints")
    FIELDS.unlink()
    for mode in ([], ["--dry-run"]):
        done = submit("time.steps=20", *mode)
        assert done.stdout.startswith("nothing to do")
        assert len(warnings_about("fields.h5 is missing", done)) == 1


def test_results_past_the_new_end_are_set_aside():
    fall_back_to_step_14()
    before = contents(OUT)
    done = submit("time.steps=16")
    later = ["diagnostics.csv", "fields.h5", "snapshots/data_000020.h5"]
    assert len(warnings_about("set-aside", done)) == len(later)
    assert set_aside() == {name: before[name] for name in later}
    assert_as_unbroken("time.steps=16")


def test_snapshots_past_a_stop_are_set_aside():
    fall_back_to_step_14()
    assert len(warnings_about("set-aside", submit(ONE_STEP))) == 1
    assert "step 20" not in (OUT / "snapshots/index.xmf").read_text()
    assert set_aside().keys() == {"snapshots/data_000020.h5"}


def test_a_snapshot_that_is_written_again_is_kept_only_if_it_was_edited():
    fall_back_to_step_14()
    shutil.copytree(OUT, "unedited")
    assert not warnings_about("set-aside", submit(folder=Path("unedited")))
    with h5py.File(OUT / "snapshots/data_000020.h5", "r+") as file:
        file["data/20/meshes/ions_f"][-1, -1] = 1
    assert len(warnings_about("data_000020.h5 differs", submit())) == 1
    assert set_aside().keys() == {"snapshots/data_000020.h5"}
    assert_as_unbroken()


@pytest.mark.parametrize("step", [14, 20])
def test_a_checkpoint_that_was_copied_alone_has_lost_nothing(step):
    alone = Path("alone")
    checkpoint(step, alone).parent.mkdir(parents=True)
    shutil.copy(checkpoint(step), checkpoint(step, alone))
    for end in (ONE_STEP, ONE_STEP, f"time.steps={step + 3}", "time.steps=31"):
        assert not warnings_about(str(alone), submit(end, folder=alone))


def test_a_dry_run_of_a_restart_needs_no_initial_file_and_changes_nothing():
    shutil.copy(OUT / "snapshots/data_000020.h5", "start.h5")
    from_file = ["case.toml", "--restart", "-o", "second"]
    Path("case.toml").write_text(
        CASE.read_text().replace("\ninitial = ", '\ninitial_file = "start.h5" # ')
    )
    run(*from_file, "time.steps=3")
    Path("start.h5").unlink()
    before = contents("second")
    assert "from the checkpoint of step 3" in run(*from_file, "--dry-run").stdout
    assert json.loads(run(*from_file, "--dry-run", "--json", ranks=2).stdout)["ranks"] == 2
    assert "time.dt" in error_of(run(*from_file, "--dry-run", "time.dt=0.01", status=2))
    assert contents("second") == before
