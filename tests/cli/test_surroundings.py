"""Odd paths and locales change no result, and the limits of a case refuse before any work."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from launch import LANDAU, contents, refusal, run, summary_of


@pytest.mark.parametrize(("folder", "ranks"), [("mes données/é 2", 2), ("command line: #1", 1)])
def test_any_characters_may_be_in_a_path(case, finished, folder, ranks):
    Path(folder).mkdir(parents=True)
    shutil.copy(finished.folder / "snapshots/data_000000.h5", f"{folder}/état initial.h5")
    lines = [
        'initial_file = "état initial.h5"' if line.startswith("initial") else line
        for line in case.read_text().splitlines()
    ]
    Path(folder, "onde à.toml").write_text("\n".join(lines), encoding="utf-8")
    results = "résultats/été 1 %d {0}"
    arguments = [f"{folder}/onde à.toml", "output.fields_every=1", "-o", results]
    run(*arguments, "time.steps=4", ranks=ranks, environment={"LC_ALL": "C"})
    run(*arguments, "--restart", ranks=ranks)
    assert summary_of(results)["checksum"] == finished.summary["checksum"]
    # The written case finds the file from anywhere.
    run("config.toml", "-o", Path("again").resolve(), cwd=results)
    assert summary_of("again")["checksum"] == finished.summary["checksum"]


@pytest.fixture
def german(tmp_path):
    """The environment of a locale that writes 1.234,5."""
    environment = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    try:
        # Latin-1 compiles in a quarter of the time of UTF-8.
        command = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"]
        subprocess.run(command, check=True, capture_output=True, timeout=60)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs localedef and the sources of the locales")
    command = [shutil.which("locale"), "decimal_point"]
    assert subprocess.check_output(command, env=environment, timeout=60) == b",\n"
    return environment


def test_a_locale_with_a_decimal_comma_changes_no_byte(case, german):
    options = ["time.dt=0.125*1.5", "space.points=1234", "output.fields_every=5"]
    run(case, *options, "-o", "plain", environment={"LC_ALL": "C"})
    run(case, *options, "-o", "german", environment=german)
    timed = {"summary.json": None}
    assert contents("german") | timed == contents("plain") | timed
    assert summary_of("german")["time"] == 1.875


@pytest.mark.parametrize(
    ("added", "overrides", "limit"),
    [
        ("#" * 65536, [], "65536 bytes"),
        ("", [f"field.external={'x+' * 2048}x"], "limit is 4096"),
        ("", [f"constants.c{n}=c{n + 1}" for n in range(999)] + ["constants.c999=c0"], "is 1000"),
        ("", [f"constants.{'c' * 65}=1"], "up to 64"),
        ("", ["space.points=2^26+1"], "to 67108864"),
        ("", ["time.steps=1e12+1"], "to 1000000000000"),
        ("", ["space.points=2^26", "species.electrons.v_points=2^26"], "memory"),
    ],
    ids=["file", "formula", "constants", "name", "points", "steps", "largest grid"],
)
def test_past_a_limit_the_refusal_names_it(case, added, overrides, limit):
    Path("large.toml").write_text(case.read_text() + added)
    assert limit in refusal("large.toml", *overrides)


@pytest.mark.parametrize("blank", ["", " "])
def test_blank_openmp_variables_are_taken_as_unset(blank):
    names = ("OMP_NUM_THREADS", "OMP_PLACES", "OMP_PROC_BIND", "OMP_MAX_TASK_PRIORITY")
    found, expected = (
        run("--info", environment=dict.fromkeys(names, value)) for value in (blank, None)
    )
    assert (found.stdout, found.stderr) == (expected.stdout, "")


def test_the_summary_has_the_threads_that_openmp_gives(case):
    run(case, "-o", "results", threads=2, environment={"OMP_MAX_ACTIVE_LEVELS": "0"})
    assert summary_of("results")["threads"] == 1


@pytest.mark.parametrize(("quota", "threads"), [("max", 2), ("150000", 1)])
def test_a_cpu_quota_limits_the_threads(quota, threads):
    """The program gets a mount namespace in which it sees only these control groups."""
    script = f"""mount -t tmpfs groups /sys/fs/cgroup && mkdir /sys/fs/cgroup/cpu &&
        echo {quota} 100000 >/sys/fs/cgroup/cpu.max &&
        echo {quota} >/sys/fs/cgroup/cpu/cpu.cfs_quota_us &&
        echo 100000 >/sys/fs/cgroup/cpu/cpu.cfs_period_us && exec "$0" "$@" """
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    if len(os.sched_getaffinity(0)) < 2 or not shutil.which("unshare"):
        pytest.skip("needs two processors and unshare")
    if subprocess.run([*wrapper, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user may not mount a file system")
    grid = ["space.points=512", "species.electrons.v_points=512", "--dry-run", "--json"]
    done = run(LANDAU, *grid, wrapper=wrapper, threads=None, environment={"OMP_THREAD_LIMIT": "2"})
    assert json.loads(done.stdout)["threads"] == threads
