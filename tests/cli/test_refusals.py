"""Bad input gives exit status 2 and one message with the cause, and changes no file."""

import shutil
from pathlib import Path

import pytest
from launch import refusal

INITIAL = "species.electrons.initial"
# 32 TiB, in few enough tiles that memory is what runs out.
HUGE_GRID = ["space.points=2^21", "species.electrons.v_points=2^21", "parallel.tile=[8192,8192]"]


EDITS = {
    "unknown key": ("v_points", "v_pionts", ":9: species.electrons.v_pionts", 'mean "v_points"'),
    "unknown section": ("[time]", "[tmie]", ":11: tmie", 'mean "time"'),
    "missing key": ("dt = 0.1\n", "", ":11: time.dt", "required"),
    "wrong type": ("dt = 0.1", "dt = true", ":12: time.dt", "a number"),
    "out of range": ("points = 37", "points = 0", ":6: space.points", "from 1 to"),
    "unknown name": ("alpha*", "alhpa*", f":10: {INITIAL}", 'mean "alpha"'),
    "decimal comma": ("dt = 0.1", "dt = 0,1", ":12: time.dt", "decimal comma"),
    "f not finite": ("maxwellian(v, 0, 1)", "sqrt(v)", f":10: {INITIAL}", "at x = "),
}


@pytest.mark.parametrize("fault", EDITS)
def test_a_fault_in_the_file_is_refused_with_its_line_and_key(case, fault):
    old, new, place, cause = EDITS[fault]
    Path("bad.toml").write_text(case.read_text().replace(old, new))
    message = refusal("bad.toml")
    assert message.startswith(f"error: bad.toml{place}: ")
    assert cause in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["time.td=1"], "command line: time.td"),
        (["parallel.variant=none-such"], "parallel.variant"),
        (["parallel.chunk=2"], 'set parallel.variant to "task-chunked"'),
        (["parallel.variant=bsp", "parallel.priorities=none"], '"bsp" has no such option'),
        (["time.dt", "0.05"], "is not KEY=VALUE"),
        (["time.dt=1e30"], "smaller time.dt"),
        (["field.external=1/t"], "field.external"),
        (["--overwirte"], "--overwirte"),
        (["--output"], "--output"),
        (["--output", ""], "--output"),
        (["--json"], "requires --dry-run"),
        (["--ranks", "2"], "requires --dry-run"),
        (["--dry-run", "--ranks", "0"], "--ranks must be"),
        (["--dry-run", "--reference"], "excludes"),
        (["--dry-run", f"{INITIAL}=log(v)"], INITIAL),
        (["--reference", f"{INITIAL}=log(v)"], INITIAL),
        (HUGE_GRID, "TiB of memory"),
        (["--reference", *HUGE_GRID], "TiB of memory"),
    ],
    ids=str,
)
def test_a_bad_argument_is_refused_with_its_cause(case, arguments, cause):
    assert cause in refusal(case, *arguments)


def test_a_case_file_is_required():
    assert "no case file" in refusal()


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_missing_case_file_is_named(ranks):
    assert "absent.toml: cannot read" in refusal("absent.toml", ranks=ranks)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_folder_with_results_is_refused(case, finished, ranks):
    shutil.copytree(finished.folder, "output/wave")
    assert "--overwrite" in refusal(case, ranks=ranks)


def test_bad_input_with_overwrite_keeps_the_old_results(case, finished):
    shutil.copytree(finished.folder, "output/wave")
    assert INITIAL in refusal(case, "--overwrite", f"{INITIAL}=log(v)")


def test_a_file_is_no_output_folder(case):
    Path("notes").write_text("mine")
    assert "cannot use 'notes" in refusal(case, "-o", "notes")


def test_the_reference_solver_refuses_several_ranks(case):
    assert "--reference is serial" in refusal(case, "--reference", ranks=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["time.td=1"], "time.td"),
        (HUGE_GRID, "TiB of memory"),
        ([f"{INITIAL}=1/(v < 6.8)"], "f is infinite"),
    ],
    ids=["found by every rank", "found by each node", "found by the last rank alone"],
)
def test_three_ranks_refuse_with_one_voice(case, arguments, cause):
    assert cause in refusal(case, *arguments, ranks=3)
