"""scripts/run, in a copy of scripts/ whose build, launcher, program and plot are stand-ins."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from launch import ROOT


def write_script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    clone = tmp_path / "a clone"
    shutil.copytree(ROOT / "scripts", clone / "scripts", ignore=shutil.ignore_patterns("vlasotile"))
    with (clone / "scripts/lib/dependencies.sh").open("a") as library:
        library.write("require_dependencies() { :; }\n")
    write_script(clone / "scripts/plot", 'echo "plot $2"; exit "${PLOT_STATUS:-0}"')
    write_script(clone / "build/vlasotile", 'printf "<%s>" "$@"; echo; exit "${STATUS:-0}"')
    write_script(clone / "bin/cmake", "echo noise")
    write_script(clone / "bin/mpiexec", 'echo "Open MPI $OMP_THREAD_LIMIT $OMP_WAIT_POLICY $*"')
    (clone / "build/CMakeCache.txt").write_text("MPIEXEC_EXECUTABLE:FILEPATH=mpiexec\n")
    monkeypatch.setenv("PATH", str(clone / "bin"), prepend=os.pathsep)
    for name in ("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OMP_WAIT_POLICY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    Path("my case.toml").touch()
    Path("output/my case").mkdir(parents=True)
    Path("my results").mkdir()
    return clone


def run(clone, *arguments):
    command = [clone / "scripts/run", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=30)


def test_arguments_reach_the_program_and_the_default_folder_is_plotted(clone):
    done = run(clone, "my case.toml", "-n", "1", "parallel.tile=[8, 8]")
    assert done.stdout == "<my case.toml><parallel.tile=[8, 8]>\nplot output/my case\n"
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    "option", [["-o", "my results"], ["--output", "my results"], ["--output=my results"]]
)
def test_a_chosen_folder_is_plotted(clone, option):
    assert run(clone, *option, "my case.toml").stdout.endswith("plot my results\n")


@pytest.mark.parametrize("option", ["--dry-run", "--info", "--help", "--version"])
def test_a_query_is_not_plotted(clone, option):
    assert run(clone, "my case.toml", option).stdout.endswith(f"<{option}>\n")


@pytest.mark.parametrize(("status", "plotted"), [(0, True), (1, True), (2, False)])
def test_the_status_is_the_programs_even_if_plotting_fails(clone, monkeypatch, status, plotted):
    monkeypatch.setenv("STATUS", str(status))
    monkeypatch.setenv("PLOT_STATUS", "3")
    done = run(clone, "my case.toml")
    assert done.returncode == status
    assert ("no picture" in done.stderr) == plotted


def test_a_failed_build_is_shown_and_the_old_program_is_not_run(clone):
    write_script(clone / "bin/cmake", "echo the compiler complains; exit 1")
    done = run(clone, "my case.toml")
    assert (done.returncode, done.stdout) == (1, "")
    assert "the compiler complains" in done.stderr


@pytest.mark.parametrize("option", [["-n"], ["-n", "0"], ["-n", "two"], ["-n-1"]])
def test_a_bad_rank_count_is_refused(clone, option):
    done = run(clone, "my case.toml", *option)
    assert (done.returncode, done.stdout) == (2, "")
    assert "-n needs" in done.stderr


def test_more_ranks_than_cores_are_unbound_and_do_not_spin(clone):
    assert run(clone, "-n", "9999", "my case.toml").stdout.startswith(
        "Open MPI 1 passive -n 9999 --oversubscribe --bind-to none --mca mpi_yield_when_idle 1"
    )


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_reaches_the_program_whose_status_is_kept(clone, number):
    body = "trap 'exit 7' TERM USR1; echo ready; for _ in $(seq 100); do sleep 0.1; done"
    write_script(clone / "build/vlasotile", body)
    with subprocess.Popen(
        [clone / "scripts/run", "my case.toml"], stdout=subprocess.PIPE
    ) as script:
        script.stdout.readline()
        script.send_signal(number)
        assert script.wait(timeout=30) == 7
