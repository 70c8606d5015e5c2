"""Panels that show a distribution function over x and v."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from numpy.typing import NDArray

from vlasotile._read.snapshots import Distribution


def draw_phase_space(panels: NDArray[Any], distributions: Sequence[Distribution]) -> None:
    """Draw each species into a row of two panels: f, and f less its mean over x."""
    for (left, right), distribution in zip(panels, distributions, strict=False):
        # The scale starts at zero, so that interpolation's undershoots do not tint the vacuum.
        scale = Normalize(0, largest_magnitude(distribution.f))
        _draw_image(left, distribution, "$f$", "magma", scale)
        draw_signed(right, perturbation(distribution), r"$f - \langle f \rangle_x$")


def draw_signed(axes: Axes, difference: Distribution, formula: str) -> None:
    """Draw a difference on a scale that is white at zero."""
    limit = largest_magnitude(difference.f)
    _draw_image(axes, difference, formula, "RdBu_r", Normalize(-limit, limit))


def perturbation(distribution: Distribution) -> Distribution:
    """Return f less its mean over x, which shows a wave too weak to see in f itself."""
    with np.errstate(invalid="ignore", over="ignore"):
        return replace(distribution, f=distribution.f - distribution.f.mean(axis=1, keepdims=True))


def largest_magnitude(values: NDArray[np.float64], otherwise: float = 1.0) -> float:
    """Return the end for a colour scale; `otherwise` if all values are zero or not finite."""
    return float(np.abs(values[np.isfinite(values)]).max(initial=0)) or otherwise


def add_colour_bar(axes: Axes, image: ScalarMappable) -> None:
    """Show the image's scale to the right of its panel."""
    colour_bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.02, 0, 0.035, 1)))
    if not isinstance(image.norm, LogNorm):
        colour_bar.ax.ticklabel_format(axis="y", scilimits=(-2, 3), useMathText=True)
        colour_bar.ax.yaxis.set_offset_position("left")


def _draw_image(
    axes: Axes, distribution: Distribution, formula: str, colours: str, scale: Normalize
) -> None:
    image = axes.imshow(
        distribution.f,
        cmap=colours,
        norm=scale,
        origin="lower",
        aspect="auto",
        extent=(*distribution.x_range, *distribution.v_range),
    )
    axes.set(title=f"{distribution.species}: {formula}", xlabel="$x$", ylabel="$v$")
    add_colour_bar(axes, image)
