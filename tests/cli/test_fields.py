"""fields.h5 and strided snapshots."""

import h5py
import numpy as np
import pytest
from launch import bits_of, contents, run

# A drifting wave of heavy ions, beside the electrons.
IONS = [
    "species.electrons.charge=-1",
    *("species.ions.charge=2", "species.ions.mass=3"),
    *("species.ions.v_range=[-4,5]", "species.ions.v_points=67"),
    "species.ions.initial=(1 + 0.2*cos(k*x)) * maxwellian(v, 0.7, 0.5) / 2",
]
EVERY_THIRD = [*IONS, "output.fields_every=3"]
STEPS = [0, 3, 6, 9, 10]


def fields_of(folder):
    with h5py.File(f"{folder}/fields.h5") as file:
        return {name: array[...] for name, array in file.items()}


def meshes_of(folder, step):
    """Each array of a snapshot, with the coordinates along each of its axes."""
    with h5py.File(f"{folder}/snapshots/data_{step:06}.h5") as file:
        meshes = {}
        for name, mesh in file[f"data/{step}/meshes"].items():
            array = mesh["x"] if name == "E" else mesh
            grid = zip(mesh.attrs["gridGlobalOffset"], mesh.attrs["gridSpacing"], strict=True)
            axes = [
                offset + (np.arange(array.shape[axis]) + array.attrs["position"][axis]) * spacing
                for axis, (offset, spacing) in enumerate(grid)
            ]
            meshes[name] = (array[...], axes)
        return meshes


@pytest.fixture(scope="module")
def whole(case, tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    run(case, *EVERY_THIRD, "output.snapshot_every=3", "-o", folder)
    return folder


def test_free_streaming_has_the_moments_of_its_formula(case):
    run(case, *EVERY_THIRD, "field.coupling=0", "scheme.degree=9", "time.start=2", "-o", "free")
    fields = fields_of("free")
    assert list(fields["time"]) == [2 + step * 0.1 for step in STEPS]
    assert fields["x"] == pytest.approx((np.arange(37) + 0.5) * 4 * np.pi / 37, rel=1e-14)
    assert fields["ions_v"] == pytest.approx(-4 + (np.arange(67) + 0.5) * 9 / 67, abs=1e-14)

    # The wave's part of f is a Maxwellian whose drift is complex.
    k, drift, variance, t = 0.5, 0.7, 0.25, fields["time"][:, None] - 2
    wave = 0.2 * np.exp(1j * k * (fields["x"] - drift * t) - variance * (k * t) ** 2 / 2)
    wave_drift = drift - 1j * k * variance * t
    density = (1 + wave.real) / 2
    flux = (drift + (wave * wave_drift).real) / 2
    second = (drift**2 + variance + (wave * (wave_drift**2 + variance)).real) / 2
    mean_f = np.exp(-((fields["ions_v"] - drift) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi)
    expected = {
        "ions_density": density,
        "ions_current": 2 * flux,
        "ions_temperature": 3 * (second / density - (flux / density) ** 2),
        "ions_mean_f": np.tile(mean_f, (len(STEPS), 1)),
    }
    for name, values in expected.items():
        assert fields[name] == pytest.approx(values, abs=1e-10), name


def test_each_row_holds_the_moments_of_that_steps_snapshot(whole):
    fields = fields_of(whole)
    for row, step in enumerate(STEPS):
        meshes = meshes_of(whole, step)
        f, (v, _) = meshes["electrons_f"]
        assert np.array_equal(fields["E"][row], meshes["E"][0])
        assert fields["electrons_current"][row] == pytest.approx(-v @ f * 14 / 101, abs=1e-14)
        assert fields["electrons_mean_f"][row] == pytest.approx(f.mean(axis=1), rel=1e-13, abs=0)


@pytest.mark.parametrize("method", ["strang", "unsplit"])
def test_the_reference_solver_gives_the_same_fields(case, method):
    run(case, *EVERY_THIRD, f"scheme.method={method}", "-o", "tiled")
    run(case, *EVERY_THIRD, f"scheme.method={method}", "--reference", "-o", "serial")
    tiled, serial = fields_of("tiled"), fields_of("serial")
    assert list(tiled) == list(serial)
    for name in tiled:
        assert tiled[name] == pytest.approx(serial[name], abs=1e-12), name


def test_fields_do_not_change_the_run(case, finished):
    run(case, "output.fields_every=1", "-o", "watched")
    assert bits_of("watched") == bits_of(finished.folder)


@pytest.mark.parametrize(
    ("ranks", "threads", "stride", "layout"),
    [
        (1, 3, (2, 3), ["parallel.tile=[5,32]", "parallel.variant=task-last"]),
        (4, 1, (23, 5), ["parallel.tile=[9,32]"]),
        (3, 2, (1, 200), ["parallel.decomposition=strips"]),
    ],
    ids=str,
)
def test_any_layout_gives_the_same_fields_and_every_nth_point(
    case, whole, ranks, threads, stride, layout
):
    options = [*EVERY_THIRD, *layout, f"output.snapshot_stride={list(stride)}", "-o", "other"]
    run(case, *options, ranks=ranks, threads=threads)
    assert contents("other")["fields.h5"] == contents(whole)["fields.h5"]
    strided = meshes_of("other", 10)
    for name, (values, axes) in meshes_of(whole, 10).items():
        kept = tuple(slice(None, None, n) for n in stride[: values.ndim][::-1])
        assert np.array_equal(strided[name][0], values[kept]), name
        for found, axis, part in zip(strided[name][1], axes, kept, strict=True):
            assert found == pytest.approx(axis[part], abs=1e-13), name


def test_the_rows_survive_the_growth_of_the_file(case):
    # A row of 4 MB, so that the file is copied after 3 rows and after 6.
    wide = ["space.points=2^17", "species.electrons.v_points=2", "species.electrons.v_range=[0,1]"]
    quiet = ["field.coupling=0", "output.snapshot_every=0", "checkpoint.enabled=false"]
    run(case, *wide, *quiet, "species.electrons.initial=1+cos(k*x)/2", "output.fields_every=1")
    fields = fields_of("output/wave")
    t = np.arange(11)[:, None] * 0.1
    density = 1 + sum(np.cos(0.5 * (fields["x"] - v * t)) for v in (0.25, 0.75)) / 4
    assert abs(fields["electrons_density"] - density).max() < 1e-12


def test_a_temperature_near_a_vacuum_is_not_a_number(case):
    """A slab streams freely into a vacuum, where the interpolation rings."""
    slab = "species.electrons.initial=(1 - tanh(4*abs(x - 6) - 8))/2*maxwellian(v,0,1)"
    run(case, slab, "field.coupling=0", "output.fields_every=1")
    with h5py.File("output/wave/fields.h5") as file:
        density, temperature = file["electrons_density"][...], file["electrons_temperature"][...]
    assert density.min() < 0
    known = np.isfinite(temperature)
    assert known[density > 0.2].all()
    assert np.isnan(temperature[density < 1e-6]).all()
    assert temperature[0, known[0]] == pytest.approx(1)
    assert 0 < temperature[known].min() <= temperature[known].max() < 7**2
