"""Studies on this machine, with a stand-in that reports 8 / cores + 1 seconds."""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import launch
import pytest

from vlasotile._scaling import machine
from vlasotile._scaling.folder import locked


def column(rows, name):
    return [row[name] for row in rows]


def test_rounds_alternate_and_the_table_follows_from_the_times(desk):
    desk.write("layout.threads = [1, 2, 4]", repeats=2)
    desk.run()
    assert [call["env"]["OMP_NUM_THREADS"] for call in desk.calls("vlasotile")] == list("124421")
    assert column(desk.results(), "loop_seconds") == ["9.0", "5.0", "3.0", "3.0", "5.0", "9.0"]
    assert column(desk.table(), "speed-up") == ["1.00", "1.80", "3.00"]
    assert column(desk.table(), "efficiency") == ["100%", "90%", "75%"]
    assert column(desk.table(), "reduction") == ["5.6%", "10.0%", "16.7%"]


def test_an_oversubscribed_run_gets_no_speed_up(desk):
    desk.write("layout.threads = [1, 8]")
    desk.run()
    crowded = desk.table()[1]
    assert crowded["kind"] == desk.results()[1]["kind"] == "oversubscribed"
    assert crowded["median s"] == "2"
    assert crowded["speed-up"] == crowded["efficiency"] == crowded["/ best"] == ""
    assert not (desk.output / "scaling.png").exists()


def test_the_emulator_may_have_more_ranks_than_cores_and_any_checksum(desk):
    desk.write("""
        layout = {nodes = [1, 8], threads = 1}
        emulate.seconds_per_point = 1e-7
        environment.FAKE_CHECKSUM = ["a", "b"]
    """)
    desk.run()
    assert not desk.calls("vlasotile")
    assert desk.calls("emulate")[0]["env"]["VLASOTILE_EMULATED_SECONDS_PER_POINT"] == "1e-07"
    assert set(column(desk.table() + desk.results(), "kind")) == {"emulated"}
    assert desk.table()[1]["speed-up"] == "4.50"


def test_the_slow_network_reaches_the_ranks_alone_and_must_load(desk, monkeypatch):
    (desk.build / "bench/libslow_network.so").write_text("not a library")
    monkeypatch.setenv("VLASOTILE_NETWORK_BANDWIDTH", "5")
    desk.write("network.latency = 0.002")
    assert "cannot be preloaded" in desk.run(status=1).out
    [rank], [launcher] = desk.calls("vlasotile"), desk.calls("mpiexec")
    assert rank["env"]["LD_PRELOAD"].endswith("libslow_network.so")
    assert rank["env"]["VLASOTILE_NETWORK_LATENCY"] == "0.002"
    assert "VLASOTILE_NETWORK_BANDWIDTH" not in rank["env"]
    assert "libslow_network" not in launcher["env"].get("LD_PRELOAD", "")


@pytest.mark.parametrize(
    ("other", "status"),
    [("", 1), (", FAKE_HEIGHT = 32", 0), (", FAKE_SIMD = 'baseline'", 0)],
)
def test_checksums_must_agree_at_one_tile_height_and_simd_level(desk, other, status):
    desk.write("vary.parallel.ghosts = 'copy'")
    desk.run()
    desk.write(f"vary.parallel.ghosts = 'copy'\nenvironment = [{{}}, {{FAKE_CHECKSUM = 1{other}}}]")
    printed = desk.run(status=status)
    assert ("checksums differ" in printed.err) == bool(status)
    assert (desk.output / "table.md").exists() != bool(status)
    assert column(desk.results(), "checksum") == ["same", "1"]


@pytest.mark.parametrize(
    ("variable", "message"),
    [
        ("FAKE_ERROR = 'the disk is full'", "exit status 1: the disk is full"),
        ("FAKE_RANKS = 3", "it ran on 3 ranks"),
        ("FAKE_SLEEP = 60", "timeout_minutes"),
    ],
)
def test_a_failed_run_is_reported_and_gives_no_time(desk, variable, message):
    desk.write(f"timeout_minutes = {0.01 if 'SLEEP' in variable else 1}\nenvironment.{variable}")
    assert "1 of 1 runs failed" in desk.run(status=1).err
    [result], [row] = desk.results(), desk.table()
    assert (result["status"], result["loop_seconds"]) == ("failed", "")
    assert message in result["message"]
    assert (row["runs"], row["median s"]) == ("1 failed", "")


def test_a_failed_run_is_repeated_only_on_request(desk, monkeypatch):
    desk.write("")
    monkeypatch.setenv("FAKE_ERROR", "for now")
    desk.run(status=1)
    monkeypatch.delenv("FAKE_ERROR")
    desk.run(status=1)
    desk.run("--retry")
    assert len(desk.calls("vlasotile")) == 2


