"""The estimate of a run's memory, and what happens when that runs out."""

import json
import resource

import pytest
from launch import LANDAU, contents, error_of, refusal, run, summary_of

MIB = 2**20


def grid(columns, rows):
    return [f"space.points={columns}", f"species.electrons.v_points={rows}", "time.steps=2"]


def limited_to(mebibytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (mebibytes * MIB, mebibytes * MIB))


@pytest.mark.parametrize(
    ("overrides", "threads"),
    [
        (grid(16, 32), 1),
        (grid(2048, 2048), 2),
        (grid(1000000, 1), 1),
        ([*grid(1000000, 1), "output.fields_every=1"], 2),
        ([*grid(1000000, 1), "field.solver=local"], 2),
        (grid(1000003, 2), 1),
        (grid(1, 1000000), 1),
        ([*grid(2048, 2048), "parallel.tile=[8,8]", "scheme.degree=3"], 1),
    ],
    ids=[
        "tiny",
        "square",
        "wide",
        "wide with fields",
        "wide and local",
        "prime",
        "tall",
        "small tiles",
    ],
)
def test_the_dry_run_foresees_the_peak(overrides, threads):
    plan = json.loads(run(LANDAU, *overrides, "--dry-run", "--json", threads=threads).stdout)
    run(LANDAU, *overrides, "-o", "out", threads=threads)
    peak = summary_of("out")["peak_memory_bytes"]
    assert 0.9 * peak <= plan["memory_bytes_per_rank"] <= 1.25 * peak


@pytest.mark.parametrize(
    "arguments",
    [
        grid(2**26, 1),
        [*grid(2**26, 1), "--dry-run"],
        [*grid(2**26, 1), "--reference"],
        [*grid(16384, 8192), "--reference"],
    ],
    ids=["wide", "dry run", "wide reference", "square reference"],
)
def test_a_case_beyond_ulimit_is_refused(arguments):
    assert "ulimit -v" in error_of(run(LANDAU, *arguments, status=2, preexec_fn=limited_to(2500)))
    assert contents(".") == {}


def test_a_dry_run_refuses_at_once_a_grid_that_no_rank_could_hold():
    assert "TiB of memory on each rank" in refusal(LANDAU, *grid(10**6, 10**6), "--dry-run")


def test_more_moments_than_mpi_can_count_are_refused():
    species = [
        f"species.s{index}.{key}"
        for index in range(7)
        for key in ("v_range=[-1,1]", "v_points=1", "initial=1", "charge=1")
    ]
    assert "fewer than 2^31" in refusal(LANDAU, *grid(2**26, 1), *species)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_halo_that_outgrows_the_memory_ends_the_run_with_its_state_saved(ranks):
    case = [*grid(256, 32768), "time.steps=6", "parallel.tile=[256,64]", "-o", "out"]
    case += ["field.external=t>0.25?1000:0", "output.snapshot_every=0"]
    limit = {"preexec_fn": limited_to(4000), "ranks": ranks}
    message = error_of(run(LANDAU, *case, "parallel.variant=task-last", status=1, **limit))
    assert "the ghost buffers would take" in message
    assert "--restart goes on from step 3" in message
    assert (summary_of("out")["status"], summary_of("out")["steps"]) == ("failed", 3)
    assert "restarted at step 3" in run(LANDAU, *case, "time.steps=4", "--restart").stdout
