"""The Gantt chart of a trace, and the command that writes it."""

import launch
import numpy as np
import pytest
from made_up_traces import PHASES, event, trace_of, trace_text
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from vlasotile import ResultsError, plot_trace
from vlasotile._figures.gantt import COLOURS, IDLE_COLOUR, UNKNOWN_COLOUR, gantt_figure, view_of
from vlasotile._plot_command import main
from vlasotile._read.trace import pending_tasks, read_trace, step_starts

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

TRACED = "output.trace_steps=[2,4]"


def pixel_reader(figure, folder, panel=0):
    """Return a function from milliseconds and a row to the colours in the saved picture."""
    figure.savefig(folder / "chart.png", dpi=figure.dpi)
    picture = imread(folder / "chart.png")[::-1, :, :3]

    def colours_at(times, row):
        x, y = figure.axes[panel].transData.transform([(time, row + 0.5) for time in times]).T
        return picture[y.astype(int), x.astype(int)]

    return colours_at


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_a_traced_run_gets_both_pictures_and_overwriting_removes_them(run_landau, capsys):
    folder = run_landau(TRACED, threads=2)
    assert main([str(folder)]) == 0
    pictures = [folder / "overview.png", folder / "trace.png"]
    assert capsys.readouterr() == ("".join(f"wrote {path}\n" for path in pictures), "")
    assert imread(pictures[1]).std() > 0.1
    trace = read_trace(folder)
    assert (len(trace.threads), list(step_starts(trace, 0))) == (2, [2, 3, 4])
    launch.run(launch.LANDAU, "time.steps=1", "-o", folder, "--overwrite")
    assert not [*folder.glob("*.png"), *folder.glob("trace.*")]


def test_a_run_that_wrote_only_a_trace_gets_only_its_chart(run_landau, capsys):
    folder = run_landau(TRACED, "output.snapshot_every=0", "output.diagnostics_every=0")
    assert main([str(folder)]) == 0
    assert capsys.readouterr() == (f"wrote {folder / 'trace.png'}\n", "")


def test_damaged_diagnostics_are_reported_and_the_chart_is_still_written(tmp_path, capsys):
    trace_of(tmp_path, [event("advect", 0, 1)])
    (tmp_path / "diagnostics.csv").write_text("time\nnoon\n")
    assert main([str(tmp_path)]) == 2
    assert "diagnostics.csv" in capsys.readouterr().err
    assert (tmp_path / "trace.png").exists()


def test_each_activity_of_the_program_has_a_colour_of_its_own():
    assert set(COLOURS) == set(PHASES)
    assert len({*COLOURS.values(), IDLE_COLOUR, UNKNOWN_COLOUR}) == len(COLOURS) + 2


def test_nested_work_covers_its_parent_and_gaps_are_grey_where_a_rank_is_traced(tmp_path):
    events = [
        event("novel", 7000, 3000, rank=1),
        event("pack", 0, 2000),
        event("border", 3000, 1000),
        event("submit", 0, 6000),
        {"ph": "M", "name": "thread_name", "pid": 0, "tid": 1, "args": {"name": "thread 1"}},
    ]
    figure = gantt_figure(view_of(trace_of(tmp_path, events)))
    colours_at = pixel_reader(figure, tmp_path)
    rows = [
        [*(COLOURS[name] for name in ["pack", "submit", "border", "submit"]), "white"],
        [IDLE_COLOUR] * 4 + ["white"],
        ["white"] * 4 + [UNKNOWN_COLOUR],
    ]
    for row, colours in enumerate(rows):
        expected = np.array([to_rgb(colour) for colour in colours])
        assert colours_at([1, 2.5, 3.5, 5, 8], row) == pytest.approx(expected)
    labels = ["rank 0, thread 0", "rank 0, thread 1", "rank 1, thread 0"]
    assert texts(figure.axes[0].get_yticklabels()) == labels
    assert texts(figure.legends[0].texts) == ["border", "pack", "submit", "novel", "idle"]


def test_a_step_begins_at_its_first_reduction_though_its_messages_leave_earlier(tmp_path):
    events = [
        event("advect", 0, 1000),
        event("send", 1000, 1000, step=2),
        event("reduce", 3000, 1000, step=2),
        event("reduce", 5000, 1000, step=2, stage=1),
        event("send", 6000, 1000, step=3),
        event("reduce", 2000, 2000, step=2, rank=1),
    ]
    (axes,) = gantt_figure(view_of(trace_of(tmp_path, events, last_step=2))).axes
    lines = [segment.tolist() for segment in axes.collections[-1].get_segments()]
    assert lines == [[[0, 0], [0, 1]], [[3, 0], [3, 1]], [[2, 1], [2, 2]]]
    assert texts(axes.child_axes[0].get_xticklabels()) == ["step 1", "step 2"]


def test_a_step_that_follows_closely_gets_a_line_but_no_label(tmp_path):
    events = [event("reduce", begin, 1, step=step) for step, begin in enumerate([0, 1, 50, 90], 1)]
    (axes,) = gantt_figure(view_of(trace_of(tmp_path, events, last_step=4))).axes
    assert len(axes.collections[-1].get_segments()) == 4
    assert texts(axes.child_axes[0].get_xticklabels()) == ["step 1", "step 3", "step 4"]


