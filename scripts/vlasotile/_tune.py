"""The command vlasotile-tune, which scripts/tune runs."""

import argparse
import json
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

from vlasotile import _programs
from vlasotile._command import positive_count, run_command
from vlasotile._errors import InputError, RunError
from vlasotile._launch import cause_of_failure, run_to_end
from vlasotile._scaling.direct import BAD_INPUT, launch_words
from vlasotile._scaling.intervals import ratio_of
from vlasotile._scaling.machine import Machine, load_machine, this_machine
from vlasotile._scaling.point import STANDING_OVERRIDES, Layout
from vlasotile._scaling.scheduler import require_allocation
from vlasotile._scaling.study import case_values

#: The part of the time for the search. The rest tests what it has found, with new runs.
_SEARCH_PART = 0.6
#: A run's loop is to take this part of the time.
_RUN_PART = 1 / 120
_FEWEST_STEPS = 3
_MOST_LAYOUTS = 6
_SMALLEST_TILE_SIDE = 16


@dataclass(frozen=True)
class Choice:
    layout: Layout
    #: Empty where the case's own value holds.
    solver: str = ""
    tile: tuple[int, ...] = ()

    @property
    def overrides(self) -> list[str]:
        solver = [f"field.solver={self.solver}"] if self.solver else []
        return solver + (["parallel.tile=[{},{}]".format(*self.tile)] if self.tile else [])

    def __str__(self) -> str:
        return " ".join([f"{self.layout.ranks} x {self.layout.threads} threads", *self.overrides])


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="vlasotile-tune",
        description="Time the first steps of a case on several layouts of ranks and threads, tiles "
        "and field solvers, and print the command line to use. It writes no results.",
        epilog="Exit status: 0 done, 1 the case failed, 2 bad input, 130 interrupted.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("case", metavar="CASE.toml", type=Path)
    add("overrides", metavar="KEY=VALUE", nargs="*", help="for every run; these keys are not tuned")
    add("--seconds", metavar="S", type=positive_count, default=60, help="to spend; default: 60")
    add("--machine", metavar="PROFILE.toml", type=Path, help="use the allocation of this shell")
    add("--nodes", metavar="N", type=positive_count, default=1, help="with --machine; default: 1")
    add("--build", metavar="DIR", type=Path, help=_programs.HELP)
    options = parser.parse_intermixed_args(arguments)
    if options.nodes > 1 and not options.machine:
        parser.error("--nodes needs --machine")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    return run_command(lambda: _tune(options), "nothing is recommended")


def fixed_keys(options: argparse.Namespace) -> set[str]:
    return {word.partition("=")[0].strip() for word in options.overrides}


class Trials:
    """Runs the first steps of the case, and keeps the seconds of a step under each choice."""

    def __init__(self, options: argparse.Namespace, machine: Machine, folder: Path) -> None:
        self.machine, self._folder = machine, folder
        self._programs = _programs.programs_of_command(options.build)
        self._programs.require(_programs.SOLVER)
        self._case = [str(self._programs.solver.resolve()), str(options.case), *options.overrides]
        self._is_traced = (
            "output.trace_steps" in fixed_keys(options) | case_values(options.case).keys()
        )
        self._budget, self._start = float(options.seconds), time.monotonic()
        self._longest_run = 0.0
        self.steps = _FEWEST_STEPS
        self.times: dict[Choice, list[float]] = {}
        self.summaries: dict[Choice, dict[str, Any]] = {}

    def has_time(self, part: float, runs: int = 1) -> bool:
        return time.monotonic() - self._start + runs * self._longest_run < part * self._budget

    def forecast(self, layout: Layout) -> dict[str, Any]:
        """Return the dry run's summary, with the threads that the program itself would take."""
        words = self._launcher(layout, "OMP_THREAD_LIMIT")
        command = ["env", "-u", "OMP_NUM_THREADS", *words, *self._case, "--dry-run", "--json"]
        return dict(json.loads(self._succeed(command, None)))

    def run(self, choice: Choice) -> None:
        words = self._launcher(choice.layout)
        keys = [*STANDING_OVERRIDES, "output.fields_every=0", f"time.steps={self.steps}"]
        # No override turns a trace off, but its steps must lie within the run.
        keys += ["output.trace_steps=[1,1]"] * self._is_traced
        options = ["--quiet", "--overwrite", "--output", str(self._folder)]
        began = time.monotonic()
        # Until one run has ended, nothing tells how long one may take.
        timeout = 10 * self._longest_run + self._budget / 4 if self.summaries else None
        self._succeed([*words, *self._case, *choice.overrides, *keys, *options], timeout)
        self._longest_run = max(0.8 * self._longest_run, time.monotonic() - began)
        summary = self.summaries[choice] = json.loads((self._folder / "summary.json").read_text())
        self.times.setdefault(choice, []).append(summary["loop_seconds"] / self.steps)

    def command_line(self, choice: Choice) -> str:
        words = self._launcher(choice.layout, machine=replace(self.machine, setup=""))
        return shlex.join([*words, *self._case, *choice.overrides])

    def _launcher(
        self,
        layout: Layout,
        thread_variable: str = "OMP_NUM_THREADS",
        machine: Machine | None = None,
    ) -> list[str]:
        """Return all that comes before the program. Not every launcher passes variables on."""
        words, variables = launch_words(machine or self.machine, layout, self._programs.mpiexec)
        variables.pop("OMP_NUM_THREADS", None)
        variables = self.machine.environment | variables | {thread_variable: str(layout.threads)}
        return [*words, "env", *(f"{name}={value}" for name, value in variables.items())]

    @staticmethod
    def _succeed(command: list[str], timeout: float | None) -> str:
        done = run_to_end(command, {}, timeout)
        if done.returncode != 0:
            error = InputError if done.returncode == BAD_INPUT else RunError
            raise error(cause_of_failure(done.stderr) or f"exit status {done.returncode}")
        return done.stdout


