"""Studies on stand-ins for Slurm and PBS, whose jobs the tests start themselves."""

import json
import shutil
import subprocess

import pytest
from launch import CONFIGS, LANDAU

AWKWARD = """a b 'c' "d" $(touch expanded) `touch expanded` \\ %j #x=\nline"""


@pytest.fixture
def cluster(desk):
    profile = desk.root / "site.toml"
    profile.write_text("""
        cores_per_node = 4
        ranks_per_node = 2
        sbatch = ["--account=abc", '--comment=a "b" $(c) #d']
        srun = ["--mpi=pmix"]
        setup = "export FROM_SETUP=yes"
        environment = {OMP_PLACES = "threads", OMP_PROC_BIND = "close"}
    """)
    return ("--machine", profile)


def let_jobs_end(desk, *scripts, status=0):
    for script in scripts:
        done = subprocess.run(["bash", desk.output / "jobs" / script], check=False, cwd=desk.root)
        assert done.returncode == status
    (desk.root / "queue").write_text("")


def test_a_job_for_each_node_count_is_submitted_once_and_collected(desk, cluster):
    desk.write("layout.nodes = [1, 2]\nenvironment.OMP_PROC_BIND = 'spread'", repeats=2)
    desk.run(*cluster)
    assert "in the queue" in desk.run(*cluster).out
    assert "scancel" in desk.run(*cluster, "--overwrite", status=2).err
    assert len(desk.calls("sbatch")) == 2
    assert {result["status"] for result in desk.results()} == {"pending"}

    let_jobs_end(desk, "nodes-1.sh", "nodes-2.sh", "nodes-2.sh")
    desk.run(*cluster, "--collect")
    assert [(row["runs"], row["speed-up"]) for row in desk.table()] == [
        ("2", "1.00"),
        ("2", "1.50"),
    ]
    assert len(desk.calls("srun")) == 4
    step, rank = desk.calls("srun")[-1], desk.calls("vlasotile")[-1]
    assert {"--nodes=2", "--ntasks=4", "--cpus-per-task=2", "--mpi=pmix"} < set(step["arguments"])
    expected = {"FROM_SETUP": "yes", "OMP_PLACES": "threads", "OMP_PROC_BIND": "spread"}
    assert expected.items() < rank["env"].items()


def test_only_the_runs_that_a_job_left_undone_are_submitted_again(desk, cluster):
    desk.write("layout.nodes = [1, 2]")
    desk.run(*cluster)
    let_jobs_end(desk, "nodes-1.sh")
    assert "1 of 2 runs are not done" in desk.run(*cluster, "--collect", status=1).err
    desk.run(*cluster)
    scripts = [call["arguments"][-1] for call in desk.calls("sbatch")]
    assert scripts == ["nodes-1.sh", "nodes-2.sh", "nodes-2.sh"]
    assert len(list(desk.output.glob("jobs/nodes-2.*sh"))) == 2, "the first script is kept"


def test_a_job_goes_on_after_a_failed_run(desk, cluster):
    desk.write("environment = [{FAKE_ERROR = 'no'}, {}]")
    desk.run(*cluster)
    let_jobs_end(desk, "nodes-1.sh", status=1)
    desk.run(*cluster, "--collect", status=1)
    assert [result["status"] for result in desk.results()] == ["failed", "finished"]


def test_a_job_whose_runs_all_fail_stops_early_and_fails(desk, cluster):
    desk.write("environment.FAKE_ERROR = 'no'", repeats=60)
    desk.run(*cluster)
    let_jobs_end(desk, "nodes-1.sh", status=1)
    assert len(desk.calls("srun")) == 3


def test_nothing_is_submitted_while_squeue_fails(desk, cluster):
    desk.write("")
    desk.run(*cluster)
    (desk.root / "queue").unlink()
    assert "squeue" in desk.run(*cluster, status=1).err
    assert len(desk.calls("sbatch")) == 1


