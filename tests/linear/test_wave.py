"""Fits of histories whose frequencies and rates are known."""

import numpy as np
import pytest

from vlasotile import NoFitError
from vlasotile._linear.wave import fit_waves, leading_wave
from vlasotile._linear.window import fit_linear_stage

T = np.arange(0, 30, 0.1)
STANDING = np.exp(0.7j - 0.1 * T) * np.cos(1.3 * T + 1)


def history_of(waves, time=T):
    """The sum over omega + i gamma and complex amplitude."""
    return sum(amplitude * np.exp(-1j * value * time) for value, amplitude in waves.items())


def noise(random, count):
    return random.normal(size=count) + 1j * random.normal(size=count)


@pytest.mark.parametrize(
    ("history", "kind", "values"),
    [
        (STANDING, "standing", [1.3 - 0.1j, -1.3 - 0.1j]),
        (np.exp((0.2 - 1.1j) * T), "travelling", [1.1 + 0.2j]),
        (np.exp((-0.2 + 1.1j) * T), "travelling", [-1.1 - 0.2j]),
        (np.exp((0.2 - 0.001j) * T), "travelling", [0.001 + 0.2j]),
        (np.exp(0.3 * T + 2j), "purely growing", [0.3j]),
        (-np.exp(-0.3 * T + 0j), "purely damped", [-0.3j]),
        (np.exp(-0.005 * T + 0j), "purely damped", [-0.005j]),
        (1e-300 * np.exp(20 * T + 0j), "purely growing", [20j]),
    ],
)
def test_each_kind_is_recognised(history, kind, values):
    waves = fit_waves(T, history)
    assert [(wave.kind, wave.value) for wave in waves] == [(kind, pytest.approx(v)) for v in values]


def test_several_waves_come_strongest_first_with_their_amplitudes_and_phases():
    exact = {1.4 - 0.01j: 2j, -0.6 + 0j: 0.5, 0.05 + 0.1j: -0.01}
    time = T + 100
    waves = fit_waves(time, history_of(exact))
    assert [wave.value for wave in waves] == pytest.approx(list(exact))
    assert [w.amplitude * np.exp(1j * w.phase) for w in waves] == pytest.approx([*exact.values()])
    assert leading_wave(waves) is waves[2]


def test_a_weak_growing_wave_is_found_beside_exact_steady_ones():
    history = history_of({1.4 + 0j: 1, -0.6 + 0j: 1, 0.05j: 0.005, -0.05j: 0.005}) + 1e-9 * np.cos(
        T**2
    )
    assert leading_wave(fit_waves(T, history)).value == pytest.approx(0.05j, abs=1e-5)


def test_the_first_term_of_saturation_is_no_wave():
    (wave,) = fit_waves(T, history_of({1 + 0.2j: 1, 1 + 0.6j: -1e-6}))
    assert wave.value == pytest.approx(1 + 0.2j)


def test_waves_closer_than_a_spectrum_could_tell_are_told_apart():
    waves = fit_waves(T, history_of({1 - 0.02j: 1, 1.05 - 0.03j: 0.7}))
    assert [wave.value for wave in waves] == pytest.approx([1 - 0.02j, 1.05 - 0.03j])


@pytest.mark.parametrize(
    ("exact", "size"),
    [
        ({1.3 - 0.1j: 1}, 0.01),
        ({1.5 - 0.05j: 1, -1.1 - 0.05j: 0.5}, 0.05),
        ({0.3 + 0.2j: 1}, 0.05 * np.exp(0.2 * T)),
        ({1 - 0.01j: 1}, 0.7),
    ],
)
def test_the_error_of_gamma_is_its_scatter_under_noise(exact, size):
    random = np.random.default_rng(1)
    misses = []
    for _ in range(40):
        waves = fit_waves(T, history_of(exact) + size * noise(random, len(T)))
        assert len(waves) == len(exact)
        misses.append((waves[0].gamma - next(iter(exact)).imag) / waves[0].gamma_error)
    assert 0.5 < np.sqrt(np.mean(np.square(misses))) < 1.5


@pytest.mark.parametrize("drift", [1e-8, 1e-6, 1e-5, 1e-4, 5e-4, 1e-3, 1e-5j, 5e-4j, 2e-3j])
def test_a_wave_that_drifts_is_one_wave_with_an_error_of_the_drifts_size(drift):
    (wave,) = fit_waves(T, np.exp(-1j * T - 0.1 * T + drift * T**2))
    assert wave.value == pytest.approx(1 - 0.1j + 30j * drift, abs=5 * abs(drift))
    assert 5 < wave.gamma_error / abs(drift) < 30


def test_sparse_rows_keep_gamma_and_fold_omega():
    (wave,) = fit_waves(T[::30], history_of({2 - 0.05j: 1})[::30])
    assert wave.value == pytest.approx(2 - 2 * np.pi / 3 - 0.05j)


def test_rows_off_the_cadence_are_left_out():
    time = np.append(T[::3], 29.8)
    (wave,) = fit_waves(time, history_of({1 - 0.1j: 1}, time))
    assert (wave.value, wave.window) == (pytest.approx(1 - 0.1j), pytest.approx((0, 29.7)))


def test_the_linear_stage_is_chosen_over_a_longer_steady_one():
    time = np.arange(0, 600, 0.2)
    saturating = np.exp(-1j * time) / np.sqrt(1 + np.exp(0.4 * (60 - time)))
    wave = leading_wave(fit_linear_stage(time, saturating + 1e-5 * np.exp(1.4j * time)))
    assert wave.value == pytest.approx(1 + 0.2j, abs=1e-4)
    assert 35 < wave.window[1] < 60


def test_damping_is_chosen_over_the_plateau_that_trapping_leaves():
    time = np.arange(0, 600, 0.2)
    trapped = np.exp(-1j * time) * np.sqrt(1 + np.exp(0.2 * (60 - time)))
    assert fit_linear_stage(time, trapped)[0].value == pytest.approx(1 - 0.1j, abs=1e-4)


@pytest.mark.parametrize(
    ("history", "reason"),
    [
        (STANDING[:5], "holds 5 "),
        (0 * STANDING, "zero"),
        (np.where(T < 20, STANDING, np.nan), "not finite"),
        (np.exp(1e-4 * T + 0j), "widen"),
        (1 / (1 + np.exp(15 - T + 0j)), "not a sum of steady waves"),
        (np.exp(-1j * T - 0.03 * (T - 15) ** 2), "not a sum of steady waves"),
        (noise(np.random.default_rng(1), len(T)), "noise"),
        (np.cumsum(noise(np.random.default_rng(2), len(T))), "not a sum of steady waves"),
    ],
)
def test_what_holds_no_steady_wave_is_refused(history, reason):
    with pytest.raises(NoFitError, match=reason):
        fit_waves(T[: len(history)], history)
