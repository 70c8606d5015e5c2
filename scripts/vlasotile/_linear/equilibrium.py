"""Reads what linear theory needs of a run: its parameters, and its x-averaged initial f."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vlasotile._errors import NoRootError, ResultsError
from vlasotile._linear.collisions import MODELS_WITH_BATH, CollidingMaxwellian
from vlasotile._linear.dispersion import TOLERANCE, Dispersion, Species
from vlasotile._read.config import SIDES, Config
from vlasotile._read.diagnostics import Columns
from vlasotile._read.moments import Moments, field_times, moments_of_fields, moments_of_snapshot
from vlasotile._read.snapshots import snapshot_paths

#: Of the peak density. Below this a plasma is a slab or a clump, and has no plane waves.
_VACUUM = 0.1
#: Of the mean. A larger ripple couples the harmonics enough to shift a root.
_LARGE_RIPPLE = 0.15


@dataclass(frozen=True)
class Parameters:
    """The values of config.toml. A species' strength is coupling charge^2 / mass."""

    config: Config
    length: float
    start: float
    dt: float
    strengths: dict[str, float]

    def wavenumber(self, mode: int) -> float:
        """Between walls the modes count half waves."""
        return (1 if self.config.has_walls else 2) * math.pi * mode / self.length

    def plasma_frequency(self, columns: Columns) -> float:
        """Return that of the mean initial densities."""
        numbers = {name: columns.get(f"{name}_number", [0])[0] for name in self.strengths}
        square = sum(abs(strength * numbers[name]) for name, strength in self.strengths.items())
        return math.sqrt(square / self.length)

    def left_out(self) -> list[str]:
        """Return what drives the run, but is no part of the theory."""
        config = self.config
        drives = ["external field"] if config.constant("field", "external") != 0 else []
        walls = [(f"wall.{side}", key) for side in SIDES for key in ("potential", "field")]
        if any(config.constant(*key) is None for key in walls):
            drives.append("driven wall")
        if any(config.constant(f"species.{name}", "source") != 0 for name in self.strengths):
            drives.append("source")
        pairs = [
            (f"species.{one}.collisions.with", other)
            for one in self.strengths
            for other in self.strengths
        ]
        if any(config.constant(*key) != 0 for key in pairs):
            drives.append("collisions between species")
        return drives


def read_parameters(folder: Path) -> Parameters:
    config = Config(folder)
    try:
        low, high = config.value("space", "range")
        strengths = {
            name: config.value("field", "coupling")
            * config.value(f"species.{name}", "charge") ** 2
            / config.value(f"species.{name}", "mass")
            for name in config.species
        }
        start, dt = (config.value("time", key) for key in ("start", "dt"))
        return Parameters(config, high - low, start, dt, strengths)
    except (TypeError, ValueError) as error:
        raise config.unreadable(error) from error


def read_dispersion(
    folder: Path, parameters: Parameters, columns: Columns, mode: int | None
) -> Dispersion:
    """Return the relation that this mode obeys, or any k. Raises NoRootError if there is none."""
    if parameters.config.has_background_profile:
        raise NoRootError("it is for a uniform plasma, and field.background varies")
    if parameters.config.has_walls:
        _require_mirrors(parameters.config, mode)
    species, left_out = [], []
    for name, moments in _initial_moments(folder, parameters, columns).items():
        sink_rate = _sink_rate(parameters.config, name)
        one = Species(parameters.strengths[name], moments.v, moments.mean_f, sink_rate)
        if one.strength:
            left_out += _nonuniformity(name, moments)
        try:
            one = replace(one, collisions=_collisions(parameters.config, name, one))
        except _CollisionsLeftOutError as reason:
            left_out.append(f"collisions of {name} ({reason})")
        species.append(one)
    return Dispersion(species, _screening(parameters, columns), left_out)


class _CollisionsLeftOutError(Exception):
    """The message says why the theory cannot take a species' collisions."""


