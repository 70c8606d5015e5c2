"""What a run tells of its schedule: the trace, the phases, priorities and traffic."""

import json
import os
import re
import socket
from collections import Counter, defaultdict
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from itertools import product
from operator import itemgetter
from types import SimpleNamespace

import pytest
from launch import (
    CONFIGS,
    ROOT,
    messages,
    refusal,
    run,
    runnable_variants,
    summary_of,
    warnings_about,
)

from vlasotile._read.summary import SHARES

VARIANTS = ["persistent", "blocking-forloop", "task-last"]
RANKS, THREADS = 3, 2
STEPS = [3, 4, 5]
TILES = 4 * 7
TWO_THREADS = {"OMP_NUM_THREADS": str(THREADS), "OMP_WAIT_POLICY": "passive"}


def read_trace(folder):
    """Decimals keep the times exact, so that no comparison needs a tolerance."""
    return json.loads((folder / "trace.json").read_text(), parse_float=Decimal)


def end_of(event):
    return event["ts"] + event["dur"]


@pytest.fixture(scope="module", params=VARIANTS)
def traced(request, case, tmp_path_factory):
    folder = tmp_path_factory.mktemp("traced")
    keys = [f"parallel.variant={request.param}", "parallel.tile=[10,15]"]
    keys.append(f"output.trace_steps=[{STEPS[0]},{STEPS[-1]}]")
    printed = run(case, *keys, "-o", folder, ranks=RANKS, environment=TWO_THREADS)
    trace = read_trace(folder)
    work = [event for event in trace["traceEvents"] if event["ph"] == "X"]
    return SimpleNamespace(printed=printed, summary=summary_of(folder), trace=trace, work=work)


def test_a_trace_names_its_steps_and_a_row_for_each_thread_of_each_rank(traced):
    about = {"variant": traced.summary["variant"], "first_step": STEPS[0], "last_step": STEPS[-1]}
    ends = traced.trace["otherData"]["ends"]
    assert traced.trace["otherData"] == about | {"ends": ends}
    borders = [event for event in traced.work if event["cat"] == "advection"]
    assert all(end_of(event) <= ends[event["pid"]] for event in borders)
    assert {event["ph"] for event in traced.trace["traceEvents"]} == {"M", "X", "s", "i", "f"}
    metadata = [event for event in traced.trace["traceEvents"] if event["ph"] == "M"]
    ranks = [event for event in metadata if event["name"] == "process_name"]
    assert [event["args"]["name"] for event in ranks] == [f"rank {rank}" for rank in range(RANKS)]
    rows = {
        (event["pid"], event["tid"]): event["args"]["name"]
        for event in metadata
        if event["name"] == "thread_name"
    }
    assert [(pid, name) for (pid, _), name in sorted(rows.items())] == [
        (rank["pid"], f"thread {thread}") for rank in ranks for thread in range(THREADS)
    ]
    assert {(event["pid"], event["tid"]) for event in traced.work} <= set(rows)
    assert all(tid != 0 for _, tid in rows), "Perfetto merges such a row with another"


def test_a_trace_begins_at_zero_and_holds_each_tile_once_a_step(traced):
    assert min(event["ts"] for event in traced.work) == 0
    assert min(event["dur"] for event in traced.work) >= 0
    assert {event["cat"] for event in traced.work} < set(traced.summary["phases"])
    finished = [event for event in traced.work if event["name"] in {"advect", "border"}]
    tiles = {(event["args"]["step"], event["pid"], event["args"]["tile"]) for event in finished}
    assert len(tiles) == len(finished)
    assert Counter(step for step, *_ in tiles) == dict.fromkeys(STEPS, TILES)


def test_the_events_of_a_thread_are_in_order_and_nest(traced):
    open_on = defaultdict(list)
    for event in traced.work:
        parents = open_on[event["pid"], event["tid"]]
        while parents and end_of(parents[-1]) <= event["ts"]:
            parents.pop()
        if parents:
            assert parents[-1]["ts"] <= event["ts"]
            assert end_of(event) <= end_of(parents[-1])
        parents.append(event)


def messages_of(trace, name):
    """Pairs of the send and the arrival, each of which must lie within some work of its thread."""
    ends, work = defaultdict(list), defaultdict(list)
    for event in trace["traceEvents"]:
        if event["ph"] == "X":
            work[event["pid"], event["tid"]].append(event)
        elif event["name"] == name:
            ends[event["id"]].append(event)
            around = work[event["pid"], event["tid"]]
            assert any(of["ts"] <= event["ts"] <= end_of(of) for of in around)
    place_of = itemgetter("pid", "tid", "ts")
    instants = {place_of(event) for event in trace["traceEvents"] if event["ph"] == "i"}
    for send, arrival in ends.values():
        assert place_of(arrival) in instants
        assert (send["ph"], arrival["ph"], arrival["bp"]) == ("s", "f", "e")
        assert send["args"] == arrival["args"]
        assert send["pid"] != arrival["pid"]
        assert send["ts"] <= arrival["ts"]
    return list(ends.values())


