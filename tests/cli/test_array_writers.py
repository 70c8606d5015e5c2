"""Initial files as NumPy, h5py, xarray, openPMD-api and MATLAB write them, read by their metadata.

The grid is square where that could hide a mistake, and f has no symmetry.
"""

from pathlib import Path

import h5py
import hdf5storage
import numpy as np
import openpmd_api
import pytest
import xarray as xr
from launch import f_of, messages, refusal, run, warnings_about

POINTS = 37
X = (np.arange(POINTS) + 0.5) * 4 * np.pi / POINTS
V = -7 + (np.arange(POINTS) + 0.5) * 14 / POINTS
DX, DV = X[1] - X[0], V[1] - V[0]
F = np.outer(np.exp(-((V - 1) ** 2) / 2), 0.4 + 0.04 * np.sin(X / 2 + 1))
LABELLED = xr.DataArray(F, dims=("v", "x"), coords={"v": V, "x": X}, name="f")
# Tiles that split both axes, so that each read is of a part.
KEYS = [f"species.electrons.v_points={POINTS}", "time.steps=0", "parallel.tile=[16,8]"]
FILE = "species.electrons.initial_file=f0"


def read(case, *keys, ranks=1):
    done = run(case, *KEYS, FILE, *keys, ranks=ranks)
    assert messages(done, "warning") == warnings_about("share a core", done)
    return f_of("output/wave", 0)


def save_npy(array, version=None):
    with Path("f0").open("wb") as file:
        np.lib.format.write_array(file, array, version=version)


def save_hdf5(array, attributes=None, **others):
    with h5py.File("f0", "w") as file:
        file.update(f=array, **others)
        file["f"].attrs.update(attributes or {})


def save_groups(arrays):
    with h5py.File("f0", "w") as file:
        file.update(arrays)


def save_scales():
    with h5py.File("f0", "w") as file:
        file.update(f=F.T[:, ::-1], a=X, b=V[::-1])
        for index, name in enumerate("ab"):
            file[name].make_scale()
            file["f"].dims[index].attach_scale(file[name])


def save_labels():
    with h5py.File("f0", "w") as file:
        file["f"] = F.T
        file["f"].dims[0].label = "x"


def save_openpmd(array, component=openpmd_api.Record_Component.SCALAR, **settings):
    series = openpmd_api.Series("f0.h5", openpmd_api.Access.create)
    mesh = series.iterations[0].meshes["f"]
    for name, value in settings.items():
        setattr(mesh[component] if name in ("position", "unit_SI") else mesh, name, value)
    mesh[component].reset_dataset(openpmd_api.Dataset(array.dtype, array.shape))
    mesh[component].store_chunk(array.copy())
    series.close()
    Path("f0.h5").rename("f0")


def save_matlab(**arrays):
    hdf5storage.savemat("f0.mat", arrays, store_python_metadata=False, truncate_existing=True)
    Path("f0.mat").rename("f0")


CELLS = {"axis_labels": ["v", "x"], "grid_spacing": [DV, DX], "grid_global_offset": [-7, 0]}
CENTRES = {**CELLS, "grid_global_offset": [V[0], X[0]]}
FORTRAN = {"axisLabels": ["x", "v"], "dataOrder": "F"}
EXACT = {
    "npy": lambda: save_npy(F),
    "npy in Fortran order": lambda: save_npy(np.asfortranarray(F)),
    "npy of version 3, big-endian": lambda: save_npy(F.astype(">f8"), (3, 0)),
    "npy with axes of length 1": lambda: save_npy(np.asfortranarray(F[None, :, None, :, None])),
    "h5py with axes of length 1": lambda: save_hdf5(F[None, :, :, None]),
    "h5py with vectors beside it": lambda: save_hdf5(F[::-1], v=V[::-1], x=X.astype("f4")),
    "h5py with edges beside it": lambda: save_hdf5(F, v=np.linspace(-7, 7, POINTS + 1)),
    "h5py with another species' v": lambda: save_hdf5(F, v_electrons=V, v_ions=V / 40),
    "h5py with v in a parent group": lambda: save_groups({"e/f": F[::-1], "v": V[::-1]}),
    "h5py with v in a group of grids": lambda: save_groups({"a/f": F[::-1], "grid/vx": V[::-1]}),
    "h5py with a v for each species": lambda: save_hdf5(F[::-1], ve=V[::-1], ions_v=V, v=V),
    "h5py with data beside it": lambda: save_hdf5(F, E_x=X / 2, f_v=V**3, u=V / 2, V=np.sin(X)),
    "h5py with meshgrids": lambda: save_hdf5(
        F.T, **dict(zip("XV", np.meshgrid(X, V, indexing="ij"), strict=True))
    ),
    "h5py with rounded coordinates": lambda: save_hdf5(F, x=X.round(4), v=V.round(4)),
    "h5py with scales": save_scales,
    "h5py with labels": save_labels,
    "h5py with axisLabels": lambda: save_hdf5(F.T, {"axisLabels": np.array([b"x", b"v"])}),
    "h5py with 0 as its fill value": lambda: save_hdf5(F, {"_FillValue": 0}),
    "openPMD in Fortran order": lambda: save_hdf5(
        F, {**FORTRAN, "gridSpacing": [DX, DV], "gridGlobalOffset": [0, -7]}
    ),
    "openPMD-api's defaults": lambda: save_openpmd(F),
    "openPMD cells": lambda: save_openpmd(F, **CELLS, position=[0.5, 0.5]),
    "openPMD nodes on the centres": lambda: save_openpmd(F, **CENTRES),
    "openPMD with unitSI": lambda: save_openpmd(4 * F, **CENTRES, unit_SI=0.25),
    "openPMD component": lambda: save_openpmd(
        F.T, "e", **{name: values[::-1] for name, values in CENTRES.items()}
    ),
    "MATLAB's meshgrid": lambda: save_matlab(f=F, x=X, v=V, note="a"),
    "MATLAB's ndgrid": lambda: save_matlab(f=F.T.copy()),
}


