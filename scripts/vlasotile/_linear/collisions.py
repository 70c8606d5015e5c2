"""The linear response of a Maxwellian that collides, which takes the place of its G.

In Hermite functions the collisions damp the n-th moment at a rate nu_n, and streaming couples it to
its neighbours. With kappa = k times the thermal speed, and omega in the species' frame:

    G = k^2 density / (omega D_1 - kappa^2)        D_n = omega + i nu_n - (n + 1) kappa^2 / D_(n+1)

nu_n is n nu for drag and diffusion, and nu otherwise. A model that conserves momentum and energy
has nu_1 = nu_2 = 0.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from vlasotile._arrays import Complexes

MODELS_WITH_BATH = ("lenard-bernstein", "krook")
#: In units of kappa. This far from the particles, a few terms of the continued fraction suffice.
_FAR = 12
#: Below this nu / kappa, the fraction for drag and diffusion converges too slowly.
_WEAK = 0.02
#: Enough to start the search for a root, if collisions are strong.
_MOMENTS = 48


@dataclass(frozen=True)
class CollidingMaxwellian:
    """`model` is the name that the case gives it."""

    model: str
    frequency: float
    density: float
    velocity: float
    thermal_speed: float

    @property
    def _diffuses(self) -> bool:
        return self.model in ("dougherty", "lenard-bernstein")

    def response(self, k: float, omega: Complexes, *, coarse: bool = False) -> Complexes:
        """Return G. The `coarse` one takes half the terms, and so shows the error."""
        kappa = k * self.thermal_speed
        w, nu = (omega - k * self.velocity) / kappa, self.frequency / kappa
        terms = 300 if coarse else 600
        if self._diffuses and nu >= _WEAK:
            d = self._fraction(w, nu, terms)
        else:
            shifted = w + 1j * nu
            is_far = np.where(shifted.imag > 0, np.abs(shifted) ** 2, (shifted**2).real) > _FAR**2
            d = self._fraction(w, nu, terms // 20)
            d[~is_far] = self._from_closed_form(w[~is_far], nu, terms)
        for n in (2, 1):
            d = w + 1j * (self._rate(n, nu) if self.model in MODELS_WITH_BATH else 0) - (n + 1) / d
        return np.asarray(self.density / self.thermal_speed**2 / (w * d - 1))

    def partial_fractions(self, k: float) -> tuple[Complexes, Complexes]:
        """Return the poles in omega and the residues of G, for the first Hermite moments."""
        kappa, moments = k * self.thermal_speed, np.arange(_MOMENTS)
        rates = np.array([self._rate(n, self.frequency / kappa) for n in range(_MOMENTS)])
        rates[: 1 if self.model in MODELS_WITH_BATH else 3] = 0
        coupling = np.diag(np.sqrt(moments[1:]), 1)
        poles, vectors = np.linalg.eig(coupling + coupling.T - 1j * np.diag(rates))
        residues = vectors[0] * np.linalg.solve(vectors, moments == 1)
        scale = kappa * self.density / self.thermal_speed**2
        return np.asarray(k * self.velocity + kappa * poles), np.asarray(scale * residues)

    def _rate(self, n: int, nu: float) -> float:
        return n * nu if self._diffuses else nu

    def _fraction(self, w: Complexes, nu: float, terms: int) -> Complexes:
        """Return D_3 / kappa."""
        d = w + 1j * self._rate(terms, nu)
        for n in range(terms - 1, 2, -1):
            d = w + 1j * self._rate(n, nu) - (n + 1) / d
        return d

    def _from_closed_form(self, w: Complexes, nu: float, terms: int) -> Complexes:
        """Return D_3 / kappa from 1 / D_0, for rates that make no exception of n < 3.

        For drag and diffusion that is the integral of Lenard and Bernstein, "Plasma oscillations
        with diffusion in velocity space" (1958), and otherwise the plasma dispersion function.
        """
        if self._diffuses:
            nodes, weights = scipy.special.roots_legendre(terms // 2)
            t = 12 * (nodes + 1)
            # (nu t - 1 + exp(-nu t)) / nu^2, without its cancellation.
            spread = t**2 / 2 * scipy.special.hyp1f1(1, 3, -nu * t)
            d = 1j / (np.exp(1j * w[:, None] * t - spread) @ (12 * weights))
        else:
            d = 1j / (np.sqrt(np.pi / 2) * scipy.special.wofz((w + 1j * nu) / np.sqrt(2)))
        for n in range(3):
            d = (n + 1) / (w + 1j * self._rate(n, nu) - d)
        return np.asarray(d)
