"""The roots omega + i gamma of the dispersion relation, for waves exp(i (k x - omega t) + gamma t).

    1 + 1 / (k lambda)^2 = sum over species of  strength / k^2  G((omega + i gamma + i nu) / k)
    G(z) = integral of f(v) / (v - z)^2 dv  for Im z > 0, and its analytic continuation below

lambda is the Debye length of any Boltzmann electrons, and nu the rate of a species' sink.
A Maxwellian that collides has the G of collisions.py.
The continuation is a rational function, from Nakatsukasa, Sete and Trefethen, "The AAA algorithm
for rational approximation" (2018).
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from vlasotile._arrays import Complexes, Reals
from vlasotile._errors import NoRootError
from vlasotile._linear.collisions import CollidingMaxwellian

#: G, from k and omega + i gamma.
_Response = Callable[[float, Complexes], Complexes]

# The largest relative error of a root that is reported.
TOLERANCE = 1e-4
# This far from the grid, the sum over cells gives G to exp(-2 pi cells) = 7e-9.
_CLEARANCE_CELLS = 3
_MIN_POINTS = 16
_NEWTON_STEPS = 30
NO_TRUSTED_ROOT = "no root was found that can be trusted; raise v_points if f is smooth"


@dataclass(frozen=True)
class Species:
    """A uniform equilibrium f on evenly spaced v. The strength is coupling charge^2 / mass."""

    strength: float
    v: Reals
    f: Reals
    sink_rate: float = 0
    collisions: CollidingMaxwellian | None = None


@dataclass(frozen=True)
class Root:
    """omega + i gamma, and how far it moves when every other velocity is left out."""

    value: complex
    error: float
    trusted: bool

    def coincides_with(self, other: "Root") -> bool:
        return abs(self.value - other.value) <= 3 * (self.error + other.error)


class _Tabulated:
    """G(z) of a tabulated f, which is zero beyond its grid."""

    def __init__(self, v: Reals, f: Reals) -> None:
        dv = v[1] - v[0]
        self._v, self._weights, self._clearance = v, f * dv, _CLEARANCE_CELLS * dv
        margin = dv * np.arange(1, 2 * _CLEARANCE_CELLS + 1)
        line = np.concatenate([v[0] - margin, _sample_velocities(v, f, 200), v[-1] + margin])
        samples = line + 1j * self._clearance
        with warnings.catch_warnings():
            # A poor approximation shows in the error of each root that it affects.
            warnings.simplefilter("ignore", RuntimeWarning)
            self._continued = scipy.interpolate.AAA(
                samples, self._sum(samples), rtol=1e-13, max_terms=60, clean_up=False
            )
            self._fractions = self._continued.poles(), self._continued.residues()

    def partial_fractions(self, k: float) -> tuple[Complexes, Complexes]:
        """Return the poles in omega and the residues of the rational function."""
        poles, residues = (np.asarray(k * part, dtype=np.complex128) for part in self._fractions)
        return poles, residues

    def _sum(self, z: Complexes) -> Complexes:
        return np.asarray((self._weights / (self._v - z[:, None]) ** 2).sum(axis=1))

    def __call__(self, k: float, omega: Complexes) -> Complexes:
        z = omega / k
        beyond = np.maximum(self._v[0] - z.real, z.real - self._v[-1])
        clear = np.maximum(z.imag, beyond) >= self._clearance
        values = np.empty_like(z)
        values[clear] = self._sum(z[clear])
        values[~clear] = self._continued(z[~clear])
        return values


def _response_of(species: Species, *, coarse: bool) -> _Response:
    if species.collisions:
        return partial(species.collisions.response, coarse=coarse)
    stride = 2 if coarse else 1
    return _Tabulated(species.v[::stride], species.f[::stride])


def _sample_velocities(v: Reals, f: Reals, count: int) -> Reals:
    """Return up to `count` of v evenly spread, and as many again where f changes most."""
    shares = np.linspace(0, 1, count)
    change = np.cumsum(np.abs(np.diff(f, prepend=f[0])))
    even = np.rint(shares * (len(v) - 1)).astype(int)
    return np.asarray(v[np.union1d(even, np.searchsorted(change, shares * change[-1]))])


class Dispersion:
    """The dispersion relation of one equilibrium, for any wavenumber."""

    def __init__(
        self, species: Sequence[Species], screening: float = 0, left_out: Sequence[str] = ()
    ) -> None:
        """`screening` is 1 / lambda^2."""
        self._screening = screening
        #: Of the run, and no part of the relation.
        self.left_out = list(left_out)
        self.species = [one for one in species if one.strength != 0 and one.f.any()]
        if not self.species:
            raise NoRootError("the run has no self-field, and so no dispersion relation")
        if any(len(one.v) < _MIN_POINTS for one in self.species):
            raise NoRootError(f"f is known at fewer than {_MIN_POINTS} velocities; raise v_points")
        self._fine = [_response_of(one, coarse=False) for one in self.species]
        self._coarse = [_response_of(one, coarse=True) for one in self.species]
        self._finest_cell = min(one.v[1] - one.v[0] for one in self.species)
        self._roots: dict[float, list[Root]] = {}

    def is_same_as(self, other: "Dispersion") -> bool:
        """Whether both have the same roots, but for rounding."""

        def numbers(relation: Dispersion) -> Reals:
            parts: list[ArrayLike] = [relation._screening]
            for one in relation.species:
                rates = one.sink_rate, one.collisions.frequency if one.collisions else 0
                parts += [one.strength, rates, one.v, one.f]
            return np.hstack(parts)

        own, others = numbers(self), numbers(other)
        return own.shape == others.shape and np.allclose(own, others, 1e-9, 0)

    def roots_from(self, k: float, guesses: Sequence[complex] | Complexes) -> list[Root]:
        """Return the roots that Newton's method reaches, whether they can be trusted or not."""
        fine = self._newton(self._fine, k, np.array(guesses, dtype=np.complex128))
        fine = fine[np.isfinite(fine)]
        errors = np.nan_to_num(np.abs(self._newton(self._coarse, k, fine) - fine), nan=np.inf)
        return list(map(_rounded, fine, errors, self._sizes(k, fine)))

    def roots(self, k: float) -> list[Root]:
        """Return each root that can be trusted, least damped first."""
        if k not in self._roots:
            distinct: list[Root] = []
            for root in self.roots_from(k, np.concatenate([self._zeros(k), self._guesses(k)])):
                if root.trusted and not any(map(root.coincides_with, distinct)):
                    distinct.append(root)
            values = np.array([root.value for root in distinct], dtype=np.complex128)
            self._roots[k] = [distinct[index] for index in least_damped_first(values)]
        return self._roots[k]

    def root(self, k: float, near: complex | None = None) -> Root:
        """Return the root nearest to `near`, or else the trusted one with the largest rate."""
        roots = self.roots(k) + (self.roots_from(k, [near]) if near is not None else [])
        if not roots:
            raise NoRootError(NO_TRUSTED_ROOT)
        if near is None:
            return roots[0]
        nearest = min(roots, key=lambda root: abs(root.value - near))
        if not nearest.trusted:
            raise NoRootError(
                "the root nearest to the fit cannot be trusted, as it changes with the velocity "
                "grid; raise v_points if f is smooth"
            )
        return nearest

    def slopes(self, k: float, roots: Complexes) -> Complexes:
        """Return d(omega + i gamma)/dk at each root."""
        at, nudge = partial(self._dielectric, self._fine), 1e-5 * self._sizes(k, roots)
        along_k = (at(k * (1 + 1e-5), roots) - at(k * (1 - 1e-5), roots)) / (1e-5 * k)
        return np.asarray(-along_k * nudge / (at(k, roots + nudge) - at(k, roots - nudge)))

    def _sizes(self, k: float, omega: Complexes) -> Reals:
        """Return the scale of relative errors, which stays finite for a root at 0."""
        return np.asarray(np.maximum(np.abs(omega), k * self._finest_cell))

    def _zeros(self, k: float) -> Complexes:
        """Return all zeros of the relation with each G replaced by its rational function.

        Those of 1 - sum of c / (omega - p) are the eigenvalues of diag(p) plus c in each column.
        """
        poles, weights = [], []
        for one, response in zip(self.species, self._fine, strict=True):
            if isinstance(response, _Tabulated):
                own, residues = response.partial_fractions(k)
            elif one.collisions:
                own, residues = one.collisions.partial_fractions(k)
            poles += list(own - 1j * one.sink_rate)
            weights += list(one.strength * residues / (k**2 + self._screening))
        matrix = np.diag(poles) + np.reshape(weights, (-1, 1))
        if not (poles and np.isfinite(matrix).all()):
            return np.empty(0, dtype=np.complex128)
        return np.asarray(np.linalg.eigvals(matrix), dtype=np.complex128)

    def _guesses(self, k: float) -> Complexes:
        """Return starts at the plasma frequency, and at the phase speeds of colliding species."""
        squares = [abs(one.strength * one.f.sum() * (one.v[1] - one.v[0])) for one in self.species]
        guesses = [np.sqrt(sum(squares) / (1 + self._screening / k**2)) * np.array([1, -1, 1j])]
        if any(one.collisions for one in self.species):
            for one, square in zip(self.species, squares, strict=True):
                speeds = k * _sample_velocities(one.v, one.f, 12) - 1j * one.sink_rate
                guesses += [speeds + 1j * rate * np.sqrt(square) for rate in (-0.3, 0.02, 0.3)]
        return np.concatenate(guesses)

    def _dielectric(self, responses: list[_Response], k: float, omega: Complexes) -> Complexes:
        pairs = zip(self.species, responses, strict=True)
        total = sum(one.strength * g(k, omega + 1j * one.sink_rate) for one, g in pairs)
        return np.asarray(1 + (self._screening - total) / k**2)

    def _newton(self, responses: list[_Response], k: float, starts: Complexes) -> Complexes:
        """Return the root from each start, or NaN."""
        dielectric = partial(self._dielectric, responses, k)
        roots = np.full_like(starts, np.nan)
        omega, index = starts, np.arange(len(starts))
        with np.errstate(all="ignore"):
            for _ in range(_NEWTON_STEPS):
                value, size = dielectric(omega), self._sizes(k, omega)
                step = value * 1e-6 * size / (dielectric(omega + 1e-6 * size) - value)
                omega = omega - step
                done = (np.abs(step) < 1e-7 * size) & (np.abs(value) < 1e-3)
                roots[index[done]] = omega[done]
                going = ~done & np.isfinite(omega)
                omega, index = omega[going], index[going]
                if not going.any():
                    break
        return roots


def _rounded(value: complex, error: float, size: float) -> Root:
    """Return the root with 0 for a part that is smaller than its error, whose sign is unknown."""
    error = max(float(error), 1e-7 * size)
    if error > TOLERANCE * size:
        return Root(complex(value), error, trusted=False)
    real, imag = (part if abs(part) > error else 0 for part in (value.real, value.imag))
    return Root(complex(real, imag), error, trusted=True)


def least_damped_first(values: Complexes) -> NDArray[np.intp]:
    """Return the order of descending gamma, in which omega > 0 leads a mirrored pair."""
    column = values[:, np.newaxis]
    is_mirrored = np.abs(column + values.conj()) <= 3 * TOLERANCE * np.abs(column)
    gamma = np.where(is_mirrored, values.imag, column.imag).max(axis=1, initial=-np.inf)
    return np.lexsort((-values.real, -np.maximum(gamma, values.imag)))
