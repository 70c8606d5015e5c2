"""Each test starts in an empty folder of its own, and keeps its run in `out` there."""

import shutil

import pytest

pytest.register_assert_rewrite("launch", "runs")

from runs import OUT, TO_STEP_20, finished_run  # noqa: E402


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def at_step_20():
    """A finished run with checkpoints of steps 14 and 20. The last row is off its cadence."""
    shutil.copytree(finished_run(*TO_STEP_20), OUT)
