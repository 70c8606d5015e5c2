"""Starting from an array in an HDF5 file."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from launch import bits_of, f_of, refusal, run

FILE = "species.electrons.initial_file"
DATASET = "species.electrons.initial_dataset"


def save(options=None, **arrays):
    with h5py.File("f0.h5", "w") as file:
        for name, array in arrays.items():
            file.create_dataset(name, data=array, **(options or {}))


def refusal_of_file(case, name, *arguments, ranks=1):
    message = refusal(case, f"{FILE}={name}", *arguments, ranks=ranks)
    assert FILE in message
    return message


@pytest.fixture(scope="module")
def f0(finished):
    return f_of(finished.folder, 0)


@pytest.mark.parametrize(("ranks", "threads"), [(1, 1), (3, 2)])
def test_the_first_snapshot_gives_the_run_again(case, finished, ranks, threads):
    start = f"{FILE}={finished.folder}/snapshots/data_000000.h5"
    run(case, start, "-o", "again", ranks=ranks, threads=threads)
    assert bits_of("again") == bits_of(finished.folder)


@pytest.mark.parametrize("solver", [[], ["--reference"]], ids=str)
def test_a_later_snapshot_and_its_time_go_on_with_a_drive(case, solver):
    # `unsplit` owes no kick, so its snapshot is its whole state.
    driven = [case, "field.external=0.1*sin(k*x - 2*t)", "scheme.method=unsplit"]
    run(*driven, "output.snapshot_every=4", "-o", "whole")
    rest = [f"{FILE}=whole/snapshots/data_000004.h5", "time.start=0.4", "time.end=1"]
    run(*driven, *rest, *solver, "-o", "rest")
    assert abs(f_of("rest", 6) - f_of("whole", 10)).max() < 1e-13


@pytest.mark.parametrize(
    ("number_type", "options"),
    [("f2", {}), (">f4", {}), ("g", {}), ("f8", {"chunks": (7, 5), "compression": "gzip"})],
    ids=str,
)
def test_any_float_type_is_read_exactly(case, f0, number_type, options):
    save(options=options, f=f0.astype(number_type))
    run(case, f"{FILE}=f0.h5", "time.steps=0")
    assert np.array_equal(f_of("output/wave", 0), f0.astype(number_type).astype(float))


@pytest.mark.parametrize("name", ["/runs/b", "runs/b", "b", "latest"])
def test_one_of_several_arrays_is_chosen_by_name(case, f0, name):
    save(**{"runs/a": 2 * f0, "runs/b": f0})
    with h5py.File("f0.h5", "a") as file:
        file["latest"] = h5py.SoftLink("/runs/b")
    run(case, f"{FILE}=f0.h5", f"{DATASET}={name}", "time.steps=0")
    assert np.array_equal(f_of("output/wave", 0), f0)


def with_hole(f):
    holed = f.copy()
    holed[100, 3] = np.nan
    return holed


FAULTS = {
    "transposed": (lambda f: {"f": f.T}, "[37][101] of float64, and the case needs [v][x] = [101]"),
    "wrong shape": (lambda f: {"f": f[1:]}, "[100][37] of float64, and the case needs [v][x] ="),
    "three axes": (lambda f: {"f": np.stack([f, f])}, "[2][101][37] of float64, and the case"),
    "no matrix": (lambda f: {"a": f[0], "b": f[1] > 0}, "/a ([37] of float64)"),
    "no array": (lambda f: {}, "it holds no array"),
    "complex": (lambda f: {"f": f + 0j}, "[101][37] of complex numbers"),
    "integers": (lambda f: {"f": f.astype("i2")}, "[101][37] of int16, with no scale_factor"),
    "several": (lambda f: {"a": f, "b": f}, "set initial_dataset to /a or /b"),
    "not finite": (lambda f: {"f": with_hole(f)}, "element [100][3]"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_an_unfit_array_is_refused_with_its_fault(case, f0, fault):
    arrays, cause = FAULTS[fault]
    save(**arrays(f0))
    assert cause in refusal_of_file(case, "f0.h5")


def test_a_fault_that_one_rank_finds_ends_all(case, f0):
    save(f=with_hole(f0))
    assert "element [100][3]" in refusal_of_file(case, "f0.h5", ranks=3)


def test_a_filter_that_hdf5_lacks_is_named(case, f0):
    save(options={"compression": "lzf"}, f=f0.round(2))
    assert "compressed with lzf" in refusal_of_file(case, "f0.h5")


@pytest.mark.parametrize("part", ["file", "array"])
def test_a_newer_format_of_hdf5_is_named(case, f0, part):
    save(f=f0)
    data = bytearray(Path("f0.h5").read_bytes())
    with h5py.File("f0.h5") as file:
        # The version of the superblock, or of the layout message that holds the array's address.
        layout = b"\x03\x01" + file["f"].id.get_offset().to_bytes(8, "little")
    data[8 if part == "file" else data.index(layout)] = 99
    Path("f0.h5").write_bytes(data)
    assert "newer format" in refusal_of_file(case, "f0.h5")


def test_an_unfit_file_is_refused_with_its_fault(case, finished):
    shutil.copytree(finished.folder, "old")
    snapshot = "old/snapshots/data_000010.h5"
    Path("cut.h5").write_bytes(Path(snapshot).read_bytes()[:-1000])
    np.savez("f.npz", f=[1.0])
    scipy.io.savemat("f.mat", {"f": [1.0]})
    for arguments, cause in [
        (["absent.h5"], "No such file"),
        (["old/config.toml"], "name a whole HDF5 file"),
        (["f.npz"], "save f alone with numpy.save"),
        (["f.mat"], "save it with -v7.3"),
        (["cut.h5", "--dry-run"], "truncated"),
        (["old/checkpoints/checkpoint_000010.h5"], "--restart"),
        ([snapshot, "species.electrons.v_range=[-6,6]"], "set v_range = [-7, 7]"),
        ([snapshot, f"{DATASET}=phi"], 'no one array "phi"'),
        ([snapshot, "-o", "old", "--overwrite"], "would remove"),
    ]:
        assert cause in refusal_of_file(case, *arguments)