def test_the_users_text_reaches_the_program_as_it_was_written(desk, cluster):
    desk.output = desk.root / AWKWARD.replace("\\ %j", "")
    case = desk.root / f"{AWKWARD}.toml"
    case.write_text(LANDAU.read_text())
    quoted = json.dumps(AWKWARD)
    desk.write(f"set.field.external = {quoted}\nenvironment.NOTE = {quoted}", case=case)
    desk.run(*cluster)
    let_jobs_end(desk, "nodes-1.sh")
    desk.run(*cluster, "--collect")
    [rank] = desk.calls("vlasotile")
    assert f"field.external={quoted}" in rank["arguments"]
    assert rank["env"]["NOTE"] == desk.results()[0]["environment.NOTE"] == AWKWARD
    assert not list(desk.root.rglob("expanded"))


@pytest.mark.parametrize("name", ["100%june", "a\\b"])
def test_a_folder_whose_path_slurm_would_misread_is_refused(desk, cluster, name):
    desk.output = desk.root / name
    desk.write("")
    assert "Slurm misreads" in desk.run(*cluster, status=2).err


def test_a_dry_run_prints_the_scripts_and_writes_nothing(desk, cluster):
    desk.write("timeout_minutes = 1.5\nlayout.nodes = 3", repeats=4)
    lines = desk.run(*cluster, "--dry-run").out.splitlines()
    options = ["--nodes=3", "--time=7", "--exclusive", r'--comment="a \"b\" $(c) #d"']
    assert {f"#SBATCH {option}" for option in options} < set(lines[: lines.index("set -e")])
    assert not desk.output.exists()
    assert not desk.calls("sbatch")


@pytest.mark.parametrize(
    ("limit", "hours"),
    [("", 1 * 31 / 60 + 4 * 13 / 60), ("90", 7.5), ("2:30:00", 12.5), ("1-6", 150), ("6:00", 0.5)],
)
def test_limits_follow_the_nodes_and_a_dry_run_gives_their_total(desk, limit, hours):
    profile = desk.root / "site.toml"
    profile.write_text("cores_per_node = 4\n" + f"sbatch = ['--time={limit}']" * bool(limit))
    desk.write("timeout_minutes = 2\ntimeout_node_minutes = 8\nlayout.nodes = [1, 4]", repeats=3)
    assert (
        f"2 jobs, at most {hours:.1f} node-hours" in desk.run("--machine", profile, "--dry-run").out
    )


@pytest.mark.parametrize(("cap", "nodes"), [(9, ["4", "8"]), (2, ["2"])])
def test_a_cap_leaves_out_larger_points_or_moves_the_smallest(desk, cluster, cap, nodes):
    desk.write("layout.nodes = [4, 8, 16]")
    desk.run(*cluster, "--max-nodes", cap)
    desk.command(desk.output, "--collect")
    assert [result["nodes"] for result in desk.results()] == nodes


def test_jobs_run_the_case_as_it_was_when_they_were_submitted(desk, cluster):
    case = desk.root / "case.toml"
    case.write_text(LANDAU.read_text())
    desk.write("", case=case)
    desk.run(*cluster)
    case.write_text("edited = true")
    let_jobs_end(desk, "nodes-1.sh")
    assert "has changed" in desk.run(*cluster, "--collect").err
    [summary] = desk.output.glob("runs/*/summary.json")
    assert json.loads(summary.read_text())["case"] == LANDAU.read_text()


@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [
        ('"--account=abc"', '"--account=abc", "--partition=other"', "sbatch"),
        ("FROM_SETUP=yes", "FROM_SETUP=no", "setup"),
        ("--mpi=pmix", "--mpi=pmi2", "srun"),
        ('"--account=abc"', '"--account=other", "--time=5"', None),
    ],
)
def test_runs_on_another_partition_or_modules_are_not_mixed_in(desk, cluster, old, new, refused):
    desk.write("")
    desk.run(*cluster)
    let_jobs_end(desk, "nodes-1.sh")
    desk.write("", repeats=2)
    cluster[1].write_text(cluster[1].read_text().replace(old, new))
    printed = desk.run(*cluster, status=2 if refused else 0)
    assert (f"({refused})" in printed.err) == bool(refused)
    assert len(desk.calls("sbatch")) == (1 if refused else 2)


