"""A full disk, a folder that may not be written, and one that is in use."""

import ctypes
import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from launch import error_of, refusal
from runs import (
    CASE,
    OUT,
    assert_as_unbroken,
    assert_as_unbroken_so_far,
    assert_goes_on,
    checkpoint,
    checkpoint_steps,
    first_step,
    refused_submission,
    submit,
    under_way,
)

KIB = 1024


@pytest.fixture
def small_disk(tmp_path):
    """A tmpfs of 2 MiB, in a mount namespace that ends with the test."""
    if not shutil.which("unshare"):
        pytest.skip("there is no unshare to mount a disk with")
    Path("disk").mkdir()
    script = "mount -t tmpfs -o size=2m tmpfs disk && echo mounted && exec cat"
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not mount a disk")
        yield Path(f"/proc/{holder.pid}/root{tmp_path}/disk")


def leave_room(disk, room):
    """Take all of the disk but that many bytes, which the run's own files count against."""
    (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).total - room))


def assert_only_whole_files(folder):
    assert not list(folder.rglob("*.partial"))
    if (rows := folder / "diagnostics.csv").exists():
        assert rows.read_bytes().endswith(b"\n")
    assert_as_unbroken_so_far(folder=folder)


@pytest.mark.parametrize(
    ("ranks", "rooms_in_kib"), [(1, range(4, 500, 28)), (4, [140, 200, 300])], ids=["1", "4"]
)
def test_a_disk_that_fills_at_any_file_loses_nothing(small_disk, ranks, rooms_in_kib):
    """Each submission finds a little more room than the one before."""
    folder = small_disk / "out"
    errors = []
    for room in rooms_in_kib:
        leave_room(small_disk, room * KIB)
        saved = checkpoint_steps(folder)
        done = submit("checkpoint.every_steps=7", folder=folder, ranks=ranks, status=1)
        message = error_of(done)
        assert "No space left on device; free some space" in message
        errors.append(message)
        assert checkpoint_steps(folder) >= saved
        assert_only_whole_files(folder)
    for series in ("snapshots/data_", "checkpoints/checkpoint_"):
        assert any(series in message for message in errors), errors
    leave_room(small_disk, 1024 * KIB)
    newest = checkpoint_steps(folder)[-1]
    assert first_step(submit(folder=folder, ranks=ranks)) == newest
    assert_as_unbroken(folder=folder)


def test_a_disk_that_is_full_from_the_start_is_refused(small_disk):
    leave_room(small_disk, 0)
    assert "No space left" in submit(folder=small_disk / "out", status=2).stderr
    assert not (small_disk / "out").exists()


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_limit_on_file_size_loses_nothing(ranks):
    """This needs no mount. The limit is set late, as MPI keeps its shared memory in files."""
    with under_way("checkpoint.every_steps=7", ranks=ranks) as job:
        for rank in job.ranks():
            resource.prlimit(rank, resource.RLIMIT_FSIZE, (32 * KIB, 32 * KIB))
        assert f"cannot write {OUT}/" in error_of(job.end(status=1))
    assert_goes_on()


@pytest.mark.parametrize("first_failure", [1, 3, 12, 20])
def test_without_fallocate_a_disk_that_fills_within_hdf5_gives_the_same_message(first_failure):
    tracer = ["strace", "-o", os.devnull, "-e", "inject=fallocate:error=EOPNOTSUPP"]
    if not shutil.which("strace") or subprocess.run([*tracer, "true"]).returncode != 0:
        pytest.skip("needs strace to fail the system calls")
    tracer += ["-e", f"inject=pwrite64:error=ENOSPC:when={first_failure + 1}+"]
    done = submit("output.fields_every=0", status=1, wrapper=tracer)
    assert "No space left on device; free some space" in error_of(done)
    assert "HDF5" not in done.stderr
    assert not list(OUT.rglob("*.partial"))


def obey_permissions():
    """Take from root, for the programs that this process starts, the right to pass them by."""
    drop_from_bounding_set, override, read_and_search = 24, 1, 2
    for capability in (override, read_and_search):
        ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)


@pytest.fixture
def set_mode():
    changed = []

    def change(path, mode):
        changed.append((path, path.stat().st_mode))
        path.chmod(mode)

    change(Path.cwd(), 0o500)
    probe = subprocess.run(["mkdir", "probe"], preexec_fn=obey_permissions, capture_output=True)
    Path.cwd().chmod(0o700)
    if probe.returncode == 0:
        pytest.skip("permissions do not bind this user here")
    yield change
    for path, mode in changed:
        path.chmod(mode)


@pytest.mark.parametrize(("part", "ranks"), [(".", 3), ("checkpoints", 1), ("snapshots", 1)])
def test_an_unwritable_folder_is_refused(at_step_20, set_mode, part, ranks):
    set_mode(OUT / part, 0o555)
    assert "Permission denied" in refused_submission(ranks=ranks, preexec_fn=obey_permissions)


def test_an_unreadable_checkpoint_is_not_taken_for_a_damaged_one(at_step_20, set_mode):
    set_mode(checkpoint(20), 0)
    done = submit(status=2, preexec_fn=obey_permissions)
    assert f"cannot read {checkpoint(20)}: Permission denied" in done.stderr
    assert checkpoint_steps() == [14, 20]


def test_a_folder_that_turns_unwritable_loses_nothing(set_mode):
    with under_way("checkpoint.every_steps=7", ranks=2, preexec_fn=obey_permissions) as job:
        set_mode(OUT / "checkpoints", 0o555)
        assert "Permission denied" in error_of(job.end(status=1))
    (OUT / "checkpoints").chmod(0o755)
    assert_goes_on()


def test_a_folder_in_use_is_refused_and_its_run_goes_on():
    with under_way() as job:
        # Paused, so that any change is the second run's.
        with job.paused():
            for options, ranks in (([], 1), (["--overwrite"], 1), (["--restart"], 2)):
                assert "in use by another run" in refusal(CASE, "-o", OUT, *options, ranks=ranks)
        job.end()
    assert_goes_on()