@pytest.mark.parametrize("variant", ["persistent", "task-last", "bsp", "task-detach"])
def test_each_message_is_a_flow_from_its_send_to_its_arrival(case, tmp_path, variant):
    if variant not in runnable_variants():
        pytest.skip("this OpenMP runtime refuses the variant")
    keys = [f"parallel.variant={variant}", "parallel.tile=[10,15]", "output.trace_steps=[9,10]"]
    run(case, *keys, "-o", tmp_path, ranks=RANKS, environment=TWO_THREADS)
    sends = [send for send, _ in messages_of(read_trace(tmp_path), "halo")]
    counts, sizes = Counter(), Counter()
    for send in (send for send in sends if send["args"]["step"] == 10):
        counts[send["pid"]] += 1
        sizes[send["pid"]] += send["args"]["bytes"]
    summary = summary_of(tmp_path)
    assert max(counts.values()) == summary["messages_per_step"]
    assert max(sizes.values()) == summary["bytes_per_step"]


def test_the_local_field_solvers_messages_are_flows_too(case, tmp_path):
    keys = ["field.solver=local", "space.points=256", "species.electrons.v_points=16"]
    run(case, *keys, "parallel.tile=[32,16]", "output.trace_steps=[3,4]", "-o", tmp_path, ranks=2)
    flows = messages_of(read_trace(tmp_path), "charge")
    assert {(send["pid"], send["args"]["step"]) for send, _ in flows} == {*product([0, 1], [3, 4])}


def test_no_rank_leaves_a_reduction_before_all_have_entered(traced):
    for step in STEPS:
        reductions = [
            event
            for event in traced.work
            if event["name"] == "reduce" and event["args"]["step"] == step
        ]
        assert [event["pid"] for event in reductions] == list(range(RANKS))
        assert max(event["ts"] for event in reductions) <= min(map(end_of, reductions))


def test_the_phases_add_up_to_the_slowest_ranks_loop_and_close_the_run_as_a_table(traced):
    phases, loop_seconds = traced.summary["phases"], traced.summary["loop_seconds"]
    total = sum(times["mean"] for times in phases.values())
    assert total == pytest.approx(loop_seconds, rel=1e-12)
    assert all(0 <= times["min"] <= times["mean"] <= times["max"] for times in phases.values())
    assert (phases["submission"]["max"] > 0) == (traced.summary["variant"] == "task-last")

    rows = re.findall(r"^  (\w+)((?: +[\d.]+){4})%$", traced.printed.stdout, re.MULTILINE)
    assert [name for name, _ in rows] == list(phases)
    for name, cells in rows:
        *seconds, percent = cells.split()
        assert seconds == [f"{phases[name][key]:.4f}" for key in ("min", "mean", "max")]
        assert float(percent) == pytest.approx(100 * phases[name]["mean"] / loop_seconds, abs=0.051)


def test_the_shares_add_up_to_one_and_close_the_run_with_its_times(traced):
    summary, shares = traced.summary, traced.summary["shares"]
    assert sum(shares.values()) == pytest.approx(1, rel=1e-12)
    assert min(shares.values()) >= 0
    on_tiles = sum(summary["phases"][name]["mean"] for name in ("advection", "packing"))
    assert shares["compute"] == pytest.approx(on_tiles / summary["loop_seconds"], rel=1e-9)
    names, cells = re.search(r"^  shares(.*)\n(.*)", traced.printed.stdout, re.M).groups()
    assert names.split() == list(shares) == list(SHARES)
    assert cells.split() == [f"{share:.1%}" for share in shares.values()]

    parts = [summary[f"{name}_seconds"] for name in ("setup", "loop", "output")]
    assert min(parts) > 0
    assert max(parts) < summary["total_seconds"]
    printed = float(re.search(r"after ([\d.]+) s", traced.printed.stdout)[1])
    assert printed == pytest.approx(summary["total_seconds"], rel=0.06)


def test_the_provenance_says_what_ran_where_and_when(traced):
    about = traced.summary["provenance"]
    info = dict(re.findall(r"^(.{16}) (.*)", run("--info").stdout, re.M))
    assert list(about["info"]) == [name.strip() for name in info]
    assert about["info"]["compiler"] == info["compiler".ljust(16)]
    if (ROOT / ".git").exists():
        assert re.fullmatch(r"[0-9a-f]{40,}(-dirty)?", about["commit"])
    date = datetime.strptime(about["date"], "%Y-%m-%dT%H:%M:%S%z")
    assert abs(date - datetime.now(timezone.utc)) < timedelta(hours=1)
    assert about["hosts"] == [socket.gethostname()]
    assert about["cpu_model"]
    assert TWO_THREADS.items() <= about["variables"].items()
    assert "PATH" not in about["variables"]
    assert [len(rank["threads"]) for rank in about["processors"]] == RANKS * [THREADS]
    assert traced.summary["warnings"] == [line[9:] for line in messages(traced.printed, "warning")]


