"""A folder in which studies run on stand-ins, whose times are known."""

import json
import os
import sys
from pathlib import Path

import pytest
from launch import LANDAU, csv_rows
from markdown_tables import tables_in
from matplotlib.figure import Figure

from vlasotile._scaling import machine
from vlasotile._scaling.command import main

STAND_IN = Path(__file__).with_name("stand_in.py")
COMMANDS = ("mpiexec", "mpirun", "srun", "sbatch", "squeue", "qsub", "qselect")


class Desk:
    """A folder with a study file, a build and an output folder, and the command run on them."""

    def __init__(self, root, capsys):
        self.root, self._capsys = root, capsys
        self.build, self.output = root / "build", root / "out"
        self.study = root / "study.toml"

    def write(self, text, case=LANDAU, repeats=1):
        self.study.write_text(f"case = {json.dumps(str(case))}\nrepeats = {repeats}\n{text}")

    def run(self, *options, status=0):
        """Run the command, require that exit status, and return what was printed."""
        return self.command(
            self.study, "-o", self.output, "--build", self.build, *options, status=status
        )

    def command(self, *words, status=0):
        found = main(list(map(str, words)))
        printed = self._capsys.readouterr()
        assert found == status, printed
        return printed

    def calls(self, name):
        log = self.root / "calls"
        calls = map(json.loads, log.read_text().splitlines() if log.exists() else [])
        return [call for call in calls if call["name"] == name]

    def results(self):
        return csv_rows(self.output / "results.csv")

    def table(self, place=0):
        return tables_in((self.output / "table.md").read_text())[place]


@pytest.fixture
def bare_desk(tmp_path, capsys, monkeypatch):
    for name in ("VLASOTILE", "SLURM_JOB_NUM_NODES", "PBS_NODEFILE"):
        monkeypatch.delenv(name, raising=False)
    return Desk(tmp_path, capsys)


@pytest.fixture
def desk(bare_desk, tmp_path, monkeypatch):
    """A machine of four cores, on which every program is a stand-in and no picture is rendered."""
    launchers = (f"bin/{name}" for name in COMMANDS)
    for name in ("build/vlasotile", "build/bench/emulate", *launchers):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{STAND_IN.read_text()}")
        path.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("STAND_IN_FOLDER", str(tmp_path))
    monkeypatch.setattr(machine, "usable_cores", lambda: 4)
    monkeypatch.setattr(Figure, "savefig", lambda _, path, **__: path.touch())
    return bare_desk
