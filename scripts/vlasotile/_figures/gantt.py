"""A trace as a Gantt chart: a row for each thread, and a colour for each kind of work."""

import itertools
import math
import os
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch
from numpy.typing import NDArray

from vlasotile._errors import NothingToPlotError
from vlasotile._figures.layout import save_picture, set_heading
from vlasotile._read.trace import Trace, pending_tasks, read_trace, step_starts

# The hues are those of figure 1 in Richard, Latu and Bigot (2018), where it has the activity.
COLOURS = {
    "advect": "#f08878",
    "interior": "#c62828",
    "border": "#2e9e4b",
    "pack": "#8458c8",
    "copy": "#8a5a3c",
    "post_receives": "#ffc9a0",
    "send": "#ff8a00",
    "poll": "#9a9a20",
    "wait_receives": "#ffe433",
    "wait_sends": "#3a7be0",
    "merge_sums": "#a8ecf0",
    "reduce": "#22d3e0",
    "share_charge": "#0b6f8a",
    "evaluate_drive": "#9c1f80",
    "find_charge": "#d878d0",
    "solve_field": "#f030c8",
    "prepare_advection": "#f8a8e8",
    "diagnostics": "#14208c",
    "first_traversal": "#b4b4b4",
    "second_traversal": "#969696",
    "submit": "#202020",
}
UNKNOWN_COLOUR = "#00695c"
IDLE_COLOUR = "#cccccc"
UNTRACED_COLOUR = "#ffffff"
# As indices, these two pick from the end of the palette.
IDLE, UNTRACED = -2, -1

WIDTH_INCHES = 11
LEGEND_INCHES = 0.55
PENDING_INCHES = 0.9
DOTS_PER_INCH = 120
# More than the pixels across the chart.
SAMPLES = 2048
MOST_ROW_LABELS = 32
MOST_STEP_LABELS = 10
# More lines than this would hide the work between them.
MOST_STEP_LINES = 40


def plot_trace(folder: str | os.PathLike[str]) -> Path:
    """Write trace.png, a Gantt chart of trace.json, into the output folder of a run.

    Returns its path. Raises ResultsError if the folder holds no trace that can be read, and
    OSError if the picture cannot be written.
    """
    trace = read_trace(Path(folder))
    if trace is None:
        raise NothingToPlotError(f"{folder} holds no trace.json; run with output.trace_steps set")
    return save_picture(gantt_figure(trace), Path(folder) / "trace.png", DOTS_PER_INCH)


def gantt_figure(trace: Trace) -> Figure:
    """Return the chart, with time in milliseconds."""
    start = trace.events["begin"].min()
    end = (trace.events["begin"] + trace.events["duration"]).max()
    times = start + (np.arange(SAMPLES) + 0.5) * (end - start) / SAMPLES
    rows = len(trace.threads)
    figure, axes = _lay_out(rows, times, pending_tasks(trace, times))
    colours = [COLOURS.get(name, UNKNOWN_COLOUR) for name in trace.activities]
    colours += [IDLE_COLOUR, UNTRACED_COLOUR]
    palette = np.round(255 * to_rgba_array(colours)).astype(np.uint8)
    axes.imshow(
        palette[activities_at(trace, times)],
        extent=(start / 1e3, end / 1e3, rows, 0),
        aspect="auto",
        interpolation="nearest",
    )
    axes.autoscale(False)

    _mark_rows(axes, trace)
    _mark_steps(axes, trace)
    _add_legend(figure, trace)
    ranks = len(_rows_of_ranks(trace))
    title = f"{trace.variant}: {_counted(ranks, 'rank')}, {_counted(rows, 'thread')} in all"
    set_heading(figure, title)
    return figure


def _lay_out(
    rows: int, times: NDArray[np.float64], pending: NDArray[np.int64] | None
) -> tuple[Figure, Axes]:
    """Return the figure and the axes for the chart, with any pending tasks drawn below them."""
    inches = [float(np.clip(rows * np.clip(8 / rows, 0.025, 0.45), 0.6, 30))]
    if pending is not None:
        inches.append(PENDING_INCHES)
    height = 1.1 + sum(inches) + LEGEND_INCHES
    above_legend = (0, LEGEND_INCHES / height, 1, 1 - LEGEND_INCHES / height)
    layout = ConstrainedLayoutEngine(rect=above_legend)
    figure = Figure(figsize=(WIDTH_INCHES, height), layout=layout)
    panels = figure.subplots(len(inches), sharex=True, squeeze=False, height_ratios=inches)[:, 0]
    if pending is not None:
        panels[1].fill_between(times / 1e3, pending, step="mid", color=COLOURS["submit"], lw=0)
        panels[1].set(ylabel="pending\ntiles", ylim=(0, None))
    panels[-1].set_xlabel("time (ms)")
    return figure, panels[0]


