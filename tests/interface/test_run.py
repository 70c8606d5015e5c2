"""vlasotile.run, against the program itself."""

import copy
import gc
import json
import pickle
import shutil
import warnings
from pathlib import Path

import launch
import numpy as np
import pytest

import vlasotile
from vlasotile._programs import find_programs

pytestmark = pytest.mark.filterwarnings("error")

INITIAL = "species.electrons.initial"


def initial(x, v):
    return (1 + 0.01 * np.cos(0.5 * x)) * np.exp(-((v - 0.5) ** 2) / 2) / np.sqrt(2 * np.pi)


def last_f(run):
    return run.snapshots["electrons_f"][-1].values


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_file_with_overrides_gives_the_bits_of_the_program(ranks, capfd):
    launch.run(launch.LANDAU, "constants.k=0.4", "time.end=2", "parallel.tile=[16,32]", "-o", "own")
    overrides = {"constants.k": np.float64(0.4), "time": {"end": 2}, "parallel.tile": (16, 32)}
    run = vlasotile.run(launch.LANDAU, overrides, output="out/k-0.4", ranks=ranks)
    assert launch.bits_of("out/k-0.4") == launch.bits_of("own")
    assert (run.folder, run.summary["ranks"]) == (Path("out/k-0.4").absolute(), ranks)
    assert capfd.readouterr() == ("", "")


def test_a_run_knows_its_case_which_keeps_its_formulas(case):
    run = vlasotile.load(vlasotile.run(case, output="out"))
    assert (run.case["time"]["dt"], run.case["scheme"]["degree"]) == (0.1, 5)
    assert json.loads(json.dumps(run.case))["space"]["range"] == [0, 4 * np.pi]
    assert run.summary["steps"] == 10
    again = copy.deepcopy(run.case)
    again["constants"]["k"] = 0.25
    assert vlasotile.run(again).case["space"]["range"] == [0, 8 * np.pi]
    assert launch.bits_of(vlasotile.run(run.case)) == launch.bits_of(run)


def test_a_formula_an_array_and_a_function_give_the_same_run(case):
    run = vlasotile.run(case)
    start = run.snapshots["electrons_f"].sel(time=0)
    for f in (initial, start.values, start.values.tolist(), start, start.T):
        assert last_f(vlasotile.run(case, {INITIAL: f})) == pytest.approx(last_f(run), abs=1e-14)
    case["species"]["electrons"]["initial"] = initial
    assert last_f(vlasotile.run(case)) == pytest.approx(last_f(run), abs=1e-14)
    assert vlasotile.run(case, {"space.points": 8}).snapshots.sizes["x"] == 8
    assert (
        "initial_file"
        not in vlasotile.run(case, {INITIAL: "exp(-v^2)"}).case["species"]["electrons"]
    )
    with pytest.raises(vlasotile.InputError, match="grid"):
        vlasotile.run(case, {INITIAL: start, "constants.k": 0.4})


def test_an_array_stays_with_its_results_and_a_restart_needs_the_same(case):
    def other(x, v):
        return 1.1 * initial(x, v)

    first = vlasotile.run(case, {INITIAL: initial}, output="out")
    assert launch.bits_of(vlasotile.run("out/config.toml")) == launch.bits_of(first)
    before = launch.contents("out")
    for options, cause in (({}, "overwrite=True"), ({"restart": True}, "initial_file")):
        with pytest.raises(vlasotile.InputError, match=cause):
            vlasotile.run(case, {INITIAL: other, "time.end": 2}, output="out", **options)
    assert launch.contents("out") == before
    shutil.move("out", "moved")
    longer = vlasotile.run(case, {INITIAL: initial, "time.end": 2}, output="moved", restart=True)
    assert longer.summary["steps"] == 20
    vlasotile.run(case, {INITIAL: other}, output="moved", overwrite=True)
    assert len(list(Path("moved").glob("initial-*"))) == 1


@pytest.mark.parametrize(
    ("overrides", "options", "message"),
    [
        ({"time.td": 1}, {}, 'time.td: unknown key; did you mean "dt"'),
        ({"time.dt": -1}, {"ranks": 2}, "time.dt: "),
        ({"time.dt": None}, {}, "time.dt: a case cannot hold a NoneType"),
        ({"--overwrite": 1}, {}, "is no key"),
        ({"field.external": np.sin}, {}, "only a species' initial"),
        ({INITIAL: np.ones((19, 67))}, {}, r"shape \(19, 67\).*\(67, 19\)"),
        ({INITIAL: lambda x, v: np.ones(3)}, {}, r"returned the shape \(3,\)"),
        ({INITIAL: lambda x, v: np.exp(1j * x)}, {}, "real numbers"),
        ({INITIAL: lambda x, v: None}, {}, "f is None"),
        ({INITIAL: lambda x, v: np.nan * x}, {}, r"^species.electrons.initial: element \[0\]\[0\]"),
        ({}, {"ranks": 0}, "ranks must be"),
        ({}, {"overwrite": True, "restart": True}, "exclude each other"),
    ],
)
def test_a_refusal_raises_and_leaves_nothing(case, overrides, options, message):
    with pytest.raises(vlasotile.InputError, match=message):
        vlasotile.run(case, overrides, output="out", **options)
    assert not launch.contents(".")


