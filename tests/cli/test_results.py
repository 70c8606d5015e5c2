"""What a run writes, and how its options change that."""

import re
import shutil
from pathlib import Path

import pytest
from launch import ROOT, bits_of, contents, error_of, f_of, rows_of, run, summary_of


def test_results_go_to_a_folder_named_after_the_case(finished):
    files = {"config.toml", "diagnostics.csv", "summary.json", "checkpoints/checkpoint_000010.h5"}
    snapshots = {"snapshots/data_000000.h5", "snapshots/data_000010.h5"}
    assert files | snapshots <= set(contents(finished.folder))
    assert not list(finished.folder.rglob("*.partial"))
    assert finished.printed.stdout.endswith("results in output/wave\n")


def test_the_summary_describes_the_run(finished):
    summary = finished.summary
    expected = {"format": 1, "status": "finished", "steps": 10, "time": 1, "ranks": 1, "threads": 1}
    assert {key: summary[key] for key in expected} == expected
    assert summary["updates_per_second"] * summary["loop_seconds"] == pytest.approx(37 * 101 * 10)
    assert re.fullmatch(r"[0-9a-f]{16}", summary["checksum"])


def test_the_manual_lists_the_keys_and_phases_of_the_summary(finished):
    section = (ROOT / "docs/output.md").read_text().split("\n## summary.json\n")[1]

    def first_column(heading):
        table = section.split(f"\n| {heading} |")[1].split("\n\n")[0]
        cells = "".join(row.split("|")[1] for row in table.splitlines()[2:])
        return set(re.findall(r"`(\w+)`", cells))

    assert first_column("key") == set(finished.summary)
    assert first_column("phase") == set(finished.summary["phases"])
    assert first_column("share") == set(finished.summary["shares"])
    assert first_column("entry") == set(finished.summary["provenance"])


def test_three_ranks_of_two_threads_write_the_same_bits(case, finished):
    printed = run(case, "-o", "three", ranks=3, threads=2)
    summary = summary_of("three")
    assert (summary["ranks"], summary["threads"]) == (3, 2)
    assert bits_of("three") == bits_of(finished.folder)
    assert (f_of("three", 10) == f_of(finished.folder, 10)).all()
    assert printed.stdout.count("results in") == 1


def test_the_written_config_gives_the_same_bits(case, finished):
    run(case, "time.dt=pi/30", "constants.k=0.4", "scheme.degree=7", "-o", "first")
    run("first/config.toml", "-o", "second")
    assert bits_of("second") == bits_of("first")
    assert summary_of("first")["checksum"] != finished.summary["checksum"]


def test_an_untidy_file_reads_as_the_clean_one(case, finished):
    text = case.read_text().replace("= 37", "=\t37.0") + '[scheme]\nmethod = "STRANG"\n'
    Path("untidy.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    run("untidy.toml")
    assert summary_of("output/untidy")["checksum"] == finished.summary["checksum"]


def test_the_reference_solver_writes_the_same_files(case, finished):
    run(case, "--reference", "-o", "serial")
    assert set(contents("serial")) == set(contents(finished.folder))
    assert summary_of("serial")["variant"] == "reference"
    f = f_of(finished.folder, 10)
    assert abs(f_of("serial", 10) - f).max() < 1e-12 * f.max()
    for serial, tiled in zip(rows_of("serial"), rows_of(finished.folder), strict=True):
        assert list(serial) == list(tiled)
        # The phase of a harmonic near rounding level is noise.
        names = [name for name in tiled if not name.endswith("_phase")]
        assert [serial[name] for name in names] == pytest.approx(
            [tiled[name] for name in names], rel=1e-11, abs=1e-12
        )


def test_overwrite_replaces_the_results_and_no_other_file(case, finished):
    folder = Path(shutil.copytree(finished.folder, "old results"))
    foreign = ["notes.txt", "mine.toml", "snapshots/data_mine.h5"]
    for name in foreign:
        (folder / name).write_text(name)
    run(case, "time.steps=3", "--overwrite", "-o", folder)
    assert [(folder / name).read_text() for name in foreign] == foreign
    assert not (folder / "snapshots/data_000010.h5").exists()
    assert [row["step"] for row in rows_of(folder)] == [0, 1, 2, 3]


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_failure_on_the_way_gives_status_1_and_keeps_the_rows_so_far(case, ranks):
    done = run(case, "field.external=log(0.52 - t)", "-o", "failed", ranks=ranks, status=1)
    assert "field.external" in error_of(done)
    assert summary_of("failed")["status"] == "failed"
    assert [row["step"] for row in rows_of("failed")] == [0, 1, 2, 3, 4, 5]


def test_the_last_sound_step_keeps_its_row_when_the_next_cannot_be_prepared(case):
    run(case, "field.external=log(0.52 - t)", "scheme.method=unsplit", "-o", "failed", status=1)
    assert rows_of("failed")[-1]["step"] == 5
