"""vlasotile-tune, on a stand-in whose fast settings are known, and on the real program."""

import subprocess

import launch
import pytest

from vlasotile import _tune


@pytest.fixture
def tune(desk, capsys, monkeypatch):
    """Time is up after so many runs, whatever this machine's speed."""

    def has_time(trials, part, runs=1):
        return len(desk.calls("vlasotile")) + runs < 60 * part

    monkeypatch.setattr(_tune.Trials, "has_time", has_time)

    def command(*words):
        assert _tune.main([str(launch.LANDAU), "--build", str(desk.build), *map(str, words)]) == 0
        return capsys.readouterr().out

    return command


def test_it_climbs_to_the_fast_tile_and_solver_and_says_what_they_change(tune, monkeypatch):
    monkeypatch.setenv("FAKE_FAST", "field.solver=local parallel.tile=[64,32]")
    printed = tune()
    assert printed.endswith(f"{launch.LANDAU} field.solver=local 'parallel.tile=[64,32]'\n")
    assert "0.25 (0.25 to 0.25) of the default's time" in printed
    assert "last bits" in printed


def test_keys_that_the_user_gives_stay_and_the_default_wins_a_tie(desk, tune, monkeypatch):
    monkeypatch.setenv("FAKE_FAST", "field.solver=local")
    printed = tune("field.solver=spectral")
    assert "Nothing was faster than the default, 1 x 4 threads" in printed
    assert printed.endswith(f"{launch.LANDAU} field.solver=spectral\n")
    assert {call["arguments"][1] for call in desk.calls("mpiexec")} == {"1", "2", "4"}


def test_on_a_cluster_it_uses_and_prints_the_profiles_launcher(desk, tune, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_NUM_NODES", "2")
    monkeypatch.chdir(desk.root)
    (desk.root / "site.toml").write_text("cores_per_node = 4\nenvironment.OMP_PLACES = 'cores'")
    line = tune("--machine", "site.toml", "--nodes", 2).splitlines()[-1]
    assert line.startswith("    srun --nodes=2 --ntasks=2 ")
    assert " env OMP_PLACES=cores OMP_NUM_THREADS=4 " in line
    assert not list(desk.root.glob("vlasotile-tune-*"))


def test_the_line_that_it_prints_runs_the_real_case(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    words = [
        str(launch.LANDAU),
        "output.trace_steps=[300,301]",
        "--build",
        str(launch.PROGRAM.parent),
    ]
    assert _tune.main([*words, "--seconds", "3"]) == 0
    assert not list(tmp_path.iterdir())
    line = capsys.readouterr().out.splitlines()[-1]
    subprocess.run(line, shell=True, check=True, timeout=launch.TIMEOUT_SECONDS)
    assert launch.summary_of("output/landau")["steps"] == 400
    assert _tune.main([*words, "time.dtt=1"]) == 2
    assert 'did you mean "dt"' in capsys.readouterr().err
