"""bench/emulate. Only lower bounds on time are asserted, which no busy machine breaks."""

import launch
import pytest

EMULATOR = launch.PROGRAM.parent / "bench/emulate"
COST = "VLASOTILE_EMULATED_SECONDS_PER_POINT"

pytestmark = pytest.mark.skipif(not EMULATOR.exists(), reason="needs the benchmarks")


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
