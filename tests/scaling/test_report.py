"""The statistics and pictures, from times that are given."""

import numpy as np
import pytest
from markdown_tables import tables_in

from vlasotile._scaling.analysis import curves_of, real_overheads, rows_of, weak_fit
from vlasotile._scaling.intervals import median_of, ratio_of
from vlasotile._scaling.machine import Machine
from vlasotile._scaling.plots import VARIANT_COLOURS, figures_of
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
        figures |= {"tile": [8, 8], "simd": "avx2", "checksum": run.point.name, "steps": 10}
        figures["variant"] = run.point.overrides.get("parallel.variant", "persistent")
        figures |= {"compute_share": 0.75, "halo_wait_share": 0.25}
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
    assert figures["heatmap"].axes[0].images[0].get_array().tolist() == [[1, 1], [5, 5]]
    assert [figure.texts[0].get_text() for figure in figures.values()] == 3 * [
        "study on site: emulated"
    ]


@pytest.mark.parametrize("runs", [2, 3, 5, 10, 40])
def test_intervals_hold_the_true_value_95_times_in_100_and_not_far_more(runs):
    noise = np.exp(np.random.default_rng(runs).normal(size=(600, 2, runs)) * [[0.1], [0.3]])
    medians = [median_of(times.tolist()).side == 0 for times, _ in noise]
    ratios = [ratio_of(times.tolist(), base.tolist()).side == 0 for times, base in noise]
    assert min(np.mean(medians), np.mean(ratios)) >= 0.93
    assert max(np.mean(medians), np.mean(ratios)) <= 0.995


VARIANTS = "vary.parallel.variant = ['bsp', 'subteam', 'task-last']\n"


def contest(desk, text, repeats=5):
    """`bsp` and `subteam` differ by less than their noise, and `task-last` takes twice as long."""
    means = {"bsp": 1.0, "subteam": 1.02, "task-last": 2}

    def seconds_of(run):
        mean = means[run.point.overrides["parallel.variant"]] / run.point.layout.nodes
        return mean * (1 + 0.02 * (run.repeat - 3))

    study, results = timed(desk, VARIANTS + text, seconds_of, repeats)
    return study, rows_of(study, results)


def test_no_winner_is_called_within_the_noise(bare_desk):
    text = table_markdown(*contest(bare_desk, ""))
    assert [row["verdict"] for row in tables_in(text)[0]] == ["baseline", "within noise", "slower"]
    assert "no winner: [1 x 1 x 10, bsp] is within the noise of [1 x 1 x 10, subteam]." in text
    text = table_markdown(*contest(bare_desk, "", repeats=1))
    assert tables_in(text)[0][2]["verdict"] == "too few runs"
    assert "is the fastest" not in text


def test_each_row_is_set_against_the_baseline_of_its_own_layout(bare_desk):
    text = table_markdown(
        *contest(bare_desk, "layout.nodes = [1, 2]\nbaseline.parallel.variant = 'task-last'")
    )
    assert "The baseline is parallel.variant=task-last." in text
    rows = tables_in(text)[0]
    assert [row["/ baseline"][:4] for row in rows] == [
        "0.50",
        "0.50",
        "0.51",
        "0.51",
        "1.00",
        "1.00",
    ]
    assert [row["verdict"] for row in rows] == 4 * ["faster"] + 2 * ["baseline"]


def test_the_command_line_names_the_baseline_in_any_spelling(desk):
    desk.write("layout.threads = [1, 2]", repeats=2)
    desk.run("--baseline", "layout.threads=2.0")
    assert [row["/ baseline"] for row in desk.table()] == ["1.80 (1.80 to 1.80)", "1.00"]
    assert "layout.threads is 1 or 2" in desk.run("--baseline=layout.threads=3", status=2).err


def test_plots_have_an_ideal_line_the_variants_colours_and_stacked_shares(bare_desk):
    figures = figures_of(*contest(bare_desk, "layout.nodes = [1, 4]"))
    times, efficiencies = figures["scaling"].axes
    assert times.lines[-1].get_xydata().tolist() == [[10, 1], [40, 0.25]]
    colours = {line.get_label(): line.get_color() for line in efficiencies.lines[:3]}
    assert colours == {name: VARIANT_COLOURS[name] for name in ("bsp", "subteam", "task-last")}
    compute, halo_wait, *_ = figures["shares"].axes[0].containers
    assert {(bar.get_x(), bar.get_width()) for bar in (*compute, *halo_wait)} == {(0, 75), (75, 25)}


def test_two_slowdowns_give_the_real_overhead_and_only_the_larger_is_drawn(bare_desk):
    text = "emulate = {seconds_per_point = 1e-8, slowdown = [10, 50]}"
    study, results = timed(bare_desk, text, lambda run: 9 + 50 / run.point.emulate["slowdown"])
    assert real_overheads(rows_of(study, results)) == {study.points[1]: pytest.approx(0.1)}
    assert "adds 10.0% to the median point" in table_markdown(study, rows_of(study, results))
    assert list(curves_of(study, rows_of(study, results))) == ["emulate.slowdown=50 (emulated)"]