@pytest.mark.parametrize("writer", EXACT)
def test_an_array_is_read_as_its_file_describes_it(case, writer):
    EXACT[writer]()
    assert np.array_equal(read(case), F)


@pytest.mark.parametrize("number_type", ["<f2", ">f4"])
def test_a_short_float_of_numpy_is_read_exactly(case, number_type):
    save_npy(F.astype(number_type))
    assert np.array_equal(read(case), F.astype(number_type))


@pytest.mark.parametrize("array", [F[1:], F[1:].T], ids=["meshgrid", "ndgrid"])
def test_the_shape_tells_the_order_of_an_oblong_array_of_matlab(case, array):
    save_matlab(f=array.copy())
    assert np.array_equal(read(case, f"species.electrons.v_points={POINTS - 1}"), F[1:])


def test_vectors_beside_an_oblong_array_tell_its_order(case):
    save_hdf5(F[1:].T, x=X, v=V[1:])
    keys = [f"species.electrons.v_points={POINTS - 1}", f"species.electrons.v_range=[{DV - 7},7]"]
    exchanged = refusal(case, *KEYS, FILE, f"space.points={POINTS - 1}")
    assert "exchange space.points and v_points" in exchanged
    assert np.array_equal(read(case, *keys), F[1:])


def test_a_vector_serves_a_grid_of_one_column(case):
    save_npy(F[:, 0])
    assert np.array_equal(read(case, "space.points=1"), F[:, :1])


BACKWARDS = slice(None, None, -1)
DATA_ARRAYS = {
    "plain": LABELLED,
    "with no names": xr.DataArray(F),
    "transposed": LABELLED.T,
    "with names alone": xr.DataArray(F.T, dims=("x", "vx")),
    "descending": LABELLED.isel(v=BACKWARDS),
    "one time, all backwards": LABELLED.T.isel(v=BACKWARDS, x=BACKWARDS).expand_dims(time=[3.0]),
    "auxiliary coordinates": xr.DataArray(
        F.T[::-1], dims=("i", "j"), coords={"x": ("i", X[::-1]), "v": ("j", V)}
    ),
    "indices and auxiliary coordinates": xr.DataArray(
        F[::-1], dims=("j", "i"), coords={"j": range(POINTS), "w": ("j", V[::-1])}
    ),
    "beside a mean velocity": xr.Dataset(
        {"u": ("a", X), "f": (("a", "b"), F.T), "v": ("b", V), "x": ("a", X)}
    ),
}
# SciPy writes the classic format, and h5netcdf netCDF-4.
each_engine = pytest.mark.parametrize("engine", ["scipy", "h5netcdf"])


@each_engine
@pytest.mark.parametrize("name", DATA_ARRAYS)
def test_a_data_array_is_read_by_its_dimensions_and_coordinates(case, engine, name):
    DATA_ARRAYS[name].to_netcdf("f0", engine=engine)
    assert np.array_equal(read(case), F)


@each_engine
def test_packed_records_are_read_as_xarray_reads_them(case, engine):
    packing = {"dtype": "i2", "scale_factor": 2.0**-16, "add_offset": 0.25, "_FillValue": -32768}
    LABELLED.to_netcdf("f0", engine=engine, encoding={"f": packing}, unlimited_dims=["v"])
    expected = xr.load_dataarray("f0", engine=engine).to_numpy()
    assert abs(expected - F).max() < 1e-5
    assert np.array_equal(read(case, ranks=3), expected)


