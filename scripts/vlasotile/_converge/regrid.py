"""Interpolates between grids of cell centres that cover the same range."""

import numpy as np

from vlasotile._arrays import Reals

#: Of the stencil: of higher order than any scheme, so that regridding adds no error of its own.
_POINTS = 14
#: A stencil that cannot be centred amplifies noise, and so is shorter.
_POINTS_AT_AN_EDGE = 8


def regrid(values: Reals, axis: int, points: int, *, periodic: bool) -> Reals:
    """Return the values on `points` cells along that axis, by Lagrange interpolation."""
    old = values.shape[axis]
    if points == old:
        return values
    # The new centres, in the indices of the old ones.
    places = (np.arange(points) + 0.5) * old / points - 0.5
    below = np.floor(places).astype(int)
    counts = np.full(points, _POINTS)
    if not periodic:
        room = 2 * np.minimum(below + 1, old - 1 - below)
        counts = np.minimum(np.clip(room, _POINTS_AT_AN_EDGE, _POINTS), old)
    firsts = below + 1 - counts // 2
    if not periodic:
        firsts = np.clip(firsts, 0, old - counts)

    source = np.moveaxis(values, axis, -1)
    result = np.zeros((*source.shape[:-1], points))
    for node in range(counts.max()):
        weights = (node < counts).astype(np.float64)
        for other in set(range(counts.max())) - {node}:
            weights *= np.where(other < counts, (places - firsts - other) / (node - other), 1)
        result += weights * source[..., (firsts + node) % old]
    return np.moveaxis(result, -1, axis)
