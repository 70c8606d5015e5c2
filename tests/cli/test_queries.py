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
    # The density runs from 2 to 6, so with mass 4 omega_p^2 runs from 0.5 to 1.5.
    keys = ["mass=4", "density=4", "initial=(2 + cos(2*k*x)) * maxwellian(v, 1, 0.5)"]
    keys = [f"species.electrons.{key}" for key in keys]
    text = query(case, *keys, "space.points=400", "--dry-run", "--ranks", "3")
    dx, dv = 4 * math.pi / 400, 14 / 101
    assert re.search(r"omega_p dt +0\.0707 to 0\.122\n", text)
    assert "density 4, drift 1, temperature 1\n" in text
    assert f" {0.5 / dv:.3g} cells per thermal speed" in text
    assert f"{0.5 / 1.5**0.5 / dx:.3g} to {0.5 / 0.5**0.5 / dx:.3g} cells per Debye length" in text
    assert f"recurrence at t = {2 * math.pi / dv:.4g} for harmonic 2" in text
    assert re.search(r"decomposition +3 ranks", text)
    forecast = json.loads(query(case, *keys, "space.points=400", "--dry-run", "--json"))
    assert forecast["omega_p_dt"] == pytest.approx(0.1 * 1.5**0.5, rel=1e-3)


def test_a_dry_run_prints_the_cells_of_a_cold_beam(case):
    assert "coldest beam" not in query(case, "--dry-run")
    beam = "species.electrons.initial=maxwellian(v,-1,1) + 0.01*maxwellian(v,5.5,0.2)"
    assert f" {0.2 * 101 / 14:.3g} cells per thermal speed of its coldest" in query(
        case, beam, "--dry-run"
    )


def test_a_dry_run_says_which_scales_a_species_lacks(case):
    assert "no Debye length" in query(case, "field.coupling=0", "--dry-run")
    empty = query(case, "species.electrons.initial=0", "--dry-run")
    assert "no wave to recur" in empty
    assert "no particles" in empty
    assert "nan" not in empty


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


def test_the_printed_case_is_the_config_of_its_run(case, finished):
    assert query(case, "--print-case", ranks=2) == (finished.folder / "config.toml").read_text()
    assert 'points = "2^26"  # 67108864' in query(case, "space.points=2^26", "--print-case")
