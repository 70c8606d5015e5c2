"""The statistics and pictures, from times that are given."""

import pytest

from vlasotile._scaling.analysis import curves_of, rows_of, weak_fit
from vlasotile._scaling.machine import Machine
from vlasotile._scaling.plots import figures_of
from vlasotile._scaling.results import Result, disagreement
from vlasotile._scaling.study import load_study
from vlasotile._scaling.tables import table_markdown


def timed(desk, text, seconds_of, repeats=1):
    """Return a study on nodes of 10 cores, and its results."""
    desk.write(text, repeats=repeats)
    study = load_study(desk.study, Machine("site", True, 10))
    results = []
    for run in study.runs:
        seconds = seconds_of(run)
        updates = run.point.layout.nodes if study.is_weak else 1
        figures = {"loop_seconds": seconds, "updates_per_second": updates / seconds}
        figures |= {f"{phase}_seconds": 0 for phase in ("reduction", "ghost_wait", "idle")}
        figures |= {"tile": [8, 8], "simd": "avx2", "checksum": run.point.name}
        results.append(Result(run, "finished", figures))
    return study, results


def test_a_row_has_the_median_and_the_range_over_it(bare_desk):
    study, results = timed(bare_desk, "", lambda run: [10, 2, 4][run.repeat - 1], repeats=3)
    assert "| 3 | 4 | 200% |" in table_markdown(study, rows_of(study, results))


def test_weak_scaling_grows_the_grid_and_finds_the_constant_and_linear_cost(bare_desk):
    text = "layout.nodes = [1, 2, 8]\nweak.space = {points = '8*{cores}', range = [0, '{nodes}']}"
    study, results = timed(bare_desk, text, lambda run: 3 + 0.1 * run.point.layout.cores)
    assert {'space.points="8*80"', 'space.range=[0,"8"]'} < set(study.points[2].case_arguments)
    rows = rows_of(study, results)
    assert [row.efficiency for row in rows] == pytest.approx([1, 4 / 5, 4 / 11])
    fit = weak_fit(rows)
    assert (fit.constant, fit.per_core, fit.largest_residual) == pytest.approx((3, 0.1, 0))
    assert "| study | 3 | 0.1 | 0.0% |" in table_markdown(study, rows)


@pytest.mark.parametrize(("axis", "rivals"), [("parallel.chunk", True), ("scheme.degree", False)])
def test_only_runs_of_the_same_physics_are_compared(bare_desk, axis, rivals):
    study, results = timed(bare_desk, f"vary.{axis} = [3, 9]", lambda r: r.point.overrides[axis])
    assert [row.over_best for row in rows_of(study, results)] == [1, 3 if rivals else 1]
    assert bool(disagreement(results)) == rivals


def test_the_field_solvers_are_rivals_with_checksums_of_their_own(bare_desk):
    seconds = {"spectral": 6, "local": 2}
    text = f"vary.field.solver = {list(seconds)}"
    study, results = timed(bare_desk, text, lambda r: seconds[r.point.overrides["field.solver"]])
    assert [row.over_best for row in rows_of(study, results)] == [3, 1]
    assert not disagreement(results)


def test_pictures_tell_layouts_apart_and_say_what_is_emulated(bare_desk):
    text = """
        layout = {nodes = [1, 2], ranks_per_node = [1, 5]}
        emulate.seconds_per_point = 1e-8
    """
    study, results = timed(bare_desk, text, lambda run: run.point.layout.ranks_per_node)
    rows = rows_of(study, results)
    assert list(curves_of(study, rows)) == [f"ranks_per_node={n} (emulated)" for n in (1, 5)]
    figures = figures_of(study, rows)
    assert figures["heatmap.png"].axes[0].images[0].get_array().tolist() == [[1, 1], [5, 5]]
    assert [figure.texts[0].get_text() for figure in figures.values()] == 2 * [
        "study on site: emulated"
    ]
