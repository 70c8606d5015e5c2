"""Overlap, idle time, imbalance and the critical path, from traces whose answers are known."""

import launch
import pytest
from made_up_traces import event, message, trace_of

from vlasotile._plot_command import main
from vlasotile._read.trace import read_trace
from vlasotile._trace.accounts import accounts_of
from vlasotile._trace.critical_path import critical_path
from vlasotile._trace.segments import cycles_of, innermost_segments

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def analysed(trace):
    parts = trace, innermost_segments(trace), cycles_of(trace)
    links = [(link.rank, link.name, link.begin, link.end) for link in critical_path(*parts)]
    return accounts_of(*parts), links


def between(name, begin, end, **place):
    return event(name, begin, end - begin, **place)


def test_a_halo_that_outlasts_the_interiors(tmp_path):
    events = [
        of
        for rank in (0, 1)
        for of in (
            between("merge_sums", 0, 1, rank=rank),
            between("reduce", 1, 10, rank=rank),
            between("solve_field", 10, 20, rank=rank),
            between("wait_receives", 20, 80, rank=rank),
            between("interior", 20, 50, rank=rank, thread=1),
            between("border", 84, 100, rank=rank, thread=1),
            *message(1 - rank, 20, rank, 80),
        )
    ]
    accounts, links = analysed(trace_of(tmp_path, events))
    shares = {"compute": 23, "halo_wait": 45, "reduction": 10, "field_solve": 10, "submission": 0}
    shares |= {"imbalance": 8, "other": 4}
    assert {name: 100 * of for name, of in accounts.shares.items()} == pytest.approx(shares)
    idle = shares | {"compute": 0, "reduction": 9.5, "field_solve": 5}
    assert {name: 100 * of for name, of in accounts.idle.items()} == pytest.approx(idle)
    assert vars(accounts.halo) == pytest.approx(
        {"microseconds": 60, "hidden": 0.25, "computing": 0.25}
    )
    assert vars(accounts.reduction) == {"microseconds": 9, "hidden": 0, "computing": 0}
    assert [link[1:] for link in links] == [
        ("merge_sums", 0, 1),
        ("reduce", 1, 10),
        ("solve_field", 10, 20),
        ("wait_receives", 20, 80),
        ("runtime", 80, 84),
        ("border", 84, 100),
    ]


def test_the_wait_for_a_late_sender_is_imbalance_and_the_path_follows_its_message(tmp_path):
    events = [
        between("advect", 0, 10),
        between("wait_receives", 10, 70),
        between("border", 70, 100),
        between("advect", 0, 59, rank=1),
        between("send", 59, 61, rank=1),
        between("border", 61, 100, rank=1),
        between("diagnostics", 100, 101),
        *message(1, 60, 0, 70),
    ]
    accounts, links = analysed(trace_of(tmp_path, events))
    assert links[:4] == [
        (1, "advect", 0, 59),
        (1, "send", 59, 60),
        (0, "message", 60, 70),
        (0, "border", 70, 100),
    ]
    assert accounts.shares["imbalance"] == pytest.approx(57 / 2 / 101)
    assert {rank: of.tolist() for rank, of in accounts.compute.items()} == {0: [40], 1: [98]}


def test_the_path_crosses_a_reduction_to_the_rank_that_came_last(tmp_path):
    events = [
        between("advect", 0, 10),
        between("merge_sums", 10, 11, step=2),
        between("reduce", 11, 60, step=2),
        between("advect", 60, 100, step=2),
        between("advect", 0, 49, rank=1),
        between("merge_sums", 49, 50, rank=1, step=2),
        between("reduce", 50, 60, rank=1, step=2),
        between("advect", 60, 70, rank=1, step=2),
    ]
    accounts, links = analysed(trace_of(tmp_path, events, last_step=2))
    assert links == [
        (1, "advect", 0, 49),
        (1, "merge_sums", 49, 50),
        (0, "reduce", 50, 60),
        (0, "advect", 60, 100),
    ]
    assert accounts.shares["reduction"] == pytest.approx(0.11)
    assert accounts.shares["imbalance"] == pytest.approx((39 + 30) / 2 / 100)


def test_a_starved_thread_waits_for_the_submission_less_the_tasks_within_it(tmp_path):
    events = [
        between("submit", 0, 90),
        between("advect", 10, 20),
        between("advect", 0, 30, thread=1),
        between("advect", 80, 100, thread=1),
    ]
    accounts, links = analysed(trace_of(tmp_path, events))
    assert accounts.shares["submission"] == pytest.approx((80 + 50) / 2 / 100)
    assert links[-2:] == [(0, "submit", 20, 80), (0, "advect", 80, 100)]


@pytest.mark.parametrize("variant", ["persistent", "task-last", "enclave-native"])
def test_a_real_trace_agrees_with_its_summary_on_a_late_halo(tmp_path, capsys, variant):
    network = launch.PROGRAM.parent / "bench/libslow_network.so"
    if not network.exists():
        pytest.skip("needs VLASOTILE_INSTALL")
    slow = {"VLASOTILE_NETWORK_LATENCY": 0.2, "VLASOTILE_NETWORK_DELAYS": "halo"}
    keys = [f"parallel.variant={variant}", "time.steps=3", "output.trace_steps=[1,3]"]
    options = {"ranks": 2, "threads": 2, "wrapper": ["env", f"LD_PRELOAD={network}"]}
    launch.run(launch.LANDAU, *keys, "-o", tmp_path, environment=slow, **options)
    summary, trace = launch.summary_of(tmp_path), read_trace(tmp_path)
    accounts, links = analysed(trace)
    # Lower bounds, which no busy machine breaks.
    assert accounts.shares["halo_wait"] * accounts.microseconds > 0.75 * 0.6e6
    assert summary["shares"]["halo_wait"] * summary["loop_seconds"] > 0.75 * 0.6
    assert min(trace.messages["arrived"] - trace.messages["sent"]) >= 0.2e6
    assert sum(accounts.shares.values()) == pytest.approx(1)
    assert sum(end - begin for *_, begin, end in links) == pytest.approx(accounts.microseconds)

    chart = tmp_path / "chart.pdf"
    assert main([str(tmp_path), str(tmp_path), "--trace", "--rank=1", f"--chart={chart}"]) == 0
    printed = capsys.readouterr().out
    assert printed.count(f"{variant}: 2 ranks, 4 threads in all, emulated; steps 1 to 3") == 2
    assert printed.count("    thread 1") == printed.count("critical path of step") == 2
    assert chart.read_bytes().startswith(b"%PDF")
