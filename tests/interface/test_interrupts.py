"""Bars and interrupts, in a Python of its own that is signalled as a terminal would."""

import os
import pty
import select
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import launch
import pytest

import vlasotile
from vlasotile._launch import end_process

ENDLESS = {"time.steps": 10**9, "output.diagnostics_every": 100}


@contextmanager
def python_running(code, **options):
    start = "import signal, vlasotile; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    options = {"stderr": subprocess.PIPE, "start_new_session": True, **options}
    with subprocess.Popen([sys.executable, "-c", start + code], text=True, **options) as process:
        try:
            yield process
        finally:
            end_process(process)


def has_rows(folder):
    path = Path(folder, "diagnostics.csv")
    return path.exists() and path.read_text().count("\n") > 2


def interrupt(process):
    os.killpg(process.pid, signal.SIGINT)
    return process.communicate(timeout=launch.TIMEOUT_SECONDS)[1]


@pytest.mark.filterwarnings("ignore::vlasotile.VlasotileWarning")
@pytest.mark.parametrize("ranks", [1, 2])
def test_an_interrupt_keeps_a_temporary_run_that_goes_on_to_the_same_bits(case, temporaries, ranks):
    with python_running(f"vlasotile.run({case}, {ENDLESS}, ranks={ranks})") as process:
        launch.wait_until(lambda: any(map(has_rows, temporaries.glob("*/case"))))
        printed = interrupt(process)
    (folder,) = temporaries.glob("*/case")
    assert "Interrupted: the run stopped at t = " in printed
    assert f"output='{folder}', restart=True" in printed
    longer = ENDLESS | {"time.steps": launch.summary_of(folder)["steps"] + 10}
    resumed = vlasotile.run(case, longer, output=folder, restart=True)
    assert launch.bits_of(resumed) == launch.bits_of(vlasotile.run(case, longer))


def test_a_run_whose_python_is_killed_stops_with_a_checkpoint(case):
    with python_running(f"vlasotile.run({case}, {ENDLESS}, output='out')") as process:
        launch.wait_until(lambda: has_rows("out"))
        process.kill()
    launch.wait_until(Path("out/summary.json").exists)
    assert launch.summary_of("out")["status"] == "stopped"


def test_an_interrupt_stops_a_run_that_another_thread_has_started(case):
    start = f"threading.Thread(target=lambda: vlasotile.run({case}, {ENDLESS}, output='out'))"
    with python_running(
        f"import threading; t = {start}; t.start(); threading.Event().wait()"
    ) as process:
        launch.wait_until(lambda: has_rows("out"))
        assert "restart=True" in interrupt(process)
    assert launch.summary_of("out")["status"] == "stopped"


def test_runs_of_a_scan_go_side_by_side_and_all_stop(case):
    ks = {"constants.k": [0.3, 0.4, 0.5]}
    call = f"vlasotile.scan({case}, {ks}, {ENDLESS}, output='out', jobs=2)"
    with python_running(call) as process:
        launch.wait_until(lambda: has_rows("out/k=0.3") and has_rows("out/k=0.4"))
        assert "restart=True" in interrupt(process)
    assert [launch.summary_of(f"out/k={k}")["status"] for k in (0.3, 0.4)] == ["stopped"] * 2
    assert not Path("out/k=0.5").exists()


def test_a_terminal_gets_a_bar_that_reaches_the_end(case):
    screen, terminal = pty.openpty()
    text = ""
    with python_running(f"vlasotile.run({case})", stderr=terminal):
        while "10/10" not in text:
            assert select.select([screen], [], [], launch.TIMEOUT_SECONDS)[0], text
            text += os.read(screen, 4096).decode(errors="replace")
    os.close(screen)
    os.close(terminal)
    assert "\rcase: 100%" in text
