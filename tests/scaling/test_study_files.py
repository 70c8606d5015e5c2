"""Studies and machine profiles: those that ship, and those that must be refused."""

import re
from pathlib import Path

import pytest
from launch import CONFIGS, run

from vlasotile._errors import InputError
from vlasotile._scaling.command import parse
from vlasotile._scaling.machine import load_machine, this_machine
from vlasotile._scaling.plan import plan_of
from vlasotile._scaling.plots import VARIANT_COLOURS
from vlasotile._scaling.study import load_study

PROFILES = sorted((CONFIGS / "machines").glob("*.toml"))
STUDIES = sorted((CONFIGS / "studies").glob("*.toml"))


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_every_shipped_study_loads(path):
    # Only a study for a cluster names a profile in the command that its comment gives.
    is_for_cluster = "--machine" in path.read_text()
    profiles = [["--machine", str(of)] for of in PROFILES] if is_for_cluster else [[]]
    for profile in profiles:
        members = plan_of(parse([str(path), *profile])).members
        assert min(len(member.study.points) for member in members) > 1


def test_the_emulated_studies_model_one_machine_and_the_contests_hold_every_variant():
    trial, contest, *others = (
        load_study(CONFIGS / f"studies/{name}.toml", this_machine()).points
        for name in ("richard-2018-emulated", "contest", "contest-measured", "granularity")
    )
    costs = [{str((of.emulate, of.network)) for of in points} for points in (trial, contest)]
    assert costs[0] == costs[1]
    listed = {line.split()[0] for line in run("--list-variants").stdout.splitlines()}
    for points in (contest, *others):
        assert {point.overrides["parallel.variant"] for point in points} == listed
    assert set(VARIANT_COLOURS) == listed
    assert len(set(VARIANT_COLOURS.values())) == len(listed)


def test_an_alternative_may_be_for_some_node_counts_alone(desk):
    desk.write("layout.nodes = [1, 2]\nvary = [{time.dt = 1}, {time.dt = 2, on_nodes = 2}]")
    points = load_study(desk.study, load_machine(PROFILES[0])).points
    assert [(of.layout.nodes, *of.overrides.values()) for of in points] == [(1, 1), (2, 1), (2, 2)]


@pytest.mark.parametrize(("name", "ranks", "threads"), [("knl", 4, 17), ("skylake", 2, 24)])
def test_a_profile_gives_the_layout_of_the_paper(name, ranks, threads):
    machine = load_machine(CONFIGS / f"machines/{name}.toml")
    points = load_study(CONFIGS / "studies/hyperthreading.toml", machine).points
    shapes = {(p.layout.ranks_per_node, p.layout.threads, p.layout.cores_per_node) for p in points}
    assert shapes == {(ranks, threads, ranks * threads), (ranks, 2 * threads, ranks * threads)}


def test_lists_multiply_and_repeated_sections_add(desk):
    desk.write("""
        set.parallel.tile = [64, 32]
        vary = [{parallel.ghosts = ["copy", "alias"], "time.dt" = [1, 2]}, {parallel.chunk = 4}]
        network = [{}, {latency = [1e-3, 2e-3], delays = "HALO"}]
        layout.ranks_per_node = [1.0, "cores"]
    """)
    desk.study.write_bytes(b"\xef\xbb\xbf" + desk.study.read_bytes().replace(b"\n", b"\r\n"))
    points = load_study(desk.study, this_machine()).points
    assert len(points) == (4 + 1) * (1 + 2) * 2
    assert {str(point.layout) for point in points} == {"1 x 1 x 4", "1 x 4 x 1"}
    assert all("parallel.tile=[64,32]" in point.case_arguments for point in points)
    assert (points[0].kind, points[-1].kind) == ("measured", "emulated")
    assert points[-1].variables["VLASOTILE_NETWORK_DELAYS"] == "halo"


def test_numbers_may_be_in_quotes(desk):
    desk.write("format = '1'\nlayout.ranks_per_node = '2'\nnetwork.latency = ' 1e-3'")
    desk.study.write_text(re.sub(r"repeats = \d+", 'repeats = "7"', desk.study.read_text()))
    study = load_study(desk.study, this_machine())
    [point] = study.points
    assert (study.repeats, point.layout.ranks_per_node) == (7, 2)
    assert float(point.variables["VLASOTILE_NETWORK_LATENCY"]) == 1e-3