def activities_at(trace: Trace, times: NDArray[np.float64]) -> NDArray[np.int16]:
    """Return each thread's innermost activity, IDLE or UNTRACED at each of the ascending times.

    Sampling keeps an activity's share of a row true however short its events are. A rectangle for
    each event would round it up to a pixel, and so paint over the idle time.
    """
    events = trace.events
    first = np.searchsorted(times, events["begin"])
    end = np.searchsorted(times, events["begin"] + events["duration"])
    seen = first < end
    row_of = {thread: row for row, thread in enumerate(trace.threads)}
    samples = np.full((len(row_of), len(times)), UNTRACED, dtype=np.int16)
    # Outside its traced steps a rank is not idle, but at work on others.
    for rank, rows in _rows_of_ranks(trace).items():
        own = events["rank"] == rank
        if own.any():
            samples[rows.start : rows.stop, first[own].min() : end[own].max()] = IDLE
    for (rank, thread, activity), left, right in zip(
        events[["rank", "thread", "activity"]][seen].tolist(), first[seen], end[seen], strict=True
    ):
        samples[row_of[rank, thread], left:right] = activity
    return samples


def _rows_of_ranks(trace: Trace) -> dict[int, range]:
    rows: dict[int, range] = {}
    first = 0
    for rank, threads in itertools.groupby(trace.threads, key=lambda thread: thread[0]):
        rows[rank] = range(first, first + len(list(threads)))
        first = rows[rank].stop
    return rows


def _mark_rows(axes: Axes, trace: Trace) -> None:
    """Label and part the threads if there is room, and otherwise the ranks."""
    ranks = _rows_of_ranks(trace)
    count = len(trace.threads)
    if count <= MOST_ROW_LABELS or len(ranks) == 1:
        labels = [
            (row + 0.5, f"rank {rank}, thread {thread}")
            for rank, rows in ranks.items()
            for thread, row in enumerate(rows)
        ]
    else:
        labels = [((rows.start + rows.stop) / 2, f"rank {rank}") for rank, rows in ranks.items()]
    places, texts = zip(*labels[:: math.ceil(len(labels) / MOST_ROW_LABELS)], strict=True)
    axes.set_yticks(places, texts)
    axes.tick_params(axis="y", length=0)

    roomy = count <= 4 * MOST_ROW_LABELS
    if roomy:
        axes.hlines(range(1, count), *axes.get_xlim(), colors="white", linewidth=0.6)
    if roomy or count >= 4 * len(ranks):
        borders = [rows.start for rows in ranks.values()][1:]
        width = 3 if count <= MOST_ROW_LABELS else 1.5
        axes.hlines(borders, *axes.get_xlim(), colors="white", linewidth=width)


def _mark_steps(axes: Axes, trace: Trace) -> None:
    """Draw a line where each rank begins a step, and number those of the top rank."""
    ranks = _rows_of_ranks(trace)
    starts = {rank: step_starts(trace, rank) for rank in ranks}
    marked = trace.steps[:: math.ceil(len(trace.steps) / MOST_STEP_LINES)]
    lines = [
        (time / 1e3, rows.start, rows.stop)
        for rank, rows in ranks.items()
        for step, time in starts[rank].items()
        if step in marked
    ]
    times, tops, bottoms = np.reshape(lines, (-1, 3)).T
    axes.vlines(times, tops, bottoms, colors="black", linewidth=1, linestyles="dashed")

    free_from, right = axes.get_xlim()
    label_width = (right - free_from) / MOST_STEP_LABELS
    labels: dict[float, str] = {}
    for step, time in starts[min(ranks)].items():
        if step in marked and time / 1e3 >= free_from:
            labels[time / 1e3] = f"step {step}"
            free_from = time / 1e3 + label_width
    axes.secondary_xaxis("top").set_xticks(list(labels), list(labels.values()), ha="left")


def _add_legend(figure: Figure, trace: Trace) -> None:
    colours = {name: colour for name, colour in COLOURS.items() if name in trace.activities}
    colours |= {name: UNKNOWN_COLOUR for name in trace.activities if name not in COLOURS}
    colours["idle"] = IDLE_COLOUR
    patches = [Patch(facecolor=colour, label=name) for name, colour in colours.items()]
    columns = math.ceil(len(patches) / 2)
    figure.legend(handles=patches, loc="lower center", ncols=columns, frameon=False)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
