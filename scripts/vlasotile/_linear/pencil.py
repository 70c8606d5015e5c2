"""Splits evenly spaced samples into exponentials, y[n] = sum of amplitude exp(exponent n).

The method is that of Hua and Sarkar, "Matrix pencil method for estimating parameters of
exponentially damped/undamped sinusoids in noise" (1990). The columns of the Hankel matrix y[i + j]
span the exponentials, and a shift by one row multiplies each by exp(exponent).
"""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from vlasotile._arrays import Complexes, Reals

MOST_TERMS = 14
_SPARE_VECTORS = 6
#: A singular value below this part of the largest is rounding error.
_NEGLIGIBLE = 1e-11


class Pencil:
    """The leading singular vectors of the samples' Hankel matrix."""

    def __init__(self, samples: Complexes) -> None:
        vectors, values = _leading_singular_vectors(samples)
        #: The most exponentials that the samples can determine.
        self.rank = int(
            min(np.sum(values > _NEGLIGIBLE * values[0]), len(samples) // 3, MOST_TERMS)
        )
        upper, lower = vectors[:-1], vectors[1:]
        self._gram, self._shifted = upper.conj().T @ upper, upper.conj().T @ lower

    def exponents(self, terms: int) -> Complexes:
        """Return the exponents of the best sum of that many terms, or of `rank` if that is less."""
        part = np.s_[: min(terms, self.rank), : min(terms, self.rank)]
        factors = np.linalg.eigvals(
            np.linalg.lstsq(self._gram[part], self._shifted[part], rcond=None)[0]
        )
        return np.asarray(np.log(np.where(np.abs(factors) > 1e-30, factors, 1e-30)), np.complex128)


def _leading_singular_vectors(samples: Complexes) -> tuple[Complexes, Reals]:
    """A subspace iteration whose products are FFTs, so that long histories cost N log N."""
    length, rows = len(samples), len(samples) // 2 + 1
    spectrum = scipy.fft.fft(samples, scipy.fft.next_fast_len(length))[:, np.newaxis]

    def hankel_times(block: NDArray[np.inexact]) -> Complexes:
        """The matrix has a column for each row of `block`. Its transpose is of the same kind."""
        product = scipy.fft.ifft(spectrum * scipy.fft.fft(block[::-1], len(spectrum), 0), axis=0)
        return np.asarray(product[len(block) - 1 : length])

    columns = length - rows + 1
    start = np.random.default_rng(0).normal(
        size=(columns, min(columns, MOST_TERMS + _SPARE_VECTORS))
    )
    left = np.linalg.qr(hankel_times(start))[0]
    right = np.linalg.qr(hankel_times(left.conj()).conj())[0]
    vectors, values, _ = np.linalg.svd(hankel_times(right), full_matrices=False)
    return vectors, values


@dataclass(frozen=True)
class Terms:
    """The least-squares sum of given exponentials. `curves` has a column for each."""

    exponents: Complexes
    curves: Complexes
    residual: Complexes

    def standard_errors(self) -> Reals:
        """Return that of the real or the imaginary part of each exponent, for white noise."""
        count, terms = self.curves.shape
        slopes = self.curves * np.linspace(-1, 1, count)[:, np.newaxis]
        sizes = np.maximum(np.linalg.norm(self.curves, axis=0), 1e-300)
        jacobian = np.hstack([slopes / sizes, self.curves / sizes])
        _, values, directions = np.linalg.svd(np.linalg.qr(jacobian, "r"))
        spread = np.linalg.norm(directions[:, :terms] / np.maximum(values, 1e-30)[:, None], axis=0)
        noise = np.linalg.norm(self.residual) / np.sqrt(2 * (count - 2 * terms))
        return np.asarray(noise * spread / sizes * 2 / (count - 1))


def fit_terms(samples: Complexes, exponents: Complexes) -> Terms:
    # Each column has a largest magnitude of 1, and so cannot overflow.
    origins = np.where(exponents.real > 0, len(samples) - 1, 0)
    basis = np.exp(exponents * (np.arange(len(samples))[:, np.newaxis] - origins))
    curves = basis * np.linalg.lstsq(basis, samples, rcond=None)[0]
    return Terms(exponents, curves, samples - curves.sum(axis=1))