@pytest.mark.parametrize(("encoding", "cause"), [("utf-16", "UTF-16"), ("latin-1", ":2: the line")])
def test_a_study_in_another_encoding_is_told_to_use_utf_8(desk, encoding, cause):
    desk.study.write_text("repeats = 1\n# d\u00e9j\u00e0\n", encoding=encoding)
    assert re.search(f"{cause}.*as UTF-8", desk.run(status=2).err)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timeout_minuets = 2", 'timeout_minuets: unknown key; did you mean "timeout_minutes"?'),
        ("[layouts]", 'did you mean "layout"?'),
        ("layout.thread = 2", 'layout.thread: unknown key; did you mean "threads"?'),
        ("layout.threads = [1, 0]", "layout.threads: expected a whole number"),
        ("layout.threads = true", "expected a whole number"),
        ("layout.threads = []", "at least one value"),
        ("layout.threads = [1, 1]", "listed twice"),
        ("layout.ranks_per_node = 'core'", 'did you mean "cores"?'),
        ("layout = 3", "expected a section"),
        ("layout.nodes = 2", "--machine"),
        ("layout.threads_per_core = 2", "--machine"),
        ("timeout_minutes = nan", "a number above 0"),
        ("timeout_minutes = 1e9", "at most"),
        ("format = 2", "format: expected 1"),
        ("set.time.dt = 1\nvary.time.dt = [1, 2]", "only one of"),
        ("set.variant = 'persistent'", "a key of the case"),
        ("vary.network.latency = [1, 2]", "put it under [network]"),
        ("weak.space.points = 64", "{nodes}"),
        ("environment.OMP_NUM_THREADS = 2", "layout.threads"),
        ("environment.'A B' = 2", "name of an environment variable"),
        ("network = {latency = 1, delays = 'hallo'}", 'did you mean "halo"?'),
        ("network.latency = -1", "0 or more"),
        ("network.delays = 'halo'", "network.latency: this key is required"),
        ("emulate.seconds_per_point = 0", "above 0"),
        ("vary = {on_nodes = 2, time.dt = 1}", "2 is not in layout.nodes"),
        ("timed_steps = 'traced'", "output.trace_steps"),
        ("report = 'richard'", 'did you mean "richard-2018"?'),
        ("layout.threads = two", "line 3"),
        ("layout.threads = 'two'", "expected a whole number"),
        ("timeout_minutes\u00a0= 2", "invisible space"),
        ("```toml", "remove the ``` lines"),
        ("report = \u201crichard-2018\u201d", "curly quotes"),
        ("timeout_minutes = 1,5", "decimal comma"),
        ("case = 'other.toml'", "give each key and section once"),
    ],
)
def test_a_bad_study_is_refused_before_anything_is_written(desk, text, message):
    desk.write(text)
    [line] = desk.run(status=2).err.splitlines()
    assert message in line
    assert line.startswith(f"error: {desk.study}")
    assert not desk.output.exists()


@pytest.mark.parametrize(
    ("profile", "study", "message"),
    [
        ("core_per_node = 4", "", 'did you mean "cores_per_node"?'),
        ("", "", "cores_per_node: this key is required"),
        ("cores_per_node = 4\nsbatch = '--qos=a'", "", "a list of options"),
        ('cores_per_node = 4\nsbatch = ["--comment=a\\nb"]', "", "on one line"),
        ("cores_per_node = 4\nsrun = ['--ntasks=3']", "", "leave out --ntasks"),
        ("cores_per_node = 4\nlauncher = ['mpirun', '{rank}']", "", 'did you mean "ranks"?'),
        ("cores_per_node = 4\nlauncher = 'mpirun -n {ranks}'", "", "a list of words"),
        ("cores_per_node = 4\nlauncher = ['a']\nsrun = ['--b']", "", "takes its place"),
        ("cores_per_node = 4\nsubmit = ['qsub']", "", "both `submit` and `queue`"),
        ("cores_per_node = 4", "layout.threads = 5", "need 5 cores"),
        ("cores_per_node = 4", "layout.threads_per_core = 2", "max_threads_per_core"),
        ("cores_per_node = 4", "layout.nodes = 2\nnetwork.latency = 1", "one node"),
    ],
)
def test_a_bad_profile_or_a_study_that_does_not_fit_it_is_refused(desk, profile, study, message):
    desk.write(study)
    (desk.root / "site.toml").write_text(profile)
    assert message in desk.run("--machine", desk.root / "site.toml", status=2).err


def test_a_missing_case_or_program_is_named(desk):
    desk.write("", case="none.toml")
    assert f"no file {desk.root / 'none.toml'}" in desk.run(status=2).err
    desk.write("network.latency = 1")
    assert "bench_slow_network" in desk.run(status=2).err


def test_a_file_without_end_is_refused():
    for load in (load_machine, lambda path: load_study(path, this_machine())):
        with pytest.raises(InputError, match="/dev/zero has over"):
            load(Path("/dev/zero"))