def with_mask(engine, fill):
    masked = LABELLED.where((V[:, None] != V[3]) | (X[5] != X)).T
    masked.to_netcdf("f0", engine=engine, encoding={"f": {"_FillValue": fill}})


def cut_short(count):
    Path("f0").write_bytes(Path("f0").read_bytes()[:count])


def damage(old, new):
    Path("f0").write_bytes(Path("f0").read_bytes().replace(old, new, 1))


def save_classic():
    LABELLED.to_netcdf("f0", engine="scipy")


NODES = np.linspace(0, 4 * np.pi, POINTS, endpoint=False)
FAULTS = {
    "another range": (
        lambda: LABELLED.assign_coords(v=2 * V).to_netcdf("f0", engine="h5netcdf"),
        f"v runs from {2 * V[0]:.7g} to {2 * V[-1]:.7g}, but the centres of the case's cells in "
        f"[-7, 7] run from {V[0]:.7g} to {V[-1]:.7g}; set v_range = [-14, 14]",
    ),
    "linspace": (lambda: save_hdf5(F, x=NODES), "by the coordinates /x its x runs from 0 to"),
    "linspace in MATLAB": (lambda: save_matlab(f=F, v=np.linspace(-7, 7, POINTS)), "another grid"),
    "uneven": (
        lambda: LABELLED.assign_coords(v=V + np.sin(np.pi * V / V[-1]) / 20).to_netcdf("f0"),
        "runs unevenly",
    ),
    "another species' range": (lambda: save_hdf5(F, v_electrons=2 * V, v=V), "/v_electrons"),
    "out of order": (lambda: LABELLED.roll(x=5, roll_coords=True).to_netcdf("f0"), "out of order"),
    "a stack beside another array": (lambda: save_hdf5(np.stack([F, F]), phi=F), "/f or /phi"),
    "packed and masked by default": (
        lambda: save_hdf5(np.where(F < 0.1, -32767, 1e4 * F).astype("i2"), {"scale_factor": 1e-4}),
        "fill value -32767",
    ),
    "below the valid range": (lambda: save_hdf5(F, {"valid_min": 0.1}), "masked"),
    "nodes half a cell off": (lambda: save_openpmd(F, **CELLS), "(position 0)"),
    "another unit of length": (
        lambda: save_hdf5(
            F, {"gridSpacing": [DV, DX], "gridGlobalOffset": [-7, 0], "gridUnitSI": 2}
        ),
        "gridUnitSI 2",
    ),
    "a history": (lambda: LABELLED.rename(v="time").to_netcdf("f0"), "[time][x] = [37][37]"),
    "masked": (lambda: with_mask("h5netcdf", -999), "element [5][3] of the array, which is [37]"),
    "masked, classic": (lambda: with_mask("scipy", -999), "masked: it holds the fill value -999"),
    "masked by default": (lambda: save_hdf5(np.where(F < 0.1, 9.969209968386869e36, F)), "masked"),
    "a scale in words": (lambda: save_hdf5(F, {"scale_factor": "2"}), "not one finite number"),
    "integers": (lambda: save_npy(F.astype("u1")), "[37][37] of uint8"),
    "objects": (lambda: save_npy(F.astype(object)), "of Python objects"),
    "a stack": (lambda: save_npy(np.asfortranarray([F, F])), "[2][37][37] of float64"),
    "npy cut short": (lambda: (save_npy(F), cut_short(-1)), "truncated"),
    "npy cut in its header": (lambda: (save_npy(F), cut_short(40)), "truncated"),
    "npy of a later version": (lambda: (save_npy(F), damage(b"Y\1", b"Y\4")), "version 4"),
    "npy of a long header": (lambda: (save_npy(F), damage(b"Y\1", b"Y\2")), "limit is 65536"),
    "npy of no shape": (lambda: (save_npy(F), damage(b"37,", b"-7,")), "no list of sizes"),
    "netCDF cut short": (lambda: (save_classic(), cut_short(-8)), "truncated"),
    "netCDF cut in its header": (lambda: (save_classic(), cut_short(40)), "truncated"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_file_that_is_not_of_the_grid_is_refused_with_what_was_found(case, fault):
    write, cause = FAULTS[fault]
    write()
    assert cause in refusal(case, *KEYS, FILE)


BLOB = np.outer(np.exp(-(V**2)), np.exp(-((X - 6) ** 2)))
DOUBTS = {
    "looks transposed": lambda: save_npy(F.T),
    "taken as f(x, v)": lambda: save_matlab(f=BLOB),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_square_array_whose_order_is_in_doubt_gets_one_warning(case, doubt):
    DOUBTS[doubt]()
    (warning,) = messages(run(case, *KEYS, FILE, "time.steps=5"), "warning")
    assert doubt in warning
