"""bench/emulate. Only lower bounds on time are asserted, which no busy machine breaks."""

import json
import time

import launch
import numpy as np
import pytest

from vlasotile._read.trace import read_trace

EMULATOR = launch.PROGRAM.parent / "bench/emulate"
COST = "VLASOTILE_EMULATED_SECONDS_PER_POINT"

pytestmark = pytest.mark.skipif(not EMULATOR.exists(), reason="needs VLASOTILE_INSTALL")


@pytest.fixture(autouse=True)
def _run_the_emulator(monkeypatch):
    monkeypatch.setattr(launch, "PROGRAM", EMULATOR)


@pytest.mark.parametrize("variant", ["persistent", "task-last"])
def test_each_point_costs_the_stated_time_and_the_run_says_that_it_is_emulated(tmp_path, variant):
    keys = ["time.steps=2", "parallel.tile=[32,32]", f"parallel.variant={variant}"]
    done = launch.run(launch.LANDAU, *keys, "-o", tmp_path, threads=8, environment={COST: "1e-5"})
    assert done.stdout.startswith("emulated: ")
    assert done.stderr == ""
    thread_seconds = 8 * launch.summary_of(tmp_path)["phases"]["advection"]["mean"]
    assert thread_seconds >= 0.999 * 2 * 64 * 256 * 1e-5


@pytest.mark.parametrize("cost", [None, "0", "fast"])
def test_the_cost_must_be_stated(tmp_path, cost):
    done = launch.run(launch.LANDAU, "-o", tmp_path, environment={COST: cost}, status=2)
    assert COST in done.stderr


def emulated(**costs):
    costs = {"seconds_per_point": 1e-12} | costs
    return {f"VLASOTILE_EMULATED_{name.upper()}": value for name, value in costs.items()}


# One cost at a time, since a delay that ends late shortens the next. Each rank copies for two
# tiles, and packs one.
@pytest.mark.parametrize(
    ("thing", "phase", "count"),
    [("round", "reduction", 1), ("solve", "field_solve", 1), ("copy", "packing", 3)],
)
def test_a_stated_cost_is_spent_on_a_slowed_clock(tmp_path, thing, phase, count):
    costs = emulated(slowdown=50, **{f"seconds_per_{thing}": 2e-3})
    keys = ["time.steps=2", "parallel.tile=[64,64]", "parallel.variant=blocking-forloop"]
    began = time.monotonic()
    launch.run(launch.LANDAU, *keys, "-o", tmp_path, ranks=2, environment=costs)
    real_seconds = time.monotonic() - began
    summary = launch.summary_of(tmp_path)
    assert summary["phases"][phase]["min"] >= 0.99 * 2 * count * 2e-3
    assert summary["loop_seconds"] < summary["total_seconds"] < real_seconds / 50


def test_tasks_and_their_dependences_cost_their_submitter(tmp_path):
    costs = emulated(seconds_per_task=2e-3, seconds_per_dependence=5e-3)
    keys = ["time.steps=1", "parallel.tile=[64,64]", "parallel.variant=task-sentinel"]
    has_tool = "libomp" in launch.run("--info").stdout
    status = 0 if has_tool else 2
    done = launch.run(launch.LANDAU, *keys, "-o", tmp_path, environment=costs, status=status)
    if has_tool:
        # Four tiles and the exchange have one dependence each, and the reduction has two.
        assert launch.summary_of(tmp_path)["phases"]["submission"]["mean"] >= 0.99 * (12e-3 + 35e-3)
        done = launch.run(launch.LANDAU, environment=costs | {"OMP_TOOL": "disabled"}, status=2)
    assert "tool interface" in done.stderr


@pytest.mark.parametrize("variant", ["forloop-init", "forloop-last"])
@pytest.mark.parametrize(("machine_ranks", "tiles"), [(64, 256), (128, 128), (512, 32)])
def test_four_ranks_have_the_tiles_and_messages_of_the_papers(
    tmp_path, variant, machine_ranks, tiles
):
    case = [launch.CONFIGS / "richard-2018.toml", f"parallel.variant={variant}", "time.steps=1"]
    costs = emulated(machine_ranks=machine_ranks)
    dry_run = ["--dry-run", "--json", "--ranks", str(machine_ranks)]
    whole = json.loads(launch.run(*case, *dry_run, environment=costs).stdout)
    launch.run(*case, "output.trace_steps=[1,1]", "-o", tmp_path, ranks=4, environment=costs)
    assert launch.summary_of(tmp_path)["messages_per_step"] == whole["messages_per_step"]
    assert np.bincount(read_trace(tmp_path).events_named("border")["rank"]).tolist() == 4 * [tiles]


@pytest.mark.parametrize(("machine_ranks", "cause"), [(64, "start 4"), (3, "divide evenly")])
def test_ranks_that_cannot_stand_for_the_machine_are_refused(tmp_path, machine_ranks, cause):
    case, costs = launch.CONFIGS / "richard-2018.toml", emulated(machine_ranks=machine_ranks)
    assert cause in launch.run(case, "-o", tmp_path, environment=costs, status=2).stderr