def _collisions(config: Config, name: str, species: Species) -> CollidingMaxwellian | None:
    section = f"species.{name}.collisions"
    model, frequency = config.value(section, "model", "none"), config.constant(section, "nu")
    if model == "none" or frequency == 0 or not species.f.any():
        return None
    if frequency is None:
        raise _CollisionsLeftOutError("it takes only a nu that is a number")
    v, f = species.v, species.f
    density = f.sum() * (v[-1] - v[0]) / max(len(v) - 1, 1)
    if model in MODELS_WITH_BATH:
        velocity, temperature = (
            config.constant(section, key) for key in ("velocity", "temperature")
        )
        if velocity is None or temperature is None:
            raise _CollisionsLeftOutError("it takes only a uniform, steady bath")
        variance = temperature / config.value(f"species.{name}", "mass")
    else:
        velocity = float(v @ f / f.sum())
        variance = (v - velocity) ** 2 @ f / f.sum()
    with np.errstate(all="ignore"):
        maxwellian = (
            density
            * np.exp(-((v - velocity) ** 2) / (2 * variance))
            / np.sqrt(2 * np.pi * variance)
        )
    if not np.abs(f - maxwellian).max() <= 1e-3 * f.max():
        raise _CollisionsLeftOutError("the initial f is not the Maxwellian that they lead to")
    return CollidingMaxwellian(model, frequency, density, velocity, math.sqrt(variance))


def _require_mirrors(config: Config, mode: int | None) -> None:
    """A wave between mirrors is half of a periodic one, if the walls let it have E = 0."""
    for side in SIDES:
        usual = config.value(f"wall.{side}", "particles")
        for name in config.species:
            if config.value(f"species.{name}.{side}", "particles", usual) != "reflect":
                raise NoRootError(f"it is for walls that reflect, and the {side} one takes {name}")
    fixed = [config.has(f"wall.{side}", "potential") for side in SIDES]
    if config.has("boltzmann") and any(fixed):
        raise NoRootError("Boltzmann electrons tie all modes to a wall's potential; give its field")
    if all(fixed) and mode and mode % 2 == 1:
        raise NoRootError("two walls at given potentials couple the odd modes; try --mode 2")


def _screening(parameters: Parameters, columns: Columns) -> float:
    """Return 1 / (the Debye length of the Boltzmann electrons)^2, or 0 without them."""
    config = parameters.config
    if not config.has("boltzmann"):
        return 0
    is_given = config.has("boltzmann", "density")
    is_neutral = config.value("field", "background") == "neutral"
    if is_given and (
        config.value("boltzmann", "model") == "linear" or (is_neutral and config.has_walls)
    ):
        density = config.value("boltzmann", "density")
    else:
        density = (config.constant("field", "background") or 0) + sum(
            config.value(f"species.{name}", "charge") * columns[f"{name}_number"][0]
            for name in config.species
        ) / parameters.length
    temperature = config.value("boltzmann", "temperature")
    return float(config.value("field", "coupling") * density / temperature)


def _sink_rate(config: Config, species: str) -> float:
    rate = config.constant(f"species.{species}", "sink_rate")
    if rate is None:
        raise NoRootError(f"it is for a uniform, steady sink, and that of {species} varies")
    return rate


def _initial_moments(folder: Path, parameters: Parameters, columns: Columns) -> dict[str, Moments]:
    """Return every species at the start. Raises NoRootError if the run did not keep that."""
    try:
        if field_times(folder)[:1].tolist() == [parameters.start]:
            return moments_of_fields(folder, 0)
        if (path := snapshot_paths(folder).get(0)) is None:
            raise NoRootError(
                "the run kept no initial f; set output.snapshot_every or output.fields_every"
            )
        moments = moments_of_snapshot(path, 0)
    except ResultsError as error:
        raise NoRootError(str(error)) from error
    if moments.keys() != parameters.strengths.keys():
        raise NoRootError(f"{path} holds other species than config.toml")
    for name, one in moments.items():
        if len(one.v) > 1 and f"{name}_number" in columns:
            number = one.mean_f.sum() * (one.v[1] - one.v[0]) * parameters.length
            if not math.isclose(number, columns[f"{name}_number"][0], rel_tol=TOLERANCE):
                raise NoRootError(
                    f"the first snapshot misses the number of {name}; lower "
                    "output.snapshot_stride, or set output.fields_every"
                )
    return moments


def _nonuniformity(name: str, moments: Moments) -> list[str]:
    """Name a large ripple. Raises NoRootError for a species that leaves a vacuum."""
    peak = moments.density.max()
    if peak <= 0:
        return []
    if moments.density.min() < _VACUUM * peak:
        raise NoRootError(
            f"it is for a uniform plasma, and the initial density of {name} falls to "
            f"{max(0, moments.density.min() / peak):.1%} of its peak"
        )
    for quantity in ("density", "temperature"):
        values = getattr(moments, quantity)
        if np.ptp(values) > 2 * _LARGE_RIPPLE * values.mean():
            ripple = np.ptp(values) / 2 / values.mean()
            return [f"ripple of {ripple:.0%} in the initial {quantity} of {name}"]
    return []
