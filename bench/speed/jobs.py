"""The runs that the table is made of, and the checks that each must pass."""

import json
import re
import shutil
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vlasotile._errors import RunError
from vlasotile._launch import cause_of_failure, launcher, run_to_end
from vlasotile._read.diagnostics import Columns, particles_gained, read_diagnostics, species_names
from vlasotile._read.trace import read_trace

CONFIGS = Path(__file__).resolve().parents[2] / "configs"
TIMEOUT_SECONDS = 900

#: The keys of summary.json, with "wall_seconds" from launch to exit, "trace" for a traced run and
#: "bytes_sent" for a counted one.
Result = dict[str, Any]


class WrongResultError(Exception):
    """A run finished, but with a result whose time means nothing."""


@dataclass(frozen=True)
class Ceiling:
    """A run of bench/ceilings: a plain copy, or with no points the peak arithmetic rate."""

    points: int = 0
    steps: int = 0
    ranks: int = 1
    threads: int = 1


@dataclass(frozen=True)
class Run:
    """A run of the program. Its bits do not depend on the `execution` keys, ranks or threads."""

    columns: int
    rows: int
    steps: int
    case: str = "strong-landau"
    physics: tuple[str, ...] = ()
    execution: tuple[str, ...] = ()
    ranks: int = 1
    threads: int = 1
    counts_bytes: bool = False
    """Whether Open MPI is to count what each rank sends."""

    def with_physics(self, *overrides: str) -> "Run":
        return replace(self, physics=self.physics + overrides)

    def with_execution(self, *overrides: str) -> "Run":
        return replace(self, execution=self.execution + overrides)

    def on(self, ranks: int, threads: int) -> "Run":
        return replace(self, ranks=ranks, threads=threads)

    def copy(self) -> Ceiling:
        """Return the plain copy of this grid on the same cores."""
        return Ceiling(self.columns * self.rows, max(self.steps, 10), self.ranks, self.threads)


Job = Run | Ceiling


class Runner:
    """Runs jobs, and raises WrongResultError rather than return the time of a wrong result."""

    def __init__(self, build: Path, scratch: Path) -> None:
        self._build = build
        self._output = scratch / "run"
        self._counts = scratch / "counts"
        self._checksums: dict[Run, str] = {}
        self._references: dict[Run, Columns] = {}

    def query(self, option: str) -> str:
        """Return what the program prints for an option such as --info."""
        return self._launch("vlasotile", [option], 1, 1)

    def run(self, job: Job) -> Result:
        if isinstance(job, Ceiling):
            words = ["copy", str(job.points), str(job.steps)] if job.points else ["flops"]
            return dict(json.loads(self._launch("bench/ceilings", words, job.ranks, job.threads)))
        # Removing the last run's files is no part of this run's time.
        shutil.rmtree(self._output, ignore_errors=True)
        began = time.monotonic()
        self._solve(job)
        wall_seconds = time.monotonic() - began
        summary: Result = json.loads((self._output / "summary.json").read_text())
        self._check_bits(job, summary["checksum"])
        summary["wall_seconds"] = wall_seconds
        summary["trace"] = read_trace(self._output)
        if job.counts_bytes:
            summary["bytes_sent"] = [self._bytes_sent(rank) for rank in range(job.ranks)]
        self._check_physics(job, read_diagnostics(self._output))
        return summary

    def _bytes_sent(self, rank: int) -> int:
        counts = self._counts.with_suffix(f".{rank}.prof")
        if not counts.exists():
            raise RunError("this MPI has counted no bytes; Open MPI's pml monitoring is needed")
        return sum(map(int, re.findall(r"^E\t\d+\t\d+\t(\d+) bytes", counts.read_text(), re.M)))

    def _launch(
        self, program: str, words: list[str], ranks: int, threads: int, counts_bytes: bool = False
    ) -> str:
        mpiexec, variables = launcher("mpiexec", ranks, threads)
        if counts_bytes:
            variables |= {
                "OMPI_MCA_pml": "ob1,monitoring",
                "OMPI_MCA_pml_monitoring_enable": "1",
                "OMPI_MCA_pml_monitoring_enable_output": "3",
                "OMPI_MCA_pml_monitoring_filename": str(self._counts),
            }
        done = run_to_end([*mpiexec, self._build / program, *words], variables, TIMEOUT_SECONDS)
        if done.returncode != 0:
            raise RunError(f"exit status {done.returncode}: {cause_of_failure(done.stderr)}")
        return done.stdout

    def _solve(self, job: Run, *options: str) -> None:
        words = [
            str(CONFIGS / f"{job.case}.toml"),
            f"space.points={job.columns}",
            f"species.electrons.v_points={job.rows}",
            "species.electrons.v_range=[-6,6]",
            f"time.steps={job.steps}",
            "output.diagnostics_every=ends",
            "output.snapshot_every=0",
            "checkpoint.enabled=false",
            *(override.format(rows=job.rows) for override in job.physics),
            *job.execution,
            *("--quiet", "--overwrite", "--output", str(self._output), *options),
        ]
        self._launch("vlasotile", words, job.ranks, job.threads, job.counts_bytes)

    def _check_bits(self, job: Run, checksum: str) -> None:
        if self._checksums.setdefault(replace(job, execution=()).on(1, 1), checksum) != checksum:
            raise WrongResultError(f"the checksum differs from that of the same case: {job}")

    def _check_physics(self, job: Run, found: Columns) -> None:
        """Compare with the serial reference, on a grid just fine enough to have converged."""
        coarse = Run(min(job.columns, 128), min(job.rows, 512), job.steps, job.case, job.physics)
        if coarse not in self._references:
            self._solve(coarse, "--reference")
            self._references[coarse] = read_diagnostics(self._output)
        expected = self._references[coarse]
        for name in ("field_energy", "kinetic_energy"):
            change, expected_change = (of[name][-1] - of[name][0] for of in (found, expected))
            if not abs(change - expected_change) <= 0.01 * abs(expected_change):
                raise WrongResultError(
                    f"{name} changed by {change:.6g}, not {expected_change:.6g}: {job}"
                )
        for species in species_names(found):
            number = found[f"{species}_number"] - particles_gained(found, species)
            if not abs(number[-1] / number[0] - 1) < 1e-4:
                raise WrongResultError(f"{species} were lost or gained: {job}")
