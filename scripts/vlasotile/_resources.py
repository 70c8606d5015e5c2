"""The cores and the memory that this process may use."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path


def _words_in(*files: Path) -> list[str]:
    return [word for file in files if os.access(file, os.R_OK) for word in file.read_text().split()]


def _control_groups(controller: str, root: Path) -> Iterator[Path]:
    """Yield the folders of this process's group and of those above it, under cgroup v1 or v2."""
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else []:
        _, controllers, own = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            mount = root / "sys/fs/cgroup" / (controller if controllers else "")
            yield from (mount / group.relative_to("/") for group in (Path(own), *Path(own).parents))


def processor_quotas(root: Path = Path("/")) -> Iterator[int]:
    """Yield the whole processors that each control group's quota allows."""
    for group in _control_groups("cpu", root):
        names = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        match _words_in(*(group / name for name in names)):
            case [quota, period] if quota.isdigit():
                yield max(1, int(quota) // int(period))


@cache
def allowed_cores() -> list[set[int]]:
    """Return the processors of each physical core in the affinity mask, package by package."""
    if not hasattr(os, "sched_getaffinity"):
        return [{cpu} for cpu in range(os.cpu_count() or 1)]
    cores: dict[tuple[str, ...], set[int]] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        topology = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology")
        place = _words_in(topology / "physical_package_id", topology / "thread_siblings_list")
        cores.setdefault(tuple(place) or ("", str(cpu)), set()).add(cpu)
    return [cores[place] for place in sorted(cores, key=lambda place: place[0])]


@cache
def usable_cores() -> int:
    """Return how many physical cores this process may keep busy."""
    return min([len(allowed_cores()), *processor_quotas()])


@contextmanager
def serial_linear_algebra() -> Iterator[None]:
    """On the small matrices of fits and roots, more threads only spin, on cores that runs need."""
    import scipy.linalg  # noqa: F401  It may bring a BLAS of its own, which must be loaded by now.
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield


def available_memory_bytes(root: Path = Path("/")) -> float:
    """Return the least of what the machine and each control group have left."""

    def after(label: str, file: Path, default: float) -> float:
        words = _words_in(file)
        return float(words[words.index(label) + 1]) if label in words else default

    left = [1024 * after("MemAvailable:", root / "proc/meminfo", math.inf)]
    for group in _control_groups("memory", root):
        for name, use in (("memory.max", "anon"), ("memory.limit_in_bytes", "total_rss")):
            match _words_in(group / name):
                case [limit] if limit.isdigit():
                    left.append(int(limit) - after(use, group / "memory.stat", 0))
    return min(left)
