"""The options that describe the program or a run, and write nothing."""

import json
import math
import re

import pytest
from launch import ROOT, contents, run, runnable_variants, summary_of

ESTIMATES = {
    "omega_p_dt",
    "balance",
    "memory_bytes_per_rank",
    "output_bytes",
    "saving_by_local_solver",
}


def query(*arguments, **options):
    done = run(*arguments, **options)
    assert (done.stderr, contents(".")) == ("", {})
    return done.stdout


def test_the_version_is_that_of_the_results_and_is_printed_once(finished):
    assert query("--version", ranks=2) == f"vlasotile {finished.summary['version']}\n"


def test_the_help_and_the_manual_list_the_same_options():
    manual = (ROOT / "docs/command-line.md").read_text()
    first_cells = "".join(re.findall(r"^\| `-.*? \|", manual, re.MULTILINE))
    options = re.compile(r"--[a-z-]+")
    assert set(options.findall(query("--help"))) == set(options.findall(first_cells))


def test_info_describes_the_build(finished):
    info = dict(re.split(r"  +", line, maxsplit=1) for line in query("--info").splitlines())
    assert {"compiler", "OpenMP", "task priorities", "HDF5"} <= set(info)
    assert {"baseline", finished.summary["simd"]} <= set(info["SIMD levels"].split(", "))
    assert "MPI_THREAD_" in info["MPI"]


def test_the_default_variant_is_listed_first_and_the_last_listed_runs(case, finished):
    first, *_, last = runnable_variants()
    assert first == finished.summary["variant"]
    run(case, f"parallel.variant={last}", "-o", "last")
    assert summary_of("last")["variant"] == last
    assert summary_of("last")["checksum"] == finished.summary["checksum"]


def test_a_dry_run_prints_the_scales_of_the_plasma(case):
    # Mass 4 halves omega_p and, at one thermal speed, doubles the Debye length.
    text = query(case, "species.electrons.mass=4", "--dry-run", "--ranks", "3")
    length = 4 * math.pi
    assert re.search(r"omega_p dt +0\.05\n", text)
    assert f"{2 / (length / 37):.3g} cells per Debye length" in text
    assert f"recurrence at t = {length / (14 / 101):.4g}" in text
    assert re.search(r"decomposition +3 ranks", text)


@pytest.mark.parametrize(
    ("ranks", "threads", "overrides"),
    [
        (1, None, []),
        (2, 2, ["space.points=512", "scheme.method=unsplit", "parallel.messages=per-piece"]),
        (3, None, ["parallel.tile=[8,16]", "parallel.messages=per-rank", "time.dt=0.5"]),
        (4, None, ["field.solver=local", "parallel.variant=forloop-init", "parallel.tile=[8,40]"]),
        # The drive cancels the field, but not the local solver's bound on it.
        (2, None, ["field.solver=local", "field.coupling=50", "field.external=10*sin(k*x)"]),
    ],
)
def test_a_dry_run_foretells_the_summary(case, ranks, threads, overrides):
    # The halo follows the field, so the forecast is of the first step.
    arguments = [case, *overrides, "time.steps=1"]
    text = query(*arguments, "--dry-run", "--json", "--ranks", str(ranks), threads=threads)
    forecast = {key: value for key, value in json.loads(text).items() if key not in ESTIMATES}
    run(*arguments, "-o", "real", ranks=ranks, threads=threads)
    assert forecast == {key: summary_of("real")[key] for key in forecast}
    assert (forecast["messages_per_step"] > 0) == (forecast["bytes_per_step"] > 0) == (ranks > 1)


def test_a_dry_run_recommends_the_local_field_solver_only_where_it_pays(case):
    def advice(*arguments, threads=1):
        [line] = re.findall(
            r"field solver +(.*)", query(case, "--dry-run", *arguments, threads=threads)
        )
        return line

    square = ("space.points=2048", "species.electrons.v_points=2048")
    long = ("space.points=65536", "species.electrons.v_points=32")
    for arguments in ((), ("--ranks", "4"), square, long):
        assert advice(*arguments) == "spectral"
    recommended = r"spectral; field.solver=local would save about \d\d% of a step"
    assert re.fullmatch(recommended, advice(*long, "--ranks", "16"))
    assert re.fullmatch(recommended, advice(*square, "--ranks", "64", threads=16))
    assert re.fullmatch(recommended, advice(*long, "space.points=65537"))
    assert advice(*long, "--ranks", "16", "field.solver=local") == "local"


def test_a_dry_run_estimates_the_output(case):
    arguments = [case, "space.points=512", "output.snapshot_every=4"]
    forecast = json.loads(query(*arguments, "--dry-run", "--json"))
    run(*arguments, "-o", "real")
    written = sum(len(data) for data in contents("real").values() if data)
    assert forecast["output_bytes"] == pytest.approx(written, rel=0.1)
