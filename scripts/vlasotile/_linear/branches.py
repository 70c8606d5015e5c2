"""Joins the roots at many wavenumbers into branches omega(k) + i gamma(k)."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from vlasotile._arrays import Complexes, Reals
from vlasotile._linear.dispersion import Dispersion, least_damped_first
from vlasotile._resources import serial_linear_algebra

MISSING = complex(np.nan, np.nan)
#: How often an interval of k is halved while roots at both of its ends lack a partner.
_MOST_HALVINGS = 6


@dataclass(frozen=True)
class _Roots:
    k: float
    values: Complexes
    #: d value / dk.
    slopes: Complexes


@serial_linear_algebra()
def follow_branches(dispersion: Dispersion, ks: Reals) -> Complexes:
    """Return [k, branch] for ascending ks, with NaN where a branch has no root that is trusted.

    The branch with the largest gamma comes first. Where two meet, as at the cutoff of a cold
    instability, each goes on as one of the two that leave that point.
    """
    found = [_roots_at(dispersion, float(k)) for k in ks]
    branches: list[Complexes] = []
    branch_of: dict[int, Complexes] = {}
    for place, roots in enumerate(found):
        earlier = _partners(dispersion, found[place - 1], roots, _MOST_HALVINGS) if place else {}
        branch_of = {new: branch_of[old] for old, new in earlier.items()}
        for index, value in enumerate(roots.values):
            if index not in branch_of:
                branch_of[index] = np.full(len(ks), MISSING)
                branches.append(branch_of[index])
            branch_of[index][place] = value
    peaks = np.array([branch[np.nanargmax(branch.imag)] for branch in branches], np.complex128)
    return np.reshape(branches, (-1, len(ks)))[least_damped_first(peaks)].T.astype(np.complex128)


def _roots_at(dispersion: Dispersion, k: float) -> _Roots:
    values = np.array([root.value for root in dispersion.roots(k)], dtype=np.complex128)
    return _Roots(k, values, dispersion.slopes(k, values))


def _partners(dispersion: Dispersion, left: _Roots, right: _Roots, halvings: int) -> dict[int, int]:
    """Return, by the index of a root on the left, the index of its continuation on the right."""
    step = right.k - left.k
    moves = right.values - left.values[:, np.newaxis]
    # Along a branch, the slope at either end predicts the move.
    miss = np.maximum(
        np.abs(moves - step * left.slopes[:, np.newaxis]), np.abs(moves - step * right.slopes)
    )
    allowed = 0.2 * np.abs(moves) + 3e-4 * np.abs(right.values)
    pairs = _closest_pairs(miss, miss <= allowed)
    if len(pairs) == min(moves.shape):
        return pairs
    if halvings:
        middle = _roots_at(dispersion, left.k + step / 2)
        first = _partners(dispersion, left, middle, halvings - 1)
        second = _partners(dispersion, middle, right, halvings - 1)
        # A root may be untrusted in the middle alone, as where it passes through 0.
        through = {old: second[via] for old, via in first.items() if via in second}
        kept = {old: new for old, new in pairs.items() if new not in through.values()}
        return kept | through
    # Near a point where two branches meet, a root goes as the square root of the distance in k.
    reach = 3 * step * (np.abs(left.slopes[:, np.newaxis]) + np.abs(right.slopes))
    is_free = np.abs(moves) <= reach
    is_free[list(pairs)] = is_free[:, list(pairs.values())] = False
    return pairs | _closest_pairs(np.abs(moves), is_free)


def _closest_pairs(distances: Reals, allowed: NDArray[np.bool_]) -> dict[int, int]:
    costs = np.where(allowed, distances, 1 + 2 * distances[allowed].sum())
    rows, columns = scipy.optimize.linear_sum_assignment(costs)
    return {int(row): int(to) for row, to in zip(rows, columns, strict=True) if allowed[row, to]}
