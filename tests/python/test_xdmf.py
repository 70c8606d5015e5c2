"""snapshots/index.xmf, as VTK's reader sees it. ParaView's "XDMF Reader" is the same code."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import launch
import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

SMALL = [launch.LANDAU, "space.points=14", "species.electrons.v_points=47", "time.dt=0.1"]
IONS = ["charge=1", "mass=9", "v_range=[-1,3]", "v_points=20", "initial=maxwellian(v,1,0.3)"]
BOTH = ["species.electrons.charge=-1", *(f"species.ions.{key}" for key in IONS)]


def series(folder):
    """Yield each time, with the x, the v and the f[v, x] of each species' cells."""
    reader = vtkXdmfReader()
    reader.SetFileName(str(folder / "snapshots/index.xmf"))
    reader.UpdateInformation()
    for moment in reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()):
        reader.UpdateTimeStep(moment)
        blocks = reader.GetOutputDataObject(0)
        species = {}
        for index in range(blocks.GetNumberOfBlocks()):
            image = blocks.GetBlock(index)
            x, v = (
                image.GetOrigin()[axis]
                + (np.arange(image.GetDimensions()[axis] - 1) + 0.5) * image.GetSpacing()[axis]
                for axis in (1, 2)
            )
            values = image.GetCellData().GetArray(0)
            f = vtk_to_numpy(values).reshape(len(v), len(x))
            species[values.GetName()] = (x, v, f.copy())
        yield moment, species


def shapes(folder):
    """The shape of f by step, once its values are found to be those of the snapshot."""
    found = {}
    for moment, species in series(folder):
        step = round(moment / 0.1)
        f = species["electrons_f"][2]
        assert np.array_equal(f, launch.f_of(folder, step))
        found[step] = f.shape
    return found


@pytest.mark.parametrize("stride", [(1, 1), (3, 2)], ids=str)
def test_vtk_finds_free_streaming_at_its_times_and_places(tmp_path, stride):
    folder = tmp_path / "résultats d'été & co"
    launch.run(
        *SMALL,
        *BOTH,
        *("field.coupling=0", "constants.alpha=0.5", "time.start=-0.25", "time.steps=5"),
        *("output.snapshot_every=2", f"output.snapshot_stride={list(stride)}", "-o", folder),
    )
    found = dict(series(folder))
    assert list(found) == [-0.25 + step * 0.1 for step in (0, 2, 4, 5)]
    for moment, species in found.items():
        x, v, f = species["electrons_f"]
        assert x == pytest.approx((np.arange(14)[:: stride[0]] + 0.5) * 4 * np.pi / 14, rel=1e-13)
        wave = 1 + 0.5 * np.cos(0.5 * (x - v[:, None] * (moment + 0.25)))
        assert f == pytest.approx(wave * np.exp(-(v[:, None] ** 2) / 2) / np.sqrt(2 * np.pi), 2e-4)
        x, v, f = species["ions_f"]
        assert v == pytest.approx(-1 + (np.arange(20)[:: stride[1]] + 0.5) * 0.2, rel=1e-13)
        assert f[:, -1] == pytest.approx(np.exp(-((v - 1) ** 2) / 0.18) / np.sqrt(0.18 * np.pi))


def test_a_restart_with_another_stride_lists_each_snapshot_with_its_own_grid(tmp_path):
    first = ["time.steps=9", "output.snapshot_every=1", "checkpoint.every_steps=4"]
    launch.run(*SMALL, *first, "checkpoint.keep=9", "-o", tmp_path)
    # As if killed at step 9, with a checkpoint from step 4.
    for name in ["summary.json", *(f"checkpoints/checkpoint_00000{step}.h5" for step in (8, 9))]:
        (tmp_path / name).unlink()
    (tmp_path / "snapshots/data_000001.h5").write_text("damaged")
    second = ["time.steps=8", "output.snapshot_every=2", "output.snapshot_stride=[2,4]"]
    launch.run(*SMALL, *second, "--restart", "-o", tmp_path, ranks=2)
    whole = dict.fromkeys([0, 2, 3, 4, 5, 7], (47, 14))
    assert list(shapes(tmp_path).items()) == sorted({**whole, 6: (12, 7), 8: (12, 7)}.items())


def test_a_killed_run_leaves_an_index_of_its_snapshots(tmp_path):
    snapshots = tmp_path / "snapshots"
    endless = ["time.steps=1e9", "output.snapshot_every=1", "--quiet"]
    with launch.started(*SMALL, *endless, "-o", tmp_path) as process:
        # By then the index has outgrown its room twice.
        launch.wait_until((snapshots / "data_000080.h5").exists)
        process.kill()
    ElementTree.parse(snapshots / "index.xmf")
    written = len(list(snapshots.glob("data_*.h5")))
    assert list(shapes(tmp_path)) in (list(range(written)), list(range(written - 1)))


def test_the_index_moves_with_its_folder_and_goes_with_its_snapshots(tmp_path):
    launch.run(*SMALL, "time.steps=3", "-o", tmp_path / "first")
    moved = Path(shutil.move(tmp_path / "first", tmp_path / "moved"))
    assert list(shapes(moved)) == [0, 3]
    launch.run(*SMALL, "time.steps=3", "output.snapshot_every=0", "--overwrite", "-o", moved)
    assert not list(moved.glob("snapshots/*"))