def test_a_copy_of_the_folder_alone_is_collected_where_there_is_no_slurm(desk, cluster):
    desk.write("layout.nodes = [1, 2]")
    desk.run(*cluster)
    let_jobs_end(desk, "nodes-1.sh", "nodes-2.sh")
    desk.run(*cluster, "--collect")
    table = (desk.output / "table.md").read_text()
    desk.output = desk.output.rename(desk.root / "at home")
    for path in (desk.study, cluster[1], desk.root / "bin/squeue", desk.output / "table.md"):
        path.unlink()
    shutil.rmtree(desk.build)
    desk.command(desk.output, "--collect")
    assert (desk.output / "table.md").read_text() == table
    assert (desk.output / "scaling.pdf").exists()


def test_a_study_runs_inside_an_allocation_that_is_large_enough(desk, cluster, monkeypatch):
    desk.write("layout.nodes = [1, 2, 4]")
    assert "no allocation" in desk.run(*cluster, "--in-allocation", status=2).err
    monkeypatch.setenv("SLURM_JOB_NUM_NODES", "2")
    assert "--max-nodes 2" in desk.run(*cluster, "--in-allocation", status=2).err
    assert "--machine" in desk.run("--in-allocation", status=2).err
    desk.run(*cluster, "--in-allocation", "--max-nodes", "2")
    assert not desk.calls("sbatch")
    assert [row["speed-up"] for row in desk.table()] == ["1.00", "1.50"]
    assert desk.calls("vlasotile")[0]["env"]["FROM_SETUP"] == "yes"


def test_an_allocation_is_not_wasted_on_runs_that_all_fail(desk, cluster, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_NUM_NODES", "1")
    desk.write("environment.FAKE_ERROR = 'no'", repeats=60)
    assert "57 of 60 runs are not done" in desk.run(*cluster, "--in-allocation", status=1).err


def test_the_pbs_profile_submits_asks_and_launches_by_its_own_commands(desk):
    pbs = ("--machine", CONFIGS / "machines/pbs.toml")
    desk.write("timeout_minutes = 61\nlayout.nodes = 3")
    desk.run(*pbs)
    assert "in the queue" in desk.run(*pbs).out
    [submission] = desk.calls("qsub")
    wanted = {"select=3:ncpus=48:mpiprocs=48", "walltime=01:02:00", "nodes-3.sh"}
    assert wanted < set(submission["arguments"])
    assert "#SBATCH" not in (desk.output / "jobs/nodes-3.sh").read_text()
    let_jobs_end(desk, "nodes-3.sh")
    desk.run(*pbs, "--collect")
    assert desk.calls("mpirun")[0]["arguments"][:4] == ["-n", "6", "--map-by", "ppr:2:node:PE=24"]
    assert not desk.calls("srun") + desk.calls("squeue")


def test_one_command_submits_all_of_the_papers_experiments_and_another_reports_them(desk):
    suite = CONFIGS / "studies/richard-2018.toml"
    knl = ("--machine", CONFIGS / "machines/knl.toml")
    desk.command(suite, *knl, "-o", desk.output, "--build", desk.build, "--max-nodes", 2)
    assert len(desk.calls("sbatch")) == 1 + 3 * 2
    subprocess.run(["bash", desk.output / "hyperthreading/jobs/nodes-1.sh"], check=True)
    desk.output = desk.output.rename(desk.root / "at home")
    assert "in the queue" in desk.command(desk.output, "--collect").out
    assert (
        "| 5.1.7 | task-last / task-funneled | 32 | 0.989 |"
        in (desk.output / "findings.md").read_text()
    )