def test_a_study_resumes_after_a_signal_and_can_grow(desk):
    desk.write("layout.threads = 1")
    desk.run()
    desk.write("layout.threads = [1, 2]")
    # Another process sees this machine's cores, not the desk's.
    program = (
        "import os, sys; from vlasotile._scaling import command, machine; "
        "machine.usable_cores = lambda: 4; os.environ['FAKE_SLEEP'] = '60'; "
        "sys.exit(command.main())"
    )
    words = [sys.executable, "-c", program, desk.study, "-o", desk.output, "--build", desk.build]
    with subprocess.Popen(words) as study:
        while study.poll() is None and (desk.root / "calls").read_text().count("\n") < 4:
            time.sleep(0.05)
        study.send_signal(signal.SIGTERM)
    assert study.returncode == 130
    assert "1 of 2 runs are not done" in desk.run("--collect", status=1).err
    desk.run()
    assert [call["env"]["OMP_NUM_THREADS"] for call in desk.calls("vlasotile")] == list("122")


@pytest.mark.parametrize("changed", ["case.toml", "build/vlasotile"])
def test_runs_of_another_case_or_build_are_not_mixed_in(desk, changed):
    desk.write("", case=shutil.copy(launch.LANDAU, desk.root / "case.toml"))
    desk.run()
    (desk.output / "notes.txt").touch()
    with (desk.root / changed).open("a") as file:
        file.write("# changed\n")
    assert "--overwrite" in desk.run(status=2).err
    desk.run("--overwrite")
    assert len(desk.calls("vlasotile")) == 2
    assert (desk.output / "notes.txt").exists()


def test_a_folder_in_other_use_is_left_alone(desk):
    desk.write("")
    with locked(desk.output):
        assert "another study is at work" in desk.run(status=2).err
    (desk.output / "runs").mkdir()
    assert "holds runs but no study" in desk.run("--overwrite", status=2).err


def test_threads_that_the_program_finds_on_one_core_are_not_measured(desk):
    desk.write("layout.threads = 2\nenvironment = [{}, {FAKE_WARNING = 'threads share a core'}]")
    desk.run()
    assert column(desk.table(), "kind") == column(desk.results(), "kind")
    assert [(row["kind"], row["/ best"]) for row in desk.table()] == [
        ("measured", "1.00"),
        ("oversubscribed", ""),
    ]


def test_a_users_values_stay_text_in_both_tables(desk):
    desk.write("environment.NOTE = ['=1+1', '-0.1*sin(x)', '<b>_a_', '-1e-3', '[a](b) a_b']")
    desk.run()
    in_csv = ["'=1+1", "'-0.1*sin(x)", "<b>_a_", "-1e-3", "[a](b) a_b"]
    in_markdown = ["=1+1", r"-0.1\*sin(x)", r"\<b\>\_a\_", "-1e-3", r"[a\](b) a_b"]
    assert column(desk.results(), "environment.NOTE") == in_csv
    assert column(desk.table(), "environment.NOTE") == in_markdown
    assert "<b>" not in (desk.output / "table.md").read_text()


def test_a_study_goes_on_from_its_folder_alone(desk):
    desk.write("layout.threads = [1, 2]")
    desk.run()
    next(desk.output.glob("runs/1x1x2-*/exit_status")).unlink()
    desk.study.unlink()
    shutil.rmtree(desk.build)
    assert "need a study's file" in desk.command(desk.output, "--overwrite", status=2).err
    desk.command(desk.output)
    assert [call["env"]["OMP_NUM_THREADS"] for call in desk.calls("vlasotile")] == list("122")


def test_the_program_is_the_one_named_or_else_that_on_the_path_with_its_emulator(desk, monkeypatch):
    prefix = desk.root / "prefix"
    for name, installed in [("vlasotile", "bin"), ("bench/emulate", "libexec/vlasotile/bench")]:
        (prefix / installed).mkdir(parents=True)
        with Path(shutil.copy(desk.build / name, prefix / installed)).open("a") as file:
            file.write("# installed")
    monkeypatch.chdir(prefix)
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=":")
    desk.write("emulate = [{}, {seconds_per_point = 1e-9}]")
    for is_named in (False, True):
        if is_named:
            monkeypatch.setenv("VLASOTILE", str(desk.build / "vlasotile"))
        desk.command(desk.study, "-o", desk.output, "--overwrite")
        for name in ("vlasotile", "bench/emulate"):
            copy = (desk.output / "programs" / name).read_text()
            assert copy.endswith("# installed") != is_named
    monkeypatch.setenv("VLASOTILE", "nothing")
    assert "VLASOTILE is nothing" in desk.command(desk.study, status=2).err


def test_a_folder_of_the_first_release_is_collected_and_goes_on(desk):
    desk.write("layout.threads = [1, 2]", case=launch.ROOT / "tests/formats/1/case.toml")
    shutil.copytree(launch.ROOT / "tests/formats/1/study", desk.output)
    record = json.loads((desk.output / "study.json").read_text())
    record["machine"] |= {"name": machine.this_machine().name, "cores_per_node": 4}
    (desk.output / "study.json").write_text(json.dumps(record))
    assert "1 of 2 runs are not done" in desk.run("--collect", status=1).err
    assert column(desk.table(), "runs") == ["1", "1 pending"]
    desk.run()
    assert len(desk.calls("vlasotile")) == 1
    desk.command(desk.output, "--collect")
    assert column(desk.table(), "runs") == ["1", "1"]