def test_a_large_trace_keeps_its_labels_apart_and_its_idle_share(tmp_path):
    # 128,000 events, each far narrower than a pixel, that fill a quarter of the time.
    begins = 10 * np.arange(1600) + np.random.default_rng(1).uniform(0, 7.5, (80, 1600))
    events = [
        event("interior", begin, 2.5, rank=row // 2, thread=row % 2)
        for row in range(80)
        for begin in begins[row].tolist()
    ]
    figure = gantt_figure(view_of(trace_of(tmp_path, events)))
    colours_at = pixel_reader(figure, tmp_path)
    seen = np.concatenate([colours_at(np.linspace(0.1, 15.9, 500), row) for row in range(80)])
    for colour, share in [(COLOURS["interior"], 0.25), (IDLE_COLOUR, 0.75)]:
        painted = np.isclose(seen, to_rgb(colour)).all(axis=1)
        assert painted.mean() == pytest.approx(share, abs=0.02)
    labels = figure.axes[0].get_yticklabels()
    assert texts(labels) == [f"rank {rank}" for rank in range(0, 40, 2)]
    boxes = [label.get_window_extent() for label in labels]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


DAMAGED = {
    "cut short": (trace_text([event("advect", 0, 1)])[:-9], "cannot read"),
    "another program's": ('{"traceEvents": []}', "lacks 'otherData'"),
    "a list": ("[]", "cannot read"),
    "empty": (trace_text([]), "no work"),
    "a word for a time": (trace_text([event("advect", "noon", 1)]), "cannot read"),
    "no time": (trace_text([event("advect", None, 1)]), "not finite"),
    "backwards": (trace_text([event("advect", 0, -1)]), "backwards"),
    "no step": (trace_text([event("advect", 0, 1)], last_step=0), "last_step"),
}


@pytest.mark.parametrize("fault", DAMAGED)
def test_a_damaged_trace_gives_one_message_and_status_2(tmp_path, capsys, fault):
    text, cause = DAMAGED[fault]
    (tmp_path / "trace.json").write_text(text)
    assert main([str(tmp_path)]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert str(tmp_path / "trace.json") in message
    assert cause in message


def test_the_function_says_how_to_get_a_trace(landau):
    with pytest.raises(ResultsError, match=r"output\.trace_steps"):
        plot_trace(landau)


def test_a_tile_is_pending_from_its_submission_to_its_start(tmp_path):
    events = [event("submit", 10 * tile, 1, tile=tile) for tile in (0, 1)]
    events += [event("advect", 30, 5, thread=1, tile=0), event("border", 50, 5, tile=1)]
    events += [event("advect", 20, 5, tile=2), event("advect", 2, 5, rank=1, tile=0)]
    trace = trace_of(tmp_path, events)
    assert pending_tasks(trace, np.array([5.0, 25, 40, 60])).tolist() == [1, 2, 1, 0]
    assert "pending" in gantt_figure(view_of(trace)).axes[1].get_ylabel()


def two_steps(folder, second_step, work):
    """Two ranks, whose second step begins at that time and ends at 9 ms."""
    folder.mkdir()
    events = [
        of
        for rank, name in enumerate(["pack", work])
        for step, begin, end in [(1, 0, second_step), (2, second_step, 9000)]
        for of in (
            event("reduce", begin, 1000, rank=rank, step=step),
            event(name, begin + 1000, end - begin - 1000, rank=rank, step=step),
        )
    ]
    return trace_of(folder, events, last_step=2)


def test_one_rank_and_step_of_several_traces_share_an_axis_from_the_steps_start(tmp_path):
    traces = two_steps(tmp_path / "a", 3000, "advect"), two_steps(tmp_path / "b", 5000, "border")
    figure = gantt_figure(*(view_of(trace, rank=1, step=2) for trace in traces))
    assert [axes.get_xlim() for axes in figure.axes] == [(0, 6), (0, 6)]
    rows = [["reduce", "advect", "advect"], ["reduce", "border", None]]
    for panel, names in enumerate(rows):
        expected = np.array([to_rgb(COLOURS.get(name, "white")) for name in names])
        assert pixel_reader(figure, tmp_path, panel)([0.5, 3, 5], 0) == pytest.approx(expected)
        assert texts(figure.axes[panel].get_yticklabels()) == ["rank 1, thread 0"]


def test_a_window_counts_from_the_start_of_the_step_or_else_of_the_trace(tmp_path):
    trace = two_steps(tmp_path / "a", 3000, "advect")
    for step, name in [(None, "reduce"), (2, "advect")]:
        figure = gantt_figure(view_of(trace, 1, step, (3.2, 3.8)))
        assert figure.axes[0].get_xlim() == (3.2, 3.8)
        assert pixel_reader(figure, tmp_path)([3.5], 0)[0] == pytest.approx(to_rgb(COLOURS[name]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--rank", "2"], "has no rank 2; the last is 1"),
        (["--step", "3"], "its steps are 1 to 2"),
        (["--window", "10", "11"], "lasts from 0 to 9 ms"),
        (["--window", "2", "1"], "ascending"),
        (["--window", "nan", "1"], "ascending"),
    ],
)
def test_a_part_that_the_trace_lacks_is_refused(tmp_path, capsys, options, cause):
    two_steps(tmp_path / "a", 3000, "advect")
    assert main([str(tmp_path / "a"), "--trace", *options]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "a/trace.png").exists()
