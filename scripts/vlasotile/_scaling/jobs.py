"""Writes a cluster's jobs: one for each node count, so that its rows share their nodes."""

import math
import re
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path

from vlasotile._scaling.folder import EXIT_STATUS, LOG, RUNS, rank_command
from vlasotile._scaling.machine import Machine, filled_in
from vlasotile._scaling.point import Layout, Run
from vlasotile._scaling.study import Study

#: So many failures in a row have a common cause, and the rest of the allocation would be wasted.
FAILURES_THAT_END_A_JOB = 3
_GRACE_SECONDS = 30

# The test for an exit status lets a requeued job go on where it was stopped.
_RUN_FUNCTION = f"""\
failed=0 in_a_row=0
run() {{
  local place={RUNS}/$1 status=0
  shift
  if [[ -s $place/{EXIT_STATUS} ]]; then return; fi
  mkdir -p "$place"
  timeout --kill-after={_GRACE_SECONDS} "$seconds" "$@" </dev/null >"$place/{LOG}" 2>&1 || status=$?
  echo "$status" >"$place/{EXIT_STATUS}"
  if ((status == 0)); then in_a_row=0 && return; fi
  failed=1 in_a_row=$((in_a_row + 1))
  echo "exit status $status; see $place/{LOG}" >&2
  if ((in_a_row < {FAILURES_THAT_END_A_JOB})); then return; fi
  echo "$in_a_row runs in a row have failed, so the job ends" >&2
  exit 1
}}"""


@dataclass(frozen=True)
class Job:
    study: Study
    runs: list[Run]

    @property
    def nodes(self) -> int:
        return self.runs[0].point.layout.nodes

    @property
    def name(self) -> str:
        return f"nodes-{self.nodes}"

    @property
    def ranks_per_node(self) -> int:
        return max(run.point.layout.ranks_per_node for run in self.runs)

    @property
    def minutes(self) -> int:
        """The time limit: enough for every run to reach its time-out."""
        seconds = len(self.runs) * self.study.timeout_seconds(self.nodes) + _GRACE_SECONDS
        return math.ceil(seconds / 60)

    @property
    def node_hours(self) -> float:
        """What the job asks for, under any time limit that the profile sets."""
        limits = [option[7:] for option in self.study.machine.sbatch if option[:7] == "--time="]
        minutes = _slurm_minutes(limits[-1]) if limits else None
        return self.nodes * (minutes or self.minutes) / 60

    def script(self, folder: Path) -> str:
        machine = self.study.machine
        options = [
            f"--job-name=vlasotile-{self.name}",
            f"--nodes={self.nodes}",
            f"--ntasks-per-node={self.ranks_per_node}",
            "--exclusive",
            f"--time={self.minutes}",
            f"--output={self.name}.%j.log",
            *machine.sbatch,
        ]
        commands = (
            [
                "run",
                run.name,
                *launcher_of(machine, run.point.started),
                *rank_command(self.study, run),
            ]
            for run in self.runs
        )
        lines = [
            "#!/bin/bash -l",
            *(
                [f"# {shlex.join(self.submit_command)}"]
                if machine.submit
                else map(_directive, options)
            ),
            "set -e",
            machine.setup,
            f"cd -- {shlex.quote(str(folder.resolve()))}",
            f"seconds={self.study.timeout_seconds(self.nodes):g}",
            _RUN_FUNCTION,
            *map(shlex.join, commands),
            'exit "$failed"',
        ]
        return "\n".join(lines) + "\n"

    @property
    def submit_command(self) -> list[str]:
        """To be given in the folder of the script."""
        values = {
            "job": self.name,
            "nodes": self.nodes,
            "ranks_per_node": self.ranks_per_node,
            "minutes": self.minutes,
            "hh_mm_ss": f"{self.minutes // 60:02}:{self.minutes % 60:02}:00",
        }
        command = self.study.machine.submit or ("sbatch", "--parsable")
        return [*filled_in(command, values), f"{self.name}.sh"]


def jobs_of(study: Study, runs: list[Run]) -> list[Job]:
    counts = dict.fromkeys(run.point.layout.nodes for run in runs)
    return [Job(study, [run for run in runs if run.point.layout.nodes == n]) for n in counts]


def launcher_of(machine: Machine, layout: Layout) -> list[str]:
    """Return the words before the command of a rank."""
    if machine.launcher:
        derived = {"ranks": layout.ranks, "cores_per_rank": layout.cores // layout.ranks}
        return filled_in(machine.launcher, asdict(layout) | derived)
    return [
        "srun",
        f"--nodes={layout.nodes}",
        f"--ntasks={layout.ranks}",
        f"--ntasks-per-node={layout.ranks_per_node}",
        f"--cpus-per-task={layout.threads}",
        f"--threads-per-core={layout.threads_per_core}",
        "--kill-on-bad-exit=1",
        *machine.srun,
    ]


def _directive(option: str) -> str:
    """sbatch reads these lines itself: it knows quotes and backslashes, and expands nothing."""
    name, equals, value = option.partition("=")
    if shlex.quote(value) != value and equals:
        value = '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return f"#SBATCH {name}{equals}{value}"


def _slurm_minutes(limit: str) -> float | None:
    """Read M, M:S, H:M:S, D-H, D-H:M or D-H:M:S."""
    if not (found := re.fullmatch(r"(?:(\d+)-)?(\d+(?::\d+){0,2})", limit)):
        return None
    parts = list(map(int, found[2].split(":")))
    first_unit = 60 if found[1] or len(parts) == 3 else 1
    within_day = sum(part * first_unit / 60**place for place, part in enumerate(parts))
    return float(24 * 60 * int(found[1] or 0) + within_day)
