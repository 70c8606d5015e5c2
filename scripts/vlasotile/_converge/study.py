"""The seven runs of a convergence study: the case, and two refinements of each of dt, x and v."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vlasotile._arrays import Reals
from vlasotile._batch import BatchOptions, check_cases, check_restart, claim_folder, run_batch
from vlasotile._case import Case, CaseLike, Overrides
from vlasotile._converge.estimate import Estimate, compare_f, compare_field, compare_gamma
from vlasotile._converge.regrid import regrid
from vlasotile._converge.report import TABLE, limiting, write_report
from vlasotile._errors import InputError, NoFitError, RunError
from vlasotile._feedback import RUNS_BAR, progress_bar, warn
from vlasotile._figures.layout import remove_picture
from vlasotile._linear.analysis import Window, analyse, window_of
from vlasotile._programs import find_programs
from vlasotile._read.config import Config
from vlasotile._read.hdf5 import opened
from vlasotile._read.snapshots import snapshot_paths
from vlasotile._solve import batch_folder, folder_flags
from vlasotile._temporary import TemporaryFolder

if TYPE_CHECKING:
    import xarray as xr

REFINED = ("dt", "x", "v")
FACTORS = (2, 4)
RUNS = 1 + len(REFINED) * len(FACTORS)
#: About how many times of E are compared.
_FIELD_ROWS = 200


def converge(
    case: CaseLike,
    overrides: Overrides | None = None,
    *,
    fit: bool | Window = False,
    mode: int = 1,
    output: str | os.PathLike[str] | None = None,
    ranks: int = 1,
    threads: int | None = None,
    jobs: int | None = None,
    overwrite: bool = False,
    restart: bool = False,
    progress: bool | None = None,
) -> xr.Dataset:
    """Refine dt, x and v in turn by 2 and by 4, and estimate what each adds to the run's error.

    The dataset has the `order` and the relative `error` over `quantity` and `refined`, and for each
    quantity what it is `limited_by`. The quantities are each species' last f, E over all times, and
    with `fit` the leading gamma. The arguments are those of `scan`. Raises InputError if the case
    is refused, and RunError if a run fails.
    """
    import xarray as xr

    given = Case(case, find_programs()).overridden(overrides)
    flags = folder_flags(output, overwrite=overwrite, restart=restart)
    options, window = BatchOptions(flags, ranks, threads, jobs), window_of(fit, mode)
    with batch_folder(output) as folder, progress_bar(progress, total=RUNS, **RUNS_BAR) as bar:
        study = Study(given, folder, options, window, mode, "png" if output else None)
        estimates = study.run(show_progress=lambda done: bar.update(done - bar.n))
    warn(study.failures + study.warnings)
    quantities = list(dict.fromkeys(estimate.quantity for estimate in estimates))

    def table(name: str) -> tuple[tuple[str, str], Any]:
        cells = {(one.quantity, one.refined): getattr(one, name) for one in estimates}
        return ("quantity", "refined"), [[cells[of, by] for by in REFINED] for of in quantities]

    limits = [limiting(estimates, quantity).refined for quantity in quantities]
    return xr.Dataset(
        {"order": table("order"), "error": table("error"), "limited_by": ("quantity", limits)},
        {"quantity": quantities, "refined": list(REFINED)},
    )


@dataclass
class Study:
    """Without a `window` nothing is fitted, and without a `picture_format` nothing is drawn."""

    case: Case
    folder: Path
    options: BatchOptions
    window: Window | None
    mode: int
    picture_format: str | None
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def run(
        self,
        show_run: Callable[[str], object] = lambda _: None,
        show_progress: Callable[[float], object] = lambda _: None,
    ) -> list[Estimate]:
        claim_folder(self.folder, self.options.flags, (TABLE, "*/config.toml"))
        cases = self._cases()
        largest = cases[self._levels("v")[-1]]
        # The case itself is the one to be refused, with the user's own values in the message.
        check_cases([cases[self.folder / "base"]], [], self.options)
        most_jobs = check_cases([largest], list(cases.values())[1:], self.options)
        if "--restart" in self.options.flags:
            check_restart(cases, may_extend=False)
        (self.folder / TABLE).unlink(missing_ok=True)
        remove_picture(self.folder, "convergence")
        with run_batch(cases, self.options, most_jobs, show_progress) as outcomes:
            for folder, outcome in outcomes:
                if outcome.failure or outcome.is_stopped:
                    cause = outcome.failure or "it was stopped; --restart goes on with it"
                    raise RunError(f"the run {folder.name} did not finish: {cause}")
                self.warnings += outcome.warnings if folder.name == "base" else []
                show_run(folder.name)
        estimates = self._compare(compare_field) + self._compare(compare_f)
        estimates.sort(key=lambda estimate: estimate.quantity)
        try:
            if self.window:
                base = analyse(self.folder / "base", self.window, self.mode)
                self.warnings += base.cautions
                estimates += self._compare(partial(compare_gamma, base))
        except NoFitError as error:
            self.failures.append(str(error))
        if not estimates:
            raise RunError("f and E are zero throughout, so there is nothing to compare")
        write_report(self.folder, estimates, self.picture_format)
        return estimates

    def _compare(self, compare: Callable[[str, list[Path]], list[Estimate]]) -> list[Estimate]:
        return [one for refined in REFINED for one in compare(refined, self._levels(refined))]

    def _levels(self, refined: str) -> list[Path]:
        return [self.folder / "base", *(self.folder / f"{refined}-{factor}" for factor in FACTORS)]

    def _cases(self) -> dict[Path, Case]:
        """Return the case of each run by its folder, the base first."""
        config = self.case.resolved()
        if re.search(r"\bnoise\s*\(", str(config.tables)):
            self.warnings.append(
                "noise() is another function on each grid, so x cannot converge; use random_modes"
            )
        base = self.case.without_outputs().overridden({"checkpoint.enabled": True})
        dt, steps = float(config.value("time", "dt")), config.steps
        if steps == 0:
            raise InputError("the case takes no step; give a later time.end")
        stored = self._stored_initial_states(config)

        def refined_case(in_t: int = 1, in_x: int = 1, in_v: int = 1) -> Case:
            keys: dict[str, Any] = {
                "time": {"dt": dt / in_t, "steps": steps * in_t},
                "space.points": config.value("space", "points") * in_x,
                "output": {
                    "diagnostics_every": in_t
                    * (config.constant("output", "diagnostics_every") or 1),
                    "fields_every": in_t * max(1, steps // _FIELD_ROWS),
                    "snapshot_every": "ends",
                    "modes": max(self.mode or 1, config.value("output", "modes")),
                },
            }
            for name in config.species:
                section = f"species.{name}"
                keys[f"{section}.v_points"] = config.value(section, "v_points") * in_v
                if name in stored and in_x * in_v > 1:
                    keys[f"{section}.initial"] = partial(_regridded, stored[name], config, name)
            return base.overridden(keys)

        cases = {self.folder / "base": refined_case()}
        for refined, argument in zip(REFINED, ("in_t", "in_x", "in_v"), strict=True):
            for folder, factor in zip(self._levels(refined)[1:], FACTORS, strict=True):
                cases[folder] = refined_case(**{argument: factor})
        return cases

    def _stored_initial_states(self, config: Config) -> dict[str, Reals]:
        """Return the initial f of each species that starts from an array, and so on one grid."""
        names = [
            name
            for name in config.species
            if config.has(f"species.{name}", "initial_file") and not self.case.has_function(name)
        ]
        if not names:
            return {}
        scratch = TemporaryFolder()
        self.case.write_start(scratch.path, {"output.snapshot_every": "ends"})
        with opened(snapshot_paths(scratch.path)[0]) as file:
            return {name: file[f"data/0/meshes/{name}_f"][...] for name in names}


def _regridded(f: Reals, config: Config, species: str, x: Reals, _: Reals) -> Reals:
    """Return f on the grid of the arguments that an initial function gets."""
    is_periodic = config.value(f"species.{species}", "v_boundary") == "periodic"
    finer = regrid(f, 0, x.shape[0], periodic=is_periodic)
    finer = regrid(finer, 1, x.shape[1], periodic=not config.has_walls)
    return finer.clip(0) if config.value("scheme", "positive") else finer