def _tune(options: argparse.Namespace) -> int:
    machine = load_machine(options.machine) if options.machine else this_machine()
    if machine.is_cluster:
        require_allocation(machine, options.nodes, "--nodes")
    # A cluster's nodes share the working directory, but not /tmp.
    parent = Path() if machine.is_cluster else None
    with tempfile.TemporaryDirectory(prefix="vlasotile-tune-", dir=parent) as folder:
        trials = Trials(options, machine, Path(folder))
        default, steps = _calibrate(trials, options)
        finalists = _search(trials, default, fixed_keys(options))
        trials.times.clear()
        while len(finalists) > 1 and trials.has_time(1, len(finalists)):
            for choice in finalists[:: -1 if len(trials.times.get(default, [])) % 2 else 1]:
                trials.run(choice)
    _recommend(trials, finalists, steps)
    return 0


def _calibrate(trials: Trials, options: argparse.Namespace) -> tuple[Choice, int]:
    """Set the steps of a run. Return what a user gets without tuning, and the case's steps."""
    ranks, cores = trials.machine.ranks_per_node, trials.machine.cores_per_node
    layout = Layout(options.nodes, ranks, max(1, cores // ranks), 1)
    forecast = trials.forecast(layout)
    if forecast["steps"] == 0:
        raise InputError(f"{options.case} takes no step, so there is nothing to time")
    default = Choice(replace(layout, threads=forecast["threads"]))
    wanted = _RUN_PART * options.seconds
    trials.steps = min(_FEWEST_STEPS, forecast["steps"])
    while True:
        trials.run(default)
        steps = min(forecast["steps"], round(wanted / trials.times[default][-1]))
        if steps < 2 * trials.steps:
            return default, forecast["steps"]
        trials.steps = steps
        trials.times.clear()


def _search(trials: Trials, default: Choice, fixed: set[str]) -> list[Choice]:
    """Improve one thing at a time. Return the best choice after each, the default first."""
    path = [default]

    def best_of(choices: list[Choice]) -> Choice:
        """Two runs each, if there is time, since the faster is the less disturbed."""
        for choice in 2 * choices:
            runs = trials.times.setdefault(choice, [])
            if len(runs) < 2 and trials.has_time(_SEARCH_PART):
                try:
                    trials.run(choice)
                    print(f"{1e3 * runs[-1]:10.4g} ms a step  {choice}", file=sys.stderr)
                except (InputError, RunError) as error:
                    print(f"    left out: {choice}: {error}", file=sys.stderr)
                    runs += 2 * [float("inf")]
        return min(choices, key=lambda choice: min(trials.times[choice], default=float("inf")))

    layouts = _layouts(default.layout, trials.machine.cores_per_node)
    path.append(best_of([default, *(Choice(layout) for layout in layouts)]))
    if "field.solver" not in fixed:
        other = "spectral" if trials.summaries[default]["field_solver"] == "local" else "local"
        path.append(best_of([path[-1], replace(path[-1], solver=other)]))
    best = path[-1]
    while "parallel.tile" not in fixed:
        tiles = _tiles_around(*trials.summaries[best]["tile"])
        if (better := best_of([best, *(replace(best, tile=tile) for tile in tiles)])) == best:
            break
        best = better
    return list(dict.fromkeys([*path, best]))


def _layouts(default: Layout, cores: int) -> Iterator[Layout]:
    """Ways to fill a node, and then more or fewer threads, since a small grid may need few."""
    counts = [ranks for ranks in range(1, cores + 1) if cores % ranks == 0]
    if len(counts) > _MOST_LAYOUTS:
        counts = [*counts[: _MOST_LAYOUTS - 1], cores]
    shapes = [(ranks, cores // ranks) for ranks in counts]
    shapes += [(default.ranks_per_node, n) for n in (default.threads // 2, 2 * default.threads)]
    for ranks, threads in dict.fromkeys(shapes):
        if 1 <= ranks * threads <= cores:
            yield replace(default, ranks_per_node=ranks, threads=threads)


def _tiles_around(width: int, height: int) -> list[tuple[int, int]]:
    tiles = [(2 * width, height), (width // 2, height), (width, 2 * height), (width, height // 2)]
    return [tile for tile in tiles if min(tile) >= _SMALLEST_TILE_SIDE]


def _recommend(trials: Trials, finalists: list[Choice], steps: int) -> None:
    """Take the choice with the fewest changes that no other beats beyond the noise."""
    default, times = finalists[0], trials.times
    chosen = default
    for choice in finalists[1:] if times else []:
        ratio = ratio_of(times[choice], times[default])
        print(f"{choice}: {ratio:.2f} of the default's time, in {len(times[choice])} runs")
        if ratio.side < 0 and (
            chosen == default or ratio_of(times[choice], times[chosen]).side < 0
        ):
            chosen = choice
    if len(times.get(default, [])) < 2 and not trials.has_time(_SEARCH_PART):
        print("There was no time to try and test everything; give more with --seconds.")
    if chosen == default:
        print(f"Nothing was faster than the default, {default}, beyond the noise.")
    if chosen.solver:
        print("The two field solvers agree to the error of the grid; a restart keeps its solver.")
    if trials.summaries[chosen]["tile"][1] != trials.summaries[default]["tile"][1]:
        print("Another tile height changes the last bits of the results.")
    seconds = median(times.get(chosen) or [trials.summaries[chosen]["loop_seconds"] / trials.steps])
    print(f"The {steps} steps should take about {steps * seconds:.3g} s, without output:\n")
    print(f"    {trials.command_line(chosen)}")


if __name__ == "__main__":
    sys.exit(main())
