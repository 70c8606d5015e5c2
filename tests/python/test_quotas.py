"""The scripts and the Python package keep within quotas, as the program does."""

import subprocess

import pytest
from launch import ROOT

from vlasotile._resources import available_memory_bytes, processor_quotas

COMMON = ROOT / "scripts/lib/common.sh"


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/job/step", {"job/step/cpu.max": "max 100000"}, []),
        ("0::/job/step", {"job/cpu.max": "250000 100000", "cpu.max": "1000 2000"}, [2, 1]),
        ("4:cpu,cpuacct:/a", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, []),
        ("4:cpu,cpuacct:/a", {"cpu/cpu.cfs_quota_us": "300", "cpu/cpu.cfs_period_us": "100"}, [3]),
        ("5:cpuset:/", {"cpu/cpu.cfs_quota_us": "300", "cpu/cpu.cfs_period_us": "100"}, []),
    ],
)
def test_each_control_group_above_the_process_counts(tmp_path, membership, files, expected):
    groups = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": membership, **groups}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert list(processor_quotas(tmp_path)) == expected
    script = 'set -euo pipefail; source "$0"; processor_quotas "$1"'
    printed = subprocess.check_output(["bash", "-c", script, COMMON, tmp_path], text=True)
    assert [int(word) for word in printed.split()] == expected


def test_the_memory_at_hand_is_the_least_of_the_machine_and_its_groups(tmp_path):
    files = {"proc/self/cgroup": "0::/job", "proc/meminfo": "MemTotal: 9 kB\nMemAvailable: 5 kB"}
    files |= {"sys/fs/cgroup/job/memory.max": "max", "sys/fs/cgroup/job/memory.stat": "anon 1000"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert available_memory_bytes(tmp_path) == 5120
    (tmp_path / "sys/fs/cgroup/job/memory.max").write_text("3000\n")
    assert available_memory_bytes(tmp_path) == 2000
