"""A trace as a Gantt chart: a row for each thread, and a colour for each kind of work."""

import itertools
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch
from numpy.typing import NDArray

from vlasotile._errors import ResultsError
from vlasotile._figures.layout import NotebookFigure, save_picture, set_heading
from vlasotile._read.trace import Trace, ends_of, pending_tasks, require_trace, step_starts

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


@dataclass(frozen=True)
class View:
    """The part of a trace that a chart shows. Times are in microseconds."""

    trace: Trace
    title: str
    start: float
    end: float


def plot_trace(
    folder: str | os.PathLike[str],
    *others: str | os.PathLike[str],
    rank: int | None = None,
    step: int | None = None,
    window: tuple[float, float] | None = None,
    path: str | os.PathLike[str] | None = None,
) -> Path:
    """Write a Gantt chart of the trace.json of one run, or of several on one axis of time.

    It may show one `rank`, one `step`, and a `window` in milliseconds from the start of that step
    or of the trace. Returns its `path`, by default trace.png in the first folder. Raises
    ResultsError if a folder holds no such trace, and OSError if the picture cannot be written.
    """
    figure = trace_figure(Path(folder), others=others, rank=rank, step=step, window=window)
    return save_picture(figure, Path(path or Path(folder, "trace.png")), DOTS_PER_INCH)


def trace_figure(
    folder: Path,
    *,
    others: Sequence[str | os.PathLike[str]] = (),
    rank: int | None = None,
    step: int | None = None,
    window: tuple[float, float] | None = None,
) -> Figure:
    traces = (require_trace(Path(of)) for of in (folder, *others))
    return gantt_figure(*(view_of(trace, rank, step, window) for trace in traces))


def save_gantt(views: Sequence[View], path: Path) -> Path:
    return save_picture(gantt_figure(*views), path, DOTS_PER_INCH)


def view_of(
    trace: Trace,
    rank: int | None = None,
    step: int | None = None,
    window: tuple[float, float] | None = None,
) -> View:
    title = trace.title
    if rank is not None:
        if rank not in trace.ranks:
            raise ResultsError(f"{title}, has no rank {rank}; the last is {trace.ranks[-1]}")
        trace, title = trace.of_rank(rank), f"{title}; rank {rank}"
    events = trace.events.copy()
    start, end = events["begin"].min(), ends_of(events).max()
    if step is not None:
        starts = {of: step_starts(trace, of) for of in trace.ranks}
        if not (firsts := [of[step] for of in starts.values() if step in of]):
            traced = f"{trace.steps[0]} to {trace.steps[-1]}"
            raise ResultsError(f"{title}, has no step {step}; its steps are {traced}")
        events["begin"] -= min(firsts)
        start, end = (
            0,
            max(of.get(step + 1, trace.end_of(at)) for at, of in starts.items()) - min(firsts),
        )
    if window:
        if not (
            window[0] < window[1] < math.inf and 1e3 * window[0] < end and start < 1e3 * window[1]
        ):
            span = f"{start / 1e3:.4g} to {end / 1e3:.4g} ms"
            raise ResultsError(f"{title}, lasts from {span}; give an ascending window within that")
        start, end = max(start, 1e3 * window[0]), min(end, 1e3 * window[1])
    return View(replace(trace, events=events), title, start, end)


def gantt_figure(*views: View) -> Figure:
    """Return the charts one below the other, with time in milliseconds."""
    start, end = min(view.start for view in views), max(view.end for view in views)
    times = start + (np.arange(SAMPLES) + 0.5) * (end - start) / SAMPLES
    pending = pending_tasks(views[0].trace, times) if len(views) == 1 else None
    figure, panels = _lay_out([len(view.trace.threads) for view in views], times, pending)
    for axes, view in zip(panels, views, strict=True):
        trace = view.trace
        colours = [COLOURS.get(name, UNKNOWN_COLOUR) for name in trace.activities]
        colours += [IDLE_COLOUR, UNTRACED_COLOUR]
        palette = np.round(255 * to_rgba_array(colours)).astype(np.uint8)
        samples = activities_at(trace, times)
        samples[:, times > view.end] = UNTRACED
        extent = (start / 1e3, end / 1e3, len(trace.threads), 0)
        axes.imshow(palette[samples], extent=extent, aspect="auto", interpolation="nearest")
        axes.autoscale(False)
        _mark_rows(axes, trace, "medium" if len(views) == 1 else "x-small")
        _mark_steps(axes, view)
        if len(views) > 1:
            axes.set_title(view.title, loc="left", fontweight="bold", parse_math=False)
    _add_legend(figure, {name for view in views for name in view.trace.activities})
    if len(views) == 1:
        set_heading(figure, views[0].title)
    return figure