def test_a_variable_that_is_not_utf8_still_gives_a_summary(case, tmp_path):
    run(case, "-o", tmp_path, environment={"GOMP_NOTE": os.fsdecode(b"caf\xe9")})
    assert summary_of(tmp_path)["provenance"]["variables"]["GOMP_NOTE"] == "caf\ufffd"


def test_the_closing_table_recommends_the_local_field_solver_only_where_it_pays(case, finished):
    # FFTs of a prime length, on a grid of hardly any rows, take most of a step on any machine.
    flat = ["space.points=65521", "species.electrons.v_points=4", "time.dt=1e-5", "--overwrite"]
    assert "field.solver=local would save" in run(case, *flat).stdout
    assert "would save" not in run(case, *flat, "field.solver=local").stdout
    assert "would save" not in finished.printed.stdout


def test_traced_steps_are_cut_to_the_run_and_change_no_bit(case, finished, tmp_path):
    run(case, "output.trace_steps=[0,99]", "-o", tmp_path)
    about = read_trace(tmp_path)["otherData"]
    assert (about["first_step"], about["last_step"]) == (1, 10)
    assert summary_of(tmp_path)["checksum"] == finished.summary["checksum"]
    assert not (finished.folder / "trace.json").exists()


@pytest.mark.parametrize(
    ("steps", "others", "cause"),
    [
        ("3", [], "[first step, last step]"),
        ("[1,2,3]", [], "[first step, last step]"),
        ("[5,3]", [], "ascending"),
        ("[-1,3]", [], "from 0 to"),
        ("[1.5,3]", [], "whole number"),
        ("[0,0]", [], "steps 1 to 10"),
        ("[11,12]", [], "steps 1 to 10"),
        ("[1,1e8]", ["time.steps=1e8"], "trace at most"),
        ("[1,2]", ["--reference"], "reference solver"),
    ],
)
def test_bad_trace_steps_are_refused(case, steps, others, cause):
    message = refusal(case, f"output.trace_steps={steps}", *others)
    assert "output.trace_steps" in message
    assert cause in message


def warnings_of_task_last(case, priority):
    """All but the one about crowded cores, which depends on the machine."""
    environment = {**TWO_THREADS, "OMP_MAX_TASK_PRIORITY": priority}
    done = run(case, "parallel.variant=task-last", ranks=2, environment=environment)
    return [line for line in messages(done, "warning") if "threads share a core" not in line]


def test_task_last_gets_its_priorities_unasked(case):
    assert warnings_of_task_last(case, None) == []


def test_task_last_without_priorities_says_so_once_and_names_task_funneled(case):
    (warning,) = warnings_of_task_last(case, "0")
    assert "task-funneled" in warning


def test_strips_move_about_four_times_the_bytes_of_blocks_in_the_papers_case():
    def forecast(decomposition):
        keys = [f"parallel.decomposition={decomposition}", "parallel.messages=per-piece"]
        done = run(CONFIGS / "richard-2018.toml", *keys, "--dry-run", "--ranks", "64", "--json")
        return json.loads(done.stdout)

    strips, blocks = forecast("strips"), forecast("blocks")
    # A tile on a rank's edge sends three pieces across it. A strip has two edges of 128 tiles, and
    # a block four of 16, which share their corner pieces.
    assert (strips["messages_per_step"], blocks["messages_per_step"]) == (768, 188)
    # The perimeters are as 4 to 1. But the kick takes either sign, so the two halos in v are 3 + 3
    # cells deep, while a block's rows all drift one way, so those in x are 3 + 2. Corners aside:
    ratio = 8192 * 6 / (1024 * 6 + 1024 * 5)
    assert strips["bytes_per_step"] / blocks["bytes_per_step"] == pytest.approx(ratio, rel=0.01)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")
@pytest.mark.parametrize("variant", ["persistent", "task-last"])
def test_bound_threads_get_a_processor_each(case, variant):
    binding = {
        "OMP_PLACES": "threads",
        "OMP_PROC_BIND": "close",
        "OMP_DISPLAY_AFFINITY": "true",
        "OMP_AFFINITY_FORMAT": "bound to %A",
        "OMP_MAX_TASK_PRIORITY": None,
    }
    done = run(case, f"parallel.variant={variant}", environment=TWO_THREADS | binding)
    # libomp keeps to its own wording.
    places = re.findall(r"bound to \D*(\d+)}?$", done.stdout + done.stderr, re.MULTILINE)
    assert len(set(places)) == 2
    assert "share a core" not in done.stderr
    [rank] = summary_of("output/wave")["provenance"]["processors"]
    assert set(rank["threads"]) - {"unknown"} <= set(places)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")
def test_threads_that_are_bound_to_one_processor_get_one_warning(case):
    binding = {"OMP_PLACES": "threads", "OMP_PROC_BIND": "master"}
    done = run(case, "parallel.tile=[10,15]", environment=TWO_THREADS | binding)
    [warning] = warnings_about("threads share a core (2 to each)", done)
    assert "OMP_PROC_BIND" in warning
    [rank] = summary_of("output/wave")["provenance"]["processors"]
    assert len(set(rank["threads"]) - {"unknown"}) == 1
