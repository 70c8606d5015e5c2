"""scripts/bench, on grids too small for its times to mean anything."""

import re
import subprocess
import sys

import pytest
from launch import PROGRAM, ROOT

sys.path.insert(0, str(ROOT / "bench"))

from speed.jobs import Run, Runner, WrongResultError


@pytest.fixture
def runner(tmp_path):
    return Runner(PROGRAM.parent, tmp_path)


def test_a_run_with_other_bits_gives_no_time(runner):
    plain = Run(64, 128, 5)
    assert runner.run(plain)["updates_per_second"] > 0
    with pytest.raises(WrongResultError, match="checksum"):
        runner.run(plain.with_execution("scheme.degree=7"))


def test_a_run_with_other_physics_gives_no_time(runner):
    with pytest.raises(WrongResultError, match="energy changed by"):
        runner.run(Run(64, 128, 5).with_execution("field.coupling=1.1"))


@pytest.mark.skipif(not (PROGRAM.parent / "bench/ceilings").exists(), reason="needs the benchmarks")
def test_the_table_has_the_rows_asked_for_and_says_what_it_ran_on(tmp_path):
    options = ["--build", PROGRAM.parent, "--shrink=32", "--repeats=1", "--only", "2 ranks: speed"]
    printed = subprocess.run(
        [sys.executable, "-m", "speed", *options],
        cwd=ROOT / "bench",
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    ).stdout
    [(ratio, run, copy)] = re.findall(
        r"^\| strang.*? \| ([\d.]+) .* (\d+) / (\d+) \|$", printed, re.M
    )
    assert float(ratio) == pytest.approx(
        int(run) / int(copy), abs=0.005 + 2 / int(copy) * (1 + float(ratio))
    )
    for word in ("processor", "compiler", "flags", "not comparable"):
        assert word in printed