def _lay_out(
    rows: list[int], times: NDArray[np.float64], pending: NDArray[np.int64] | None
) -> tuple[Figure, list[Axes]]:
    """Return the figure and the axes for each chart, with any pending tasks drawn below them."""
    room = 8 if len(rows) == 1 else 2.4
    inches = [float(np.clip(n * np.clip(room / n, 0.025, 0.45), 0.6, 30)) for n in rows]
    if pending is not None:
        inches.append(PENDING_INCHES)
    height = 0.5 + 0.6 * len(rows) + sum(inches) + LEGEND_INCHES
    above_legend = (0, LEGEND_INCHES / height, 1, 1 - LEGEND_INCHES / height)
    layout = ConstrainedLayoutEngine(rect=above_legend)
    figure = NotebookFigure(figsize=(WIDTH_INCHES, height), layout=layout)
    panels = figure.subplots(len(inches), sharex=True, squeeze=False, height_ratios=inches)[:, 0]
    if pending is not None:
        panels[-1].fill_between(times / 1e3, pending, step="mid", color=COLOURS["submit"], lw=0)
        panels[-1].set(ylabel="pending\ntiles", ylim=(0, None))
    panels[-1].set_xlabel("time (ms)")
    return figure, list(panels[: len(rows)])


def activities_at(trace: Trace, times: NDArray[np.float64]) -> NDArray[np.int16]:
    """Return each thread's innermost activity, IDLE or UNTRACED at each of the ascending times.

    Sampling keeps an activity's share of a row true however short its events are. A rectangle for
    each event would round it up to a pixel, and so paint over the idle time.
    """
    events = trace.events
    first = np.searchsorted(times, events["begin"])
    end = np.searchsorted(times, ends_of(events))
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


def _mark_rows(axes: Axes, trace: Trace, font_size: str) -> None:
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
    axes.set_yticks(places, texts, fontsize=font_size)
    axes.tick_params(axis="y", length=0)

    roomy = count <= 4 * MOST_ROW_LABELS
    if roomy:
        axes.hlines(range(1, count), *axes.get_xlim(), colors="white", linewidth=0.6)
    if roomy or count >= 4 * len(ranks):
        borders = [rows.start for rows in ranks.values()][1:]
        width = 3 if count <= MOST_ROW_LABELS else 1.5
        axes.hlines(borders, *axes.get_xlim(), colors="white", linewidth=width)


def _mark_steps(axes: Axes, view: View) -> None:
    """Draw a line where each rank begins a step, and number those of the top rank."""
    trace = view.trace
    ranks = _rows_of_ranks(trace)
    starts = {
        rank: {
            step: t for step, t in step_starts(trace, rank).items() if view.start <= t < view.end
        }
        for rank in ranks
    }
    steps = sorted({step for of_rank in starts.values() for step in of_rank})
    marked = steps[:: math.ceil(len(steps) / MOST_STEP_LINES) or 1]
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


def _add_legend(figure: Figure, activities: set[str]) -> None:
    colours = {name: colour for name, colour in COLOURS.items() if name in activities}
    colours |= dict.fromkeys(sorted(activities - COLOURS.keys()), UNKNOWN_COLOUR)
    colours["idle"] = IDLE_COLOUR
    patches = [Patch(facecolor=colour, label=name) for name, colour in colours.items()]
    columns = math.ceil(len(patches) / 2)
    size = "medium" if columns <= 7 else "x-small"
    figure.legend(handles=patches, loc="lower center", ncols=columns, frameon=False, fontsize=size)