def test_a_run_from_another_has_its_own_copy_of_the_array(case):
    first = vlasotile.run(case, {INITIAL: initial})
    bits = launch.bits_of(first)
    vlasotile.run(first, output="from-run")
    vlasotile.run(first.case, output="from-dict")
    del first
    gc.collect()
    shutil.move("from-run", "moved")
    assert [launch.bits_of(vlasotile.run(name)) for name in ("moved", "from-dict")] == [bits] * 2


def test_the_value_of_a_formula_is_a_number_under_another_key(case):
    length = vlasotile.run(case).case["space"]["range"][1]
    run = vlasotile.run(case, {"constants.k": 0.4, "time.end": length})
    assert run.case["time"]["end"] == 4 * np.pi


def test_earlier_results_do_not_pass_for_those_asked_for(case, monkeypatch):
    vlasotile.run(case, output="out")
    with pytest.warns(vlasotile.VlasotileWarning, match="already reach t = 1,"):
        vlasotile.run(case, {"time.end": 0.5}, output="out", restart=True)
    monkeypatch.setenv("VLASOTILE", "false")
    with pytest.raises(vlasotile.RunError) as caught:
        vlasotile.run(case, output="out", overwrite=True)
    assert caught.value.run is None


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_run_starts_within_a_step_of_slurm(case, monkeypatch, ranks):
    """The variables are those of `srun --pty bash`, with one task."""
    monkeypatch.setattr("vlasotile._job.usable_cores", lambda: 2)
    ones = ("JOBID", "JOB_ID", "TASKS_PER_NODE", "NTASKS", "NNODES", "STEP_NUM_TASKS")
    for name in (*ones, "STEP_ID", "STEPID", "PROCID", "LOCALID", "NODEID"):
        monkeypatch.setenv(f"SLURM_{name}", str(int(name in ones)))
    monkeypatch.setenv("SLURM_NODELIST", "localhost")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "threads share a core")
        assert vlasotile.run(case, ranks=ranks).summary["ranks"] == ranks


def test_a_fault_of_a_dict_names_its_key_and_no_temporary_file(case):
    case["space"]["pionts"] = 3
    with pytest.raises(vlasotile.InputError, match=r"^the case: space.pionts: unknown key"):
        vlasotile.run(case)


def test_a_failure_raises_with_the_results_so_far(case):
    with pytest.raises(vlasotile.RunError, match=r"field\.external") as caught:
        vlasotile.run(case, {"field.external": "t > 0.5 ? sqrt(-1) : 0"})
    assert caught.value.run.summary["status"] == "failed"


def test_warnings_point_at_the_caller(case):
    with pytest.warns(vlasotile.VlasotileWarning, match="v_range") as caught:
        run = vlasotile.run(case, {"species.electrons.v_range": [-3, 3]})
    assert [str(each.message) for each in caught] == run.summary["warnings"]
    assert caught[0].filename == __file__


def test_a_run_that_stops_by_itself_says_so(case):
    with pytest.warns(vlasotile.VlasotileWarning, match="stopped at t = 0.1 .* restart=True"):
        vlasotile.run(case, {"checkpoint.stop_after_minutes": 1e-9})


def test_a_temporary_folder_lives_as_long_as_the_run_or_its_datasets(case, temporaries):
    f = vlasotile.run(case).snapshots["electrons_f"][-1].copy(deep=False)
    gc.collect()
    assert f.values.max() > 0.3
    del f
    gc.collect()
    assert not launch.contents(temporaries)
    assert not launch.contents(".")


def test_a_pickled_run_keeps_its_folder(case):
    pickled = pickle.dumps(vlasotile.run(case))
    gc.collect()
    assert pickle.loads(pickled).summary["status"] == "finished"


def test_the_program_is_that_named_then_that_on_path_then_the_checkouts(monkeypatch, tmp_path):
    for name in ("named", "bin/vlasotile", "build/vlasotile"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).symlink_to(launch.PROGRAM)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("VLASOTILE", str(tmp_path / "named"))
    assert find_programs().solver == tmp_path / "named"
    monkeypatch.delenv("VLASOTILE")
    assert find_programs().solver == tmp_path / "bin/vlasotile"
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("sys.prefix", str(tmp_path / "none"))
    monkeypatch.setattr("vlasotile._programs.__file__", str(tmp_path / "scripts/vlasotile/a.py"))
    assert find_programs().solver == tmp_path / "build/vlasotile"


def test_the_packages_have_the_version_of_the_program():
    version = launch.run("--version").stdout.split()[1]
    for file, line in [
        ("scripts/pyproject.toml", f'version = "{version}"'),
        ("conda/recipe.yaml", f'version: "{version}"'),
        ("CITATION.cff", f"version: {version}"),
    ]:
        assert f"{line}\n" in (launch.ROOT / file).read_text()
