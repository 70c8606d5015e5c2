"""The reports on the paper's findings and on granularity, from times that are given."""

import pytest
from launch import CONFIGS
from markdown_tables import tables_in

from vlasotile._scaling.analysis import rows_of
from vlasotile._scaling.granularity import area_at_half_rate, granularity_report
from vlasotile._scaling.machine import Machine, load_machine
from vlasotile._scaling.results import Result
from vlasotile._scaling.richard import richard_report
from vlasotile._scaling.study import load_study

STRIPS = ("forloop-init", "task-init", "task-interleaved", "task-taskloop")
#: From section 5 of the paper.
SECONDS = {
    (16, "forloop-init", "strips"): 20.21,
    (16, "task-init", "strips"): 26.03,
    (16, "task-interleaved", "strips"): 25.48,
    (16, "task-taskloop", "strips"): 22.45,
    (16, "forloop-last", "blocks"): 10.73,
    (16, "task-taskloop", "blocks"): 10.87,
    (32, "forloop-last", "blocks"): 6.37,
    (32, "task-taskloop", "blocks"): 6.45,
    (32, "task-ordered", "blocks"): 6.31,
    (32, "task-funneled", "blocks"): 6.10,
    (32, "task-last", "blocks"): 6.03,
}


def rows(name, machine, figures_of):
    study = load_study(CONFIGS / f"studies/{name}.toml", machine)
    results = []
    for run in study.runs:
        keys = run.point.overrides
        variant = keys["parallel.variant"]
        preset = "strips" if variant in STRIPS else "blocks"
        summary = {"variant": variant, "decomposition": keys.get("parallel.decomposition", preset)}
        summary |= {"reduction": keys.get("parallel.reduction", "separate"), "steps": 1000}
        summary |= {"tile": keys.get("parallel.tile", [64, 64]), "reduction_share": 0.4}
        results.append(Result(run, "finished", summary | figures_of(run, summary)))
    return rows_of(study, results)


def findings(seconds_of, names=("ladder",), noise=0.0):
    def figures_of(run, summary):
        seconds = seconds_of(run.point.layout.nodes, summary["variant"], summary["decomposition"])
        return {"loop_seconds": seconds * (1 + noise * run.repeat)}

    knl = load_machine(CONFIGS / "machines/knl.toml")
    return tables_in(richard_report([rows(name, knl, figures_of) for name in names]))


def verdicts(table, section):
    return [row["measured"].partition(": ")[2] for row in table if row["section"][0] == section]


def test_the_papers_own_times_show_its_findings_and_stand_beside_the_published_ones():
    ratios, times = findings(lambda *key: SECONDS.get(key, 1))
    # One of its steps gains 0.9%, which counts as level.
    assert verdicts(ratios, "5") == 8 * ["shows"] + ["does not show"] + 4 * ["shows"]
    assert all(row["measured"][:5] == row["published"] for row in ratios[:13])
    assert [row["measured"] for row in times if row["published"]] == [
        row["published"] for row in times if row["published"]
    ]


@pytest.mark.parametrize(
    ("power", "noise", "verdict"),
    [
        (-1, 0, "reversed"),
        (0.3, 0, "shows weakly"),
        (0, 0, "does not show"),
        (1, 0.3, "within noise"),
    ],
)
def test_a_finding_that_does_not_show_says_how(power, noise, verdict):
    ratios, _ = findings(lambda *key: SECONDS.get(key, 1) ** power, noise=noise)
    assert verdicts(ratios, "5")[2] == verdict


def test_the_suite_has_a_run_for_every_finding_and_takes_few_and_many_nodes_from_its_ends():
    def seconds_of(nodes, variant, _):
        return 100 / nodes * {"task-last": 1.1 if nodes < 16 else 0.8}.get(variant, 1)

    ratios, _ = findings(seconds_of, ("ladder", "strong", "tiles", "hyperthreading"))
    assert "not run" not in {row["measured"] for row in ratios}
    overtaking = [row for row in ratios[13:] if row["ratio"] == "task-last / forloop-last"]
    assert [(row["nodes"], row["measured"]) for row in overtaking] == [
        ("1", "1.100 (1.100 to 1.100): shows"),
        ("128", "0.800 (0.800 to 0.800): shows"),
    ]


def test_the_emulated_trial_reports_each_rung_and_claim_at_both_tile_costs_and_the_slower_clock():
    def figures_of(run, _):
        return {"loop_seconds": 1 + 400 / run.point.emulate["slowdown"]}

    text = richard_report([rows("richard-2018-emulated", Machine("two", False, 2), figures_of)])
    ratios, times = tables_in(text)
    assert {row["section"] for row in ratios} == {*(f"5.1.{rung}" for rung in range(1, 8)), "6.2"}
    assert "not run" not in text
    for tile in (559, 79):
        assert {row[f"emulated, {tile} µs a tile"] for row in times} == {"2.00"}


def test_a_fixed_overhead_gives_twice_itself_as_the_granularity():
    overheads = {"persistent": 1e-6, "task-last": 5e-6}

    def figures_of(run, summary):
        side = run.point.overrides["constants.side"]
        tile_seconds = overheads.get(summary["variant"], 1e-9) + side**2 * 5e-9
        return {
            "tile": [side, side],
            "loop_seconds": 1,
            "updates_per_second": 2 * side**2 / tile_seconds,
        }

    [table] = tables_in(
        granularity_report([rows("granularity", Machine("two", False, 2), figures_of)])
    )
    found = {row["series"]: row["METG, µs"] for row in table}
    # The best rate that is seen still has some overhead in it.
    for variant, overhead in overheads.items():
        assert float(found[variant].split()[0]) == pytest.approx(2e6 * overhead, rel=0.03)
    assert found["bsp"] == "try smaller tiles"


def test_the_best_rate_need_not_be_that_of_the_largest_tile():
    assert area_at_half_rate({1: 1, 2: 4, 4: 8, 8: 1}) == 2
