"""Studies of the real program under the real launcher, on a grid too small to time."""

import re

import launch
import pytest
from launch import PROGRAM

from vlasotile._read.summary import SHARES

SMALL = "set = {space.points = 32, species.electrons.v_points = 64, time.steps = 5}\n"


@pytest.fixture
def real(bare_desk):
    bare_desk.build = PROGRAM.parent
    bare_desk.output = bare_desk.root / "my $(results): a=b"
    return bare_desk


def test_a_study_leaves_its_tables_and_pictures(real):
    real.write(SMALL + "layout = {ranks_per_node = [1, 2], threads = 1}")
    real.run()
    first, second = real.results()
    assert first["checksum"] == second["checksum"] != ""
    assert [row["runs"] for row in real.table()] == ["1", "1"]
    assert min(len(path.read_bytes()) for path in real.output.glob("*.png")) > 5000
    assert not list(real.output.rglob("*.h5"))
    assert sum(float(second[f"{name}_share"]) for name in SHARES) == pytest.approx(1)
    assert float(second["total_seconds"]) > float(second["loop_seconds"])
    assert f"- compiler: {second['compiler'].split()[0]}" in (real.output / "table.md").read_text()


def test_the_folder_keeps_the_file_that_the_case_starts_from(real):
    launch.run(launch.LANDAU, "time.steps=1", "-o", real.root / "first")
    start = real.root / "first/snapshots/data_000001.h5"
    case = real.root / "case.toml"
    line = f'initial_file = "{start.relative_to(real.root)}"'
    case.write_text(
        re.sub(
            r"(?m)^initial = .*|^alpha = .*",
            lambda m: line * (m[0][0] == "i"),
            launch.LANDAU.read_text(),
        )
    )
    real.write("set.time.steps = 2\nlayout.threads = 1", case=case)
    real.run()
    with start.open("ab") as file:
        file.write(b"edited")
    assert f"{start} has changed" in real.run(status=2).err
    [checksum] = [result["checksum"] for result in real.results()]
    next(real.output.glob("runs/*/exit_status")).unlink()
    start.unlink()
    real.command(real.output)
    assert real.results()[0]["checksum"] == checksum


@pytest.mark.skipif(
    not (PROGRAM.parent / "bench/emulate").exists(), reason="needs VLASOTILE_INSTALL"
)
def test_a_few_ranks_stand_for_many_and_the_traced_steps_are_timed(real):
    real.write("""
        timed_steps = "traced"
        set = {time.steps = 3, output.trace_steps = [2, 2], parallel.tile = [64, 16]}
        layout = {nodes = 4, ranks_per_node = 4, threads = 2}
        emulate = {ranks = 2, seconds_per_point = 1e-12, seconds_per_round = 0.01}
    """)
    real.run()
    [result], [row] = real.results(), real.table()
    assert (row["nodes x ranks x threads"], row["kind"]) == ("4 x 4 x 2", "emulated")
    assert float(result["traced_step_seconds"]) >= 0.99 * 4 * 0.01
    assert float(row["median s"]) == pytest.approx(
        3 * float(result["traced_step_seconds"]), rel=1e-3
    )


def test_a_case_that_the_program_refuses_stops_the_study_before_it_starts(real):
    real.write(SMALL + "vary.parallel.variant = ['persistent', 'task-lsat']")
    assert 'did you mean "task-last"?' in real.run(status=2).err
    assert not real.output.exists()


@pytest.mark.skipif(
    not (PROGRAM.parent / "bench/libslow_network.so").exists(), reason="needs VLASOTILE_INSTALL"
)
def test_the_slow_network_loads_into_the_program(real):
    real.write(SMALL + "layout = {ranks_per_node = 2, threads = 1}\nnetwork.latency = 1e-3")
    real.run()
    [result] = real.results()
    assert result["status"] == "finished"
    assert result["kind"].startswith("emulated")
