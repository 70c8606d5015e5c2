"""scripts/bench, on grids too small for its times to mean anything."""

import itertools
import re
import subprocess
import sys

import pytest
from launch import PROGRAM, ROOT

sys.path.insert(0, str(ROOT / "bench"))

from speed.goals import Goal
from speed.jobs import Run, Runner, WrongResultError
from speed.rounds import interval_of_median, measure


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


@pytest.mark.parametrize(
    ("count", "ranks"), [(5, None), (6, (1, 6)), (10, (2, 9)), (20, (6, 15)), (100, (40, 61))]
)
def test_the_interval_has_the_ranks_of_the_sign_tests_tables(count, ranks):
    assert interval_of_median(range(count, 0, -1)) == ranks


def measured(ratios, seconds=100, **bounds):
    """Each round takes a second."""
    values, clock = itertools.cycle(ratios), itertools.count()
    goal = Goal("a row", (Run(1, 1, 1),), lambda result: result, **bounds)
    return measure(goal, lambda job: next(values), seconds, clock=lambda: next(clock))


def test_a_row_is_repeated_until_its_interval_is_narrow_or_its_time_is_up():
    assert len(measured([1.0, 1.01]).ratios) == 6
    assert len(measured([3.0] + [1.0] * 50).ratios) == 9
    assert 30 <= len(measured([1.0, 2.0], seconds=30).ratios) <= 36


@pytest.mark.parametrize(
    ("bounds", "verdict"),
    [
        ({"at_most": 1.3}, "met"),
        ({"at_most": 1.2}, "within spread"),
        ({"at_most": 1.0}, "missed"),
        ({"at_least": 1.04}, "met"),
        ({"at_least": 1.05}, "within spread"),
        ({"at_least": 1.31}, "missed"),
        ({}, ""),
    ],
)
def test_only_the_whole_interval_meets_or_misses_a_goal(bounds, verdict):
    assert measured([1.04, 1.3, 1.1], seconds=1, **bounds).verdict() == verdict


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
        r"^\| strang.*? \| ([\d.]+) .* (\d+) / (\d+) \| too few rounds \| 1 \|$", printed, re.M
    )
    assert float(ratio) == pytest.approx(
        int(run) / int(copy), abs=0.005 + 2 / int(copy) * (1 + float(ratio))
    )
    for word in ("processor", "compiler", "flags", "not comparable", "not judged"):
        assert word in printed
