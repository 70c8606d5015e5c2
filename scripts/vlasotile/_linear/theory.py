"""The roots of a case's dispersion relation, without a run."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, overload

import numpy as np
from numpy.typing import ArrayLike

from vlasotile._arrays import Complexes, Reals
from vlasotile._case import Case, CaseLike, Overrides
from vlasotile._errors import InputError, NoRootError
from vlasotile._feedback import warn
from vlasotile._linear.branches import follow_branches
from vlasotile._linear.dispersion import NO_TRUSTED_ROOT, Dispersion
from vlasotile._linear.equilibrium import read_dispersion, read_parameters
from vlasotile._programs import find_programs
from vlasotile._read.diagnostics import require_diagnostics
from vlasotile._resources import serial_linear_algebra
from vlasotile._temporary import TemporaryFolder

if TYPE_CHECKING:
    import xarray as xr


@overload
def roots(
    case: CaseLike, overrides: Overrides | None = None, *, k: float | None = None
) -> Complexes: ...
@overload
def roots(
    case: CaseLike, overrides: Overrides | None = None, *, k: Reals | list[float]
) -> xr.DataArray: ...
def roots(
    case: CaseLike, overrides: Overrides | None = None, *, k: ArrayLike | None = None
) -> Complexes | xr.DataArray:
    """Return the roots omega + i gamma for the initial f of a case, averaged over x.

    `case` and `overrides` are those of `run`; a `Run` or its folder will do too. No step is taken.
    For one `k`, by default that of mode 1, the result is an array with the least damped root first.
    For several it is a DataArray over `k` and `branch`, where branch 0 reaches the largest gamma,
    and NaN marks a root that cannot be trusted.

    Raises InputError if the case is refused, and NoRootError if it has no such theory or no root.
    """
    ks = None if k is None else wavenumbers(k)
    if not isinstance(case, Mapping) and not overrides and Path(case).is_dir():
        dispersion, first_k, warnings = _theory_of_results(Path(case), ks is None)
    else:
        given = Case(case, find_programs()).overridden(overrides)
        dispersion, first_k, warnings = theory_of_case(given, for_mode_1=ks is None)
    warn(warnings)
    if ks is not None and ks.ndim:
        return branches_over(dispersion, ks)
    found = dispersion.roots(first_k if ks is None else float(ks))
    if not found:
        raise NoRootError(NO_TRUSTED_ROOT)
    return np.array([root.value for root in found], dtype=np.complex128)


def wavenumbers(k: ArrayLike) -> Reals:
    try:
        ks = np.asarray(k, dtype=np.float64)
    except (TypeError, ValueError):
        ks = np.empty(0)
    if ks.ndim > 1 or ks.size == 0 or not np.all(np.isfinite(ks) & (ks > 0)):
        raise InputError("k must be a finite number above 0, or a list of such numbers")
    return ks


def branches_over(dispersion: Dispersion, ks: Reals) -> xr.DataArray:
    import xarray as xr

    ascending, places = np.unique(ks, return_inverse=True)
    branches = follow_branches(dispersion, ascending)[places]
    if branches.size == 0:
        raise NoRootError(NO_TRUSTED_ROOT)
    coordinates = {"k": ks, "branch": np.arange(branches.shape[1])}
    return xr.DataArray(branches, coordinates, ("k", "branch"), name="root")


def theory_of_case(case: Case, *, for_mode_1: bool) -> tuple[Dispersion, float, list[str]]:
    """Return the dispersion relation, the wavenumber of mode 1, and the warnings."""
    scratch = TemporaryFolder()
    program_warnings = case.write_start(scratch.path, {"output.fields_every": 1})
    dispersion, k, warnings = _theory_of_results(scratch.path, for_mode_1)
    return dispersion, k, program_warnings + warnings


@serial_linear_algebra()
def _theory_of_results(folder: Path, for_mode_1: bool) -> tuple[Dispersion, float, list[str]]:
    parameters = read_parameters(folder)
    columns = require_diagnostics(folder)
    dispersion = read_dispersion(folder, parameters, columns, 1 if for_mode_1 else None)
    left_out = " and ".join(parameters.left_out() + dispersion.left_out)
    warnings = [f"the theory leaves out this case's {left_out}"] if left_out else []
    return dispersion, parameters.wavenumber(1), warnings
