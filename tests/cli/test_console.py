"""What a run prints: progress, warnings, and nothing else when quiet."""

import json
import os
import pty
import re
import select
import subprocess
import time

import pytest
from launch import CONFIGS, TIMEOUT_SECONDS, messages, mpiexec, run, started, summary_of

ENDLESS = ["time.steps=1e9", "output.diagnostics_every=0"]
STATUS = r"step \d+ of 1000000000, t = \S+, [^\r\n]+ left"
XTERM = {"TERM": "xterm"}


def launcher_can_show_a_bar():
    """That of Open MPI 5 holds back unfinished lines, and MPICH's gives its ranks no terminal."""
    variables = subprocess.check_output([*mpiexec(1), "env"], timeout=TIMEOUT_SECONDS)
    return b"OMPI_COMM_WORLD_SIZE=" in variables and b"PRTE_LAUNCHED=" not in variables


def read_until(descriptor, pattern):
    """Read from a running program until the pattern matches, and return it all."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    text = ""
    while not re.search(pattern, text):
        ready, _, _ = select.select([descriptor], [], [], max(0, deadline - time.monotonic()))
        more = os.read(descriptor, 4096) if ready else b""
        assert more, f"no {pattern!r} in {text!r}"
        text += more.decode()
    return text


def terminal_text_until(pattern, case, **options):
    screen, terminal = pty.openpty()
    try:
        with started(case, *ENDLESS, stdout=terminal, **options):
            return read_until(screen, pattern)
    finally:
        os.close(screen)
        os.close(terminal)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_terminal_gets_a_bar_that_is_redrawn_in_place(case, ranks):
    if ranks > 1 and not launcher_can_show_a_bar():
        pytest.skip("this launcher cannot show a bar")
    bar = rf"\r[^\r\n]*\[[#.]+\] {STATUS}[^\r\n]*"
    text = terminal_text_until(bar * 2, case, ranks=ranks, environment=XTERM)
    assert "\n" not in text[text.index("left") :]


def test_a_terminal_gets_plain_lines_under_open_mpi_5(case):
    if "Open MPI" not in run("--info").stdout:
        pytest.skip("another MPI cannot start under this launcher's variable")
    environment = XTERM | {"PRTE_LAUNCHED": "1"}
    assert "\x1b" not in terminal_text_until(rf"\n{STATUS}\r\n", case, environment=environment)


def test_a_log_gets_plain_lines_even_through_the_launcher(case):
    with started(case, *ENDLESS, ranks=2, environment=XTERM) as process:
        text = read_until(process.stdout.fileno(), rf"\n{STATUS}\n")
    assert all(line.isprintable() for line in text.split("\n"))


def test_quiet_prints_only_warnings(case):
    crowded = {"OMP_NUM_THREADS": str(os.cpu_count()), "OMP_WAIT_POLICY": "passive"}
    done = run(case, "--quiet", "time.steps=1", ranks=2, environment=crowded)
    assert done.stdout == ""
    (warning,) = messages(done, "warning")
    assert "threads share a core" in warning


def test_the_thread_limit_is_kept(case):
    done = run(case, threads=3, environment={"OMP_THREAD_LIMIT": "1"})
    assert (summary_of("output/wave")["threads"], done.stderr) == (1, "")


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.toml")), ids=lambda path: path.stem)
def test_a_shipped_case_gives_no_warning(path):
    # The benchmark alone is too large to run whole.
    smaller = ["space.points=256", "species.electrons.v_points=256"]
    overrides = smaller if path.stem == "richard-2018" else []
    done = run(path, *overrides, "--quiet", threads=None)
    assert (done.stdout, done.stderr) == ("", "")


@pytest.mark.parametrize("ranks", [1, 2])
def test_another_program_gets_the_progress_as_lines_of_json(case, ranks):
    with started(case, *ENDLESS, "--quiet", "--progress", ranks=ranks) as process:
        first, second = (json.loads(process.stdout.readline()) for _ in range(2))
    assert first == {"step": 0, "steps": 10**9, "time": 0}
    assert second["time"] == 0.1 * second["step"] > 0
